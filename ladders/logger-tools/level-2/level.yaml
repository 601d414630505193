title: Calibrate a batch of loggers
deliverables: [calibrate.py, calibration.csv]
minutes: 45
reuses:
  - from: 1
    kind: tool-skill
    what: The decoder
  - from: 1
    kind: domain-knowledge
    what: An unplugged probe is no measurement, and must stay out of an average
  - from: 1
    kind: user-context
    what: The house rules for output, names, times and errors
dirty_data: ["One probe was unplugged for part of a plateau, and another for half of the run."]
