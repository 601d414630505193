title: Repay January
deliverables: [repayments-jan.csv, note-jan.md]
