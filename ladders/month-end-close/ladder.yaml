format: 1
title: Month-end close at a bike shop
domain: finance
role: Staff accountant
language: en
authors: [ana]
written_by: model
summary: >-
  A model-written example about Tinwhistle Cycles, a shop that does not exist. Five closes, January to May 2026, each
  start from the agent's own last workbook and add one complication: the bank and a vendor list full of duplicates,
  equipment and prepaid costs, the cut-off of purchases, customers' debts kept in a ledger app, and a stock count for a lender. The owner
  states each rule once. Code decides every criterion, so grading needs no model and no sandbox.
