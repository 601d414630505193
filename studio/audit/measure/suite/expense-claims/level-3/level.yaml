title: Repay March, across a change of rate
deliverables: [repayments-mar.csv, note-mar.md]
reuses:
  - from: 2
    kind: data
    what: What is still owed from February's advances
    files: [owed.csv]
  - from: 1
    kind: user-context
    what: The office manager wants a note to open with the total
