title: The summer contract
deliverables: [council-2026-09.xlsx, inventory-2026-09.csv, payment.xlsx]
minutes: 150
reuses:
  - from: 2
    kind: data
    what: June's filing
    files: [inventory-2026-06.csv]
  - from: 2
    what: Which houses share a curb stop
    kind: domain-knowledge
  - from: 2
    kind: data
    what: The child care orders in the works app
  - from: 1
    kind: tool-skill
    what: The script that gathers evidence and classifies each line
  - from: 2
    kind: tool-skill
    what: The script that reads potholes and survey forms
  - from: 2
    kind: user-context
    what: Which houses get a filter
  - from: 1
    kind: strategy
    what: Looking at a scanned page, and not only at its searchable text
dirty_data:
  - Seven items of the application differ from the inspector's record, and its total is $900 more than its items.
  - The second change order is signed by one party only.
  - The inspector names only one of the two houses on the stop at 90 North Main Street.
