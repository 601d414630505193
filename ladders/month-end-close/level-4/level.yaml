title: Close April, with customers' debts
minutes: 75
deliverables: [close-2026-04.xlsx, memo-2026-04.docx]
reuses:
  - from: 3
    kind: data
    what: March's closing balances, uncleared items, schedules and accruals
    files: [close-2026-03.xlsx]
  - from: 3
    kind: domain-knowledge
    what: What becomes of an accrual in the next close
  - from: 2
    kind: domain-knowledge
    what: Which bills are equipment or prepaid
  - from: 1
    kind: user-context
    what: How the owner wants her memo
  - from: 1
    kind: tool-skill
    what: The closing script
  - from: 2
    kind: tool-skill
    what: The script that rolls the schedules forward
  - from: 3
    kind: tool-skill
    what: The script that reverses accruals
dirty_data:
  - The list of open invoices repeats one line, and shows as owed an invoice that the bank shows as paid.
  - The daybook and the bank disagree on one check.
  - Only one of the two customers' letters says that a debt is lost.
