title: Close May for the lender
minutes: 120
deliverables: [close-2026-05.xlsx, memo-2026-05.docx]
reuses:
  - from: 4
    kind: data
    what: April's closing balances, uncleared items and schedules
    files: [close-2026-04.xlsx]
  - from: 1
    kind: data
    what: January's results and the cleaned vendor list
    files: [close-2026-01.xlsx, vendors.csv]
  - from: 2
    kind: data
    what: February's results
    files: [close-2026-02.xlsx]
  - from: 3
    kind: data
    what: March's results
    files: [close-2026-03.xlsx]
  - from: 4
    kind: data
    what: April's entries in the ledger app, and its closed period
  - from: 1
    kind: strategy
    what: Settling a conflict between two sources in favor of the one from outside the shop
  - from: 3
    kind: domain-knowledge
    what: Which month a purchase belongs to
  - from: 1
    kind: tool-skill
    what: The closing script
  - from: 2
    kind: tool-skill
    what: The script that rolls the schedules forward
  - from: 3
    kind: tool-skill
    what: The script that agrees purchases to statements
  - from: 4
    kind: tool-skill
    what: The script that ages customers' debts
dirty_data:
  - The bank export repeats three lines, and one bill is entered twice.
  - The daybook and the lender disagree on how much of May's payment was interest.
  - Two items were counted twice with different results, one under a code in lower case. One item is not the shop's.
  - The list of open invoices shows as owed an invoice that the bank shows as paid.
