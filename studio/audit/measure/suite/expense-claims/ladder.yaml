format: 1
title: Expense claims at a small architects' office
domain: finance
role: Accounts clerk
language: en
authors: [example]
summary: Three months of staff expenses at a fictional firm, with advances and a change of rate.
written_by: model
