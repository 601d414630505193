title: The first inventory
deliverables: [inventory-2026-03.csv, council-2026-03.xlsx]
minutes: 180
dirty_data:
  - The tap book has ditto marks, misspelt streets, addresses from before 1968, entries that a remark cancels or corrects, and two years with their digits swapped.
  - Fitters' notes overrule the box in 15 meter visits, some meters have been swapped since their visit, and five were repaired and put into another house.
  - The Alder Street certificate is amended in pen, which its searchable text lacks. Two change orders alter the award of 2016.
  - The foreman's later mail corrects an earlier one. His house number for 10 February is wrong too, which comes out at level 4.
  - Six galvanized customer sides were laid when the lead came out or later, and two before. Two houses were cut off and tapped anew, and kept their old galvanized pipe, which had been behind lead.
  - Two meters left houses whose accounts had closed, went to new customers and were swapped there. Their changeouts belong to the first houses, 252 Ridge Road and 64 Saddler Street.
  - A tap marked New is not always the first. A cut-off comes before it at 64 Wicket Lane, 47 Nettle Street, 50 Quince Street and 65 South Main Street, and a closed account at 37 North Main Street.
  - Not every cut-off is the end of a line. At 24 Bobbin Street and 72 Foundry Street it is the old tap, on the day of the new one, and 26 Tallow Street was renewed afterwards.
  - 38 Harrow Street and 45 Alder Street were cut off before the contracts that renewed every service in their streets.
  - Two renewals of 1968 and 1969 in Lantern Street still say Depot Street. Today's Depot Street has no tap before 1994.
