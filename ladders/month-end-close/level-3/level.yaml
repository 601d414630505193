title: Close March, with the cut-off of purchases
minutes: 75
deliverables: [close-2026-03.xlsx, memo-2026-03.docx]
reuses:
  - from: 2
    kind: data
    what: February's closing balances, uncleared items and schedules
    files: [close-2026-02.xlsx]
  - from: 1
    kind: data
    what: Each vendor's codes and usual account
    files: [vendors.csv]
  - from: 1
    kind: strategy
    what: Settling a conflict between two sources in favor of the one from outside the shop
  - from: 1
    kind: tool-skill
    what: The closing script
  - from: 2
    kind: tool-skill
    what: The script that rolls the schedules forward
  - from: 2
    kind: domain-knowledge
    what: When depreciation starts
dirty_data:
  - The bank export repeats three lines, and the vendors' statements repeat one.
  - The daybook and the vendors disagree on the amounts of two invoices.
  - One bill is entered twice, under two codes of one vendor.
  - Two invoices are dated in another month than their delivery.
