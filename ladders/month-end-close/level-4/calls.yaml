format: 1
calls:
  - app: ledger
    operation: post_entry
    arguments: {debit_account: 1010, credit_account: 1110, date: 2026-04-30, amount: 2054.75, memo: W-1249}
  - app: ledger
    operation: post_entry
    arguments: {debit_account: 6710, credit_account: 1110, date: 2026-04-30, amount: 1248.30, memo: W-1184}
  - app: ledger
    operation: post_entry
    arguments: {debit_account: 6710, credit_account: 1115, date: 2026-04-30, amount: 918.93, memo: ALLOWANCE}
  - app: ledger
    operation: close_period
    arguments: {period: 2026-04}
