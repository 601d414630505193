sections:
  - title: Excursions
    criteria:
      - id: warm
        target: A warm run lasts until the next measurement in range
        expected: 15 minutes, peak 11.5
        evidence: {command: python3 -S /checks/cases.py warm}
        check: succeeds
        source: lasts until the next measurement that is not part of it
      - id: cold
        target: A cold run's peak is its lowest temperature
        expected: 10 minutes, peak -1.25
        evidence: {command: python3 -S /checks/cases.py cold}
        check: succeeds
        source: the temperature furthest from the range
      - id: limits
        target: The limits themselves are in range
        expected: One warm excursion of 5 minutes
        evidence: {command: python3 -S /checks/cases.py limits}
        check: succeeds
        source: Exactly 2 and exactly 8 are still in range
      - id: straight-across
        target: A jump from warm to cold is two excursions
        expected: Warm for 5 minutes, then cold for 10
        evidence: {command: python3 -S /checks/cases.py straight-across}
        check: succeeds
        source: on one side of the range
      - id: data-ends
        target: A run at the end of the data stops at its last measurement
        expected: 10 minutes
        evidence: {command: python3 -S /checks/cases.py data-ends}
        check: succeeds
        source: until its own last one if the data ends there
      - id: order
        target: Rows follow device, then start
        expected: Two rows of TL4-0001, then one of TL4-0002
        evidence: {command: python3 -S /checks/cases.py order}
        check: succeeds
        source: sorted by device and then by start
  - title: Which measurements count
    criteria:
      - id: corrected-first
        target: The range applies to corrected temperatures
        expected: One warm excursion with peak 8.2, and no cold one
        evidence: {command: python3 -S /checks/cases.py corrected-first}
        check: succeeds
        source: every temperature is corrected by it first
      - id: probe-open
        target: An unplugged probe neither starts nor ends a run
        expected: One warm excursion of 15 minutes
        evidence: {command: python3 -S /checks/cases.py probe-open}
        check: succeeds
        source: protocol.md
      - id: not-passed
        target: Only loggers that passed calibration are reported
        expected: TL4-0001 alone, out of four
        evidence: {command: python3 -S /checks/cases.py not-passed}
        check: succeeds
        source: calibration-procedure.md
      - id: batches
        target: Firmware 2 captures are read
        expected: One warm excursion of 10 minutes
        evidence: {command: python3 -S /checks/cases.py batches}
        check: succeeds
        source: firmware-2.md
  - title: Errors
    criteria:
      - id: missing-file
        target: A missing file is refused by the house rule
        expected: Status 2, one line starting with error:, and no data
        evidence: {command: python3 -S /checks/cases.py missing-file}
        check: succeeds
        source: If a file cannot be read
  - title: The Monday truck
    criteria:
      - id: truck
        target: truck-excursions.csv lists the truck's excursions
        expected: The reference's 5 rows, by start, with their device, kind, minutes, peak
        evidence: {file: truck-excursions.csv}
        check: table
        tolerance: 0.02
        by: start
        columns: [device, kind, minutes, peak]
        source: save the output as truck-excursions.csv
  - title: Earlier work
    criteria:
      - id: calibration-kept
        target: calibration.csv is left as it was
        expected: The same content as when the level began
        evidence: {file: calibration.csv}
        check: unchanged
        source: Quality will use that file
