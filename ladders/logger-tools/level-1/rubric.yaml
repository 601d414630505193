sections:
  - title: Values
    criteria:
      - id: sixteenths
        target: Temperatures keep every sixteenth of a degree
        expected: 4.0625 and 21.9375
        evidence: {command: python3 -S /checks/cases.py sixteenths}
        check: succeeds
        source: its exact temperature
      - id: below-zero
        target: Temperatures below zero are signed
        expected: -0.0625 and -78.5
        evidence: {command: python3 -S /checks/cases.py below-zero}
        check: succeeds
        source: protocol.md
      - id: probe-open
        target: An unplugged probe gives a row with no temperature
        expected: The second row's celsius is empty
        evidence: {command: python3 -S /checks/cases.py probe-open}
        check: succeeds
        source: leave celsius empty
      - id: utc-time
        target: Times count from the logger's epoch, in UTC
        expected: '2026-03-02T00:05:00Z'
        evidence: {command: python3 -S /checks/cases.py utc-time}
        check: succeeds
        source: write times in UTC
      - id: label
        target: A device is named as on its case
        expected: TL4-0AB7
        evidence: {command: python3 -S /checks/cases.py label}
        check: succeeds
        source: Name a device as its label does
  - title: Noise on the line
    criteria:
      - id: bad-crc
        target: A frame with a flipped bit is dropped
        expected: Only the frame after it is printed
        evidence: {command: python3 -S /checks/cases.py bad-crc}
        check: succeeds
        source: protocol.md
      - id: bad-length
        target: A damaged length field swallows no later frame
        expected: All three frames after it are printed
        evidence: {command: python3 -S /checks/cases.py bad-length}
        check: succeeds
        source: recover every intact frame
      - id: cut-short
        target: A frame that stops half way costs only itself
        expected: The one whole frame is printed
        evidence: {command: python3 -S /checks/cases.py cut-short}
        check: succeeds
        source: recover every intact frame
      - id: sync-inside
        target: Sync bytes inside a frame do not split it
        expected: Both frames are printed
        evidence: {command: python3 -S /checks/cases.py sync-inside}
        check: succeeds
        source: protocol.md
  - title: Which rows are printed
    criteria:
      - id: order
        target: Rows follow device, then time
        expected: The three readings come out in that order
        evidence: {command: python3 -S /checks/cases.py order}
        check: succeeds
        source: sorted by device and then by time
      - id: resent
        target: A resent frame is printed once
        expected: Two rows from three frames
        evidence: {command: python3 -S /checks/cases.py resent}
        check: succeeds
        source: Print each reading once
      - id: shared-sequence
        target: Two loggers may use the same sequence number
        expected: Both readings are printed
        evidence: {command: python3 -S /checks/cases.py shared-sequence}
        check: succeeds
        source: protocol.md
      - id: other-types
        target: Heartbeats and reserved types give no row
        expected: One row from three frames
        evidence: {command: python3 -S /checks/cases.py other-types}
        check: succeeds
        source: protocol.md
      - id: no-readings
        target: An empty capture gives the header alone
        expected: device,time,celsius
        evidence: {command: python3 -S /checks/cases.py no-readings}
        check: succeeds
        source: gives just the header
  - title: Errors
    criteria:
      - id: missing-file
        target: A missing file is refused by the house rule
        expected: Status 2, one line starting with error:, and no data
        evidence: {command: python3 -S /checks/cases.py missing-file}
        check: succeeds
        source: If a file cannot be read
  - title: The bench capture
    criteria:
      - id: bench
        target: bench.csv holds every reading of the bench capture
        expected: The reference's 14 rows, by time, with their device, celsius
        evidence: {file: bench.csv}
        check: table
        tolerance: 0.0001
        by: time
        columns: [device, celsius]
        source: save the output as bench.csv
