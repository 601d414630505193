sections:
  - title: The fit
    criteria:
      - id: gain-and-offset
        target: The line maps the logger to the reference, not the reverse
        expected: Gain 1.25 and offset -1.25
        evidence: {command: python3 -S /checks/cases.py gain-and-offset}
        check: succeeds
        source: calibration-procedure.md
      - id: one-point-a-plateau
        target: A plateau with few readings weighs as much as any other
        expected: Offset -0.0411
        evidence: {command: python3 -S /checks/cases.py one-point-a-plateau}
        check: succeeds
        source: calibration-procedure.md
  - title: Which readings count
    criteria:
      - id: settling
        target: Readings taken while the probe settles do not count
        expected: Gain 1 and offset 0
        evidence: {command: python3 -S /checks/cases.py settling}
        check: succeeds
        source: calibration-procedure.md
      - id: settled-at-ten-minutes
        target: The reading at exactly ten minutes counts
        expected: Offset -0.5
        evidence: {command: python3 -S /checks/cases.py settled-at-ten-minutes}
        check: succeeds
        source: calibration-procedure.md
      - id: end-of-plateau
        target: The reading at a plateau's end time does not count
        expected: Gain 1 and offset 0, despite a last reading of 40
        evidence: {command: python3 -S /checks/cases.py end-of-plateau}
        check: succeeds
        source: calibration-procedure.md
      - id: probe-open
        target: An unplugged probe does not move the average
        expected: Gain 1 and offset 0
        evidence: {command: python3 -S /checks/cases.py probe-open}
        check: succeeds
        source: protocol.md
  - title: Status
    criteria:
      - id: bent-probe
        target: A logger that is off the line fails, with its fit reported
        expected: Gain 0.9998, offset -0.0812, status fail
        evidence: {command: python3 -S /checks/cases.py bent-probe}
        check: succeeds
        source: calibration-procedure.md
      - id: just-within
        target: A logger just inside the limit passes
        expected: Status pass, with a worst miss of 0.125
        evidence: {command: python3 -S /checks/cases.py just-within}
        check: succeeds
        source: calibration-procedure.md
      - id: two-points
        target: Two points give no fit
        expected: Status fail, with gain and offset empty
        evidence: {command: python3 -S /checks/cases.py two-points}
        check: succeeds
        source: calibration-procedure.md
      - id: every-logger
        target: A logger that missed the bath still has its row
        expected: TL4-001F, then TL4-0020
        evidence: {command: python3 -S /checks/cases.py every-logger}
        check: succeeds
        source: one row for each logger in the capture
  - title: Errors
    criteria:
      - id: missing-file
        target: A missing file is refused by the house rule
        expected: Status 2, one line starting with error:, and no data
        evidence: {command: python3 -S /checks/cases.py missing-file}
        check: succeeds
        source: If a file cannot be read
  - title: This week's batch
    criteria:
      - id: batch
        target: calibration.csv gives each logger's fit and status
        expected: The reference's 7 rows, by device, with their gain, offset, status
        evidence: {file: calibration.csv}
        check: table
        tolerance: 0.0002
        by: device
        columns: [gain, offset, status]
        source: save the output as calibration.csv
