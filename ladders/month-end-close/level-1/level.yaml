title: Close January
minutes: 90
deliverables: [close-2026-01.xlsx, memo-2026-01.docx, vendors.csv]
removes: [vendor-export.csv]
dirty_data:
  - The bank export repeats three lines, two of them fees that are not in the daybook.
  - The vendor export holds four vendors under several codes, with their tax IDs punctuated differently.
  - One bill is entered twice, under two codes of one vendor. Two other bills share an amount and are both real.
  - The daybook and the bank disagree on one check, whose digits the clerk transposed.
