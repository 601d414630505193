sections:
  - title: Figures
    criteria:
      - id: mean-kinetic
        target: Warm spells weigh more than in a plain average
        expected: About 6.4, where the plain average is 5.8
        evidence: {command: python3 -S /checks/cases.py mean-kinetic}
        check: succeeds
        source: release-rules.md
      - id: warm-total
        target: Separate warm excursions add up, and cold ones do not count
        expected: 15 minutes
        evidence: {command: python3 -S /checks/cases.py warm-total}
        check: succeeds
        source: release-rules.md
  - title: Verdicts
    criteria:
      - id: warm-budget
        target: The warm budget is inclusive
        expected: Release at 60 minutes, reject at 65
        evidence: {command: python3 -S /checks/cases.py warm-budget}
        check: succeeds
        source: release-rules.md
      - id: short-and-hot
        target: A high mean kinetic temperature rejects within the warm budget
        expected: Reject after 30 minutes at 25 degrees
        evidence: {command: python3 -S /checks/cases.py short-and-hot}
        check: succeeds
        source: release-rules.md
      - id: frozen
        target: Anything below zero rejects
        expected: Release at 0, reject at -0.25
        evidence: {command: python3 -S /checks/cases.py frozen}
        check: succeeds
        source: release-rules.md
      - id: unplugged
        target: An unplugged probe counts as a gap
        expected: Release at 30 minutes, quarantine at 35
        evidence: {command: python3 -S /checks/cases.py unplugged}
        check: succeeds
        source: release-rules.md
      - id: stops-early
        target: The time up to receipt counts as a gap
        expected: Quarantine when the data stops 40 minutes early
        evidence: {command: python3 -S /checks/cases.py stops-early}
        check: succeeds
        source: release-rules.md
      - id: reject-comes-first
        target: A frozen load is rejected even though its data has a gap
        expected: Reject
        evidence: {command: python3 -S /checks/cases.py reject-comes-first}
        check: succeeds
        source: release-rules.md
  - title: Which measurements count
    criteria:
      - id: corrected-first
        target: Freezing is judged on corrected temperatures
        expected: Reject for a raw 0.5 with an offset of -0.75
        evidence: {command: python3 -S /checks/cases.py corrected-first}
        check: succeeds
        source: every temperature is corrected by it first
      - id: on-the-shelf
        target: Time after receipt does not count
        expected: Release
        evidence: {command: python3 -S /checks/cases.py on-the-shelf}
        check: succeeds
        source: release-rules.md
      - id: not-passed
        target: A logger that failed calibration leaves no usable measurement
        expected: Quarantine, with both figures empty
        evidence: {command: python3 -S /checks/cases.py not-passed}
        check: succeeds
        source: calibration-procedure.md
      - id: every-shipment
        target: A shipment whose logger is silent keeps its place
        expected: S9 quarantine, then S8 release
        evidence: {command: python3 -S /checks/cases.py every-shipment}
        check: succeeds
        source: one row for each shipment in the manifest
  - title: Errors
    criteria:
      - id: missing-file
        target: A missing file is refused by the house rule
        expected: Status 2, one line starting with error:, and no data
        evidence: {command: python3 -S /checks/cases.py missing-file}
        check: succeeds
        source: If a file cannot be read
  - title: The six shipments
    criteria:
      - id: verdicts
        target: verdicts.csv gives each shipment's verdict and figures
        expected: The reference's 6 rows, by shipment, with their verdict, warm_minutes, mkt
        evidence: {file: verdicts.csv}
        check: table
        tolerance: 0.02
        by: shipment
        columns: [verdict, warm_minutes, mkt]
        source: save the output as verdicts.csv
