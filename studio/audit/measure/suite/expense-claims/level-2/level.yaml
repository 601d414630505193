title: Repay February, less advances
deliverables: [repayments-feb.csv, owed.csv, note-feb.md]
reuses:
  - from: 1
    kind: user-context
    what: The office manager wants a note to open with the total
dirty_data:
  - Claim F2 uses a receipt that was repaid in January.
