title: A changed rule and a restatement
deliverables: [corrections.csv, council-2026-12.xlsx, inventory-2026-12.csv]
minutes: 150
reuses:
  - from: 3
    kind: data
    what: September's filing
    files: [inventory-2026-09.csv]
  - from: 2
    what: Which houses share a curb stop
    kind: domain-knowledge
  - from: 3
    kind: data
    what: The orders that were left open in the works app
  - from: 1
    kind: tool-skill
    what: The script that gathers evidence and classifies each line
  - from: 2
    kind: tool-skill
    what: The script that reads potholes and survey forms
  - from: 3
    kind: tool-skill
    what: The script that reads the inspector's record and updates orders
  - from: 2
    kind: user-context
    what: Which houses get a filter
dirty_data:
  - The bulletin's draft differs from the one that was issued.
  - The final pothole log differs from June's in seven holes, and its covering mail does not say where.
  - Billing's adjustments show four pairs of crossed meters, so eight fitters' visits were put at the wrong house.
  - One corrected hole and one dig are at a stop that feeds two houses.
