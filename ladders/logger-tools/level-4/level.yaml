title: Find temperature excursions
deliverables: [excursions.py, truck-excursions.csv]
minutes: 45
reuses:
  - from: 2
    kind: data
    what: The loggers' gains and offsets
    files: [calibration.csv]
  - from: 2
    kind: domain-knowledge
    what: A logger that has not passed calibration is never used
  - from: 3
    kind: tool-skill
    what: The decoder for firmware 2
  - from: 1
    kind: user-context
    what: The house rules for output, names, times and errors
dirty_data: [One logger on the truck failed its calibration.]
