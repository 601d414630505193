format: 1
calls:
  - app: ledger
    operation: post_entry
    arguments: {debit_account: 1010, credit_account: 1110, date: 2026-05-31, amount: 2296.85, memo: W-1290}
  - app: ledger
    operation: post_entry
    arguments: {debit_account: 6710, credit_account: 1115, date: 2026-05-31, amount: 468.64, memo: ALLOWANCE}
  - app: ledger
    operation: close_period
    arguments: {period: 2026-05}
