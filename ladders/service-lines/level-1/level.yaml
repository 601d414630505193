title: The first inventory
deliverables: [inventory-2026-03.csv, council-2026-03.xlsx]
minutes: 180
dirty_data:
  - The tap book has ditto marks, misspelt streets, addresses from before 1968, entries that a remark cancels or corrects, and two years with their digits swapped.
  - Fitters' notes overrule the box in 15 meter visits, some meters have been swapped since their visit, and five were repaired and put into another house.
  - The Alder Street certificate is amended in pen, which its searchable text lacks. Two change orders alter the award of 2016.
  - The foreman's later mail corrects an earlier one. His house number for 10 February is wrong too, which comes out at level 4.
  - Six galvanized customer sides were laid when the lead came out or later, and two before. Two houses were cut off and tapped anew, and kept their old galvanized pipe.
