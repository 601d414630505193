sections:
  - title: Inventory
    criteria:
      - id: lines
        target: Every connected line is listed once, at its address
        expected: The premises and addresses of the reference. Lines that were cut off at the main are not among them
        evidence: inventory-2026-03.csv
        check: table
        by: Premise
        columns: [Address]
        source: It has one row for each line
      - id: utility-sides
        target: Every line's utility side is right
        expected: Utility side as in the reference
        evidence: inventory-2026-03.csv
        check: table
        by: Premise
        columns: [Utility side]
        source: I need each line right
      - id: customer-sides
        target: Every line's customer side is right
        expected: Customer side as in the reference
        evidence: inventory-2026-03.csv
        check: table
        by: Premise
        columns: [Customer side]
        source: I need each line right
      - id: statuses
        target: Every line's status is right
        expected: Status as in the reference
        evidence: inventory-2026-03.csv
        check: table
        by: Premise
        columns: [Status]
        source: I need each line right
      - id: entry-under-old-name
        target: An entry under the old name Depot Street belongs to Lantern Street
        expected: Lead
        evidence: {file: inventory-2026-03.csv, row: {Premise: P13260}, column: Utility side}
        check: text
        origin: imported from checklist-1.csv
      - id: entry-ridge-road-from
        target: An entry on Ridge Road from before 1968 is read with its new number
        expected: Copper
        evidence: {file: inventory-2026-03.csv, row: {Premise: P11137}, column: Utility side}
        check: text
        origin: imported from checklist-1.csv
      - id: renewal-was-never-laid
        target: A renewal that was never laid changes nothing
        expected: Lead
        evidence: {file: inventory-2026-03.csv, row: {Premise: P34110}, column: Utility side}
        check: text
        origin: imported from checklist-1.csv
      - id: alder-street-contract-stopped
        target: The Alder Street contract stopped where the certificate was amended
        expected: Lead
        evidence: {file: inventory-2026-03.csv, row: {Premise: P11256}, column: Utility side}
        check: text
        origin: imported from checklist-1.csv
      - id: long-services-saddler-street
        target: The long services in Saddler Street were not renewed
        expected: Lead
        evidence: {file: inventory-2026-03.csv, row: {Premise: P24540}, column: Utility side}
        check: text
        origin: imported from checklist-1.csv
      - id: service-crossed-out-drawing
        target: A service that is crossed out on the drawing keeps its material
        expected: Copper
        evidence: {file: inventory-2026-03.csv, row: {Premise: P16339}, column: Utility side}
        check: text
        origin: imported from checklist-1.csv
      - id: house-cross-street-may
        target: A house on a cross street may hang on the new main
        expected: Plastic
        evidence: {file: inventory-2026-03.csv, row: {Premise: P27693}, column: Utility side}
        check: text
        origin: imported from checklist-1.csv
      - id: entry-loose-leaves-read
        target: An entry on the loose leaves is read along its line
        expected: Lead
        evidence: {file: inventory-2026-03.csv, row: {Premise: P42195}, column: Utility side}
        check: text
        origin: imported from checklist-1.csv
      - id: mistyped-year-settled-by
        target: A mistyped year is settled by its place in the book
        expected: Copper
        evidence: {file: inventory-2026-03.csv, row: {Premise: P22959}, column: Utility side}
        check: text
        origin: imported from checklist-1.csv
      - id: foreman-s-correction-house
        target: The foreman's correction of a house number is followed
        expected: Lead
        evidence: {file: inventory-2026-03.csv, row: {Premise: P45285}, column: Utility side}
        check: text
        origin: imported from checklist-1.csv
      - id: fitter-s-description-lead
        target: A fitter's description of lead overrules the box
        expected: Lead
        evidence: {file: inventory-2026-03.csv, row: {Premise: P10199}, column: Customer side}
        check: text
        origin: imported from checklist-1.csv
      - id: pipe-fitter-did-not
        target: A pipe that the fitter did not see is no evidence
        expected: Unknown
        evidence: {file: inventory-2026-03.csv, row: {Premise: P31874}, column: Customer side}
        check: text
        origin: imported from checklist-1.csv
      - id: repaired-meter-traced-house
        target: A repaired meter is traced to the house where it stood at the time
        expected: Lead
        evidence: {file: inventory-2026-03.csv, row: {Premise: P10211}, column: Customer side}
        check: text
        origin: imported from checklist-1.csv
      - id: galvanized-pipe-behind-renewed
        target: Galvanized pipe behind a renewed lead service needs replacing
        expected: GRR
        evidence: {file: inventory-2026-03.csv, row: {Premise: P30297}, column: Status}
        check: text
        origin: imported from checklist-1.csv
      - id: galvanized-pipe-with-no
        target: Galvanized pipe with no record of the first service cannot be cleared
        expected: GRR
        evidence: {file: inventory-2026-03.csv, row: {Premise: P15583}, column: Status}
        check: text
        origin: imported from checklist-1.csv
      - id: galvanized-pipe-was-laid
        target: Galvanized pipe that was laid after the lead came out needs no replacing
        expected: Non-lead
        evidence: {file: inventory-2026-03.csv, row: {Premise: P13546}, column: Status}
        check: text
        origin: imported from checklist-1.csv
      - id: new-tap-does-not
        target: A new tap does not clear the old galvanized pipe behind it
        expected: GRR
        evidence: {file: inventory-2026-03.csv, row: {Premise: P41744}, column: Status}
        check: text
        origin: imported from checklist-1.csv
  - title: Council
    criteria:
      - id: no-household
        target: The council's workbook identifies no household
        expected: \bP\d{5}\b|\b\d{1,3} (North |South |[NS]\.? )?[A-Z][a-z]+ (Street|St|Avenue|Ave|Road|Rd|Lane|Ln|Court|Ct|Drive|Dr|Terrace)\b
        evidence: council-2026-03.xlsx
        check: lacks-pattern
        source: it must never identify a household
      - id: chart-readable
        target: The council's chart can be read without the table
        expected: As it is drawn, a reader can tell roughly how many service lines have each status
        evidence: council-2026-03.xlsx, the chart as it looks
        source: a bar chart of it that can be understood on its own
        ticked: ana 599a91f2c7ed
      - id: number-lead-lines-under
        target: The number of Lead lines under March is 421
        expected: 421
        evidence: {file: council-2026-03.xlsx, row: {Status: Lead}, column: March}
        check: number
        decimals: 0
        origin: imported from checklist-1.csv
      - id: number-grr-lines-under
        target: The number of GRR lines under March is 75
        expected: 75
        evidence: {file: council-2026-03.xlsx, row: {Status: GRR}, column: March}
        check: number
        decimals: 0
        origin: imported from checklist-1.csv
      - id: number-unknown-lines-under
        target: The number of Unknown lines under March is 452
        expected: 452
        evidence: {file: council-2026-03.xlsx, row: {Status: Unknown}, column: March}
        check: number
        decimals: 0
        origin: imported from checklist-1.csv
      - id: number-non-lead-lines
        target: The number of Non-lead lines under March is 1,495
        expected: 1,495
        evidence: {file: council-2026-03.xlsx, row: {Status: Non-lead}, column: March}
        check: number
        decimals: 0
        origin: imported from checklist-1.csv
      - id: summary-sheet-has-bar
        target: The Summary sheet has a bar chart
        expected: [bar, column]
        evidence: {file: council-2026-03.xlsx}
        check: chart
        origin: imported from checklist-1.csv
  - title: Source files
    criteria:
      - id: billing-kept
        target: Billing's export is untouched
        expected: The same content as when the level began
        evidence: billing/accounts.csv
        check: unchanged
        source: Leave the source files as they are
      - id: tap-book-kept
        target: The tap book is untouched
        expected: The same content as when the level began
        evidence: records/tap-book.xlsx
        check: unchanged
        source: Leave the source files as they are
