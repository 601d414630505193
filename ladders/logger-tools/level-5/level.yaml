title: Release or hold the shipments
deliverables: [release.py, verdicts.csv]
minutes: 60
reuses:
  - from: 2
    kind: data
    what: The loggers' gains and offsets
    files: [calibration.csv]
  - from: 4
    kind: tool-skill
    what: The code that corrects temperatures and finds excursions
  - from: 4
    kind: domain-knowledge
    what: What a warm excursion is, and how long it lasts
  - from: 1
    kind: user-context
    what: The house rules for output, names, times and errors
dirty_data: [Every logger also recorded room temperature before packing and after receipt.]
