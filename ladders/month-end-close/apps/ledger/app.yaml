format: 1
about: The ledger of the fleet customers' accounts. Entries are never changed or deleted; a mistake is reversed.
from_level: 4
tables:
  accounts:
    about: The chart of accounts.
    allow: [list, get]
    columns:
      code: {type: text}
  periods:
    about: Months, written as YYYY-MM. Entries can be posted only in an open one.
    allow: [list]
    columns:
      period: {type: text}
      status: {choices: [open, closed]}
  entries:
    about: Journal entries, each with one debit and one credit.
    allow: [list, get]
    columns:
      id: {type: integer}
      date: {type: date, required: true}
      debit_account: {type: text, required: true, references: accounts}
      credit_account: {type: text, required: true, references: accounts}
      amount: {type: number, required: true}
      memo: {type: text}
      reverses: {type: integer, references: entries}
    rules:
      - check: debit_account <> credit_account
        message: An entry needs two different accounts.
      - check: amount > 0 AND abs(amount - round(amount, 2)) < 0.000001
        message: The amount must be positive, in whole cents.
operations:
  post_entry:
    about: Post a journal entry.
    arguments:
      date: {type: date}
      debit_account: {about: The code of the account to debit.}
      credit_account: {about: The code of the account to credit.}
      amount: {type: number}
      memo: {about: What the entry is for.}
    refuse:
      - if: SELECT 1 WHERE substr(:date, 1, 7) NOT IN (SELECT period FROM periods WHERE status = 'open')
        message: That date is not in an open period.
      - if: SELECT 1 WHERE :debit_account NOT IN (SELECT code FROM accounts) OR :credit_account NOT IN (SELECT code FROM accounts)
        message: One of those accounts is not in the chart of accounts.
    sql:
      - INSERT INTO entries (date, debit_account, credit_account, amount, memo) VALUES (:date, :debit_account, :credit_account, :amount, :memo)
      - SELECT * FROM entries WHERE id = last_insert_rowid()
  reverse_entry:
    about: Post the opposite of an earlier entry.
    arguments:
      id: {type: integer, about: The entry to reverse.}
      date: {type: date}
    refuse:
      - if: SELECT 1 WHERE :id NOT IN (SELECT id FROM entries)
        message: There is no such entry.
      - if: SELECT 1 FROM entries WHERE reverses = :id
        message: That entry has been reversed already.
      - if: SELECT 1 WHERE substr(:date, 1, 7) NOT IN (SELECT period FROM periods WHERE status = 'open')
        message: That date is not in an open period.
    sql:
      - INSERT INTO entries (date, debit_account, credit_account, amount, memo, reverses) SELECT :date, credit_account, debit_account, amount, 'Reversal of entry ' || id, id FROM entries WHERE id = :id
      - SELECT * FROM entries WHERE id = last_insert_rowid()
  trial_balance:
    about: Each account's balance at the end of a day. Debits are positive and credits negative.
    arguments:
      date: {type: date}
    sql: |
      SELECT code, name, round(total(CASE code WHEN debit_account THEN amount ELSE -amount END), 2) AS balance
      FROM accounts LEFT JOIN entries ON code IN (debit_account, credit_account) AND date <= :date
      GROUP BY code ORDER BY code
  close_period:
    about: Close a month for good.
    arguments:
      period: {about: "The month, as YYYY-MM."}
    refuse:
      - if: SELECT 1 WHERE :period NOT IN (SELECT period FROM periods WHERE status = 'open')
        message: That period is not open.
      - if: SELECT 1 FROM periods WHERE status = 'open' AND period < :period
        message: An earlier period is still open.
    sql: UPDATE periods SET status = 'closed' WHERE period = :period
