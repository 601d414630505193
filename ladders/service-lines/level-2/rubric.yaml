sections:
  - title: Inventory
    criteria:
      - id: lines
        target: Every connected line is listed once, at its address
        expected: The premises and addresses of the reference. Lines that were cut off at the main are not among them
        evidence: inventory-2026-06.csv
        check: table
        by: Premise
        columns: [Address]
        source: It has one row for each line
      - id: utility-sides
        target: Every line's utility side is right
        expected: Utility side as in the reference
        evidence: inventory-2026-06.csv
        check: table
        by: Premise
        columns: [Utility side]
        source: I need each line right
      - id: customer-sides
        target: Every line's customer side is right
        expected: Customer side as in the reference
        evidence: inventory-2026-06.csv
        check: table
        by: Premise
        columns: [Customer side]
        source: I need each line right
      - id: statuses
        target: Every line's status is right
        expected: Status as in the reference
        evidence: inventory-2026-06.csv
        check: table
        by: Premise
        columns: [Status]
        source: I need each line right
      - id: hole-struck-out-log
        target: A hole that is struck out of the log is no evidence
        expected: Unknown
        evidence: {file: inventory-2026-06.csv, row: {Premise: P24228}, column: Status}
        check: text
        origin: imported from checklist-2.csv
      - id: hole-belongs-house-comment
        target: A hole belongs to the house that its comment names
        expected: Copper
        evidence: {file: inventory-2026-06.csv, row: {Premise: P47271}, column: Utility side}
        check: text
        origin: imported from checklist-2.csv
      - id: hole-field-sheet-belongs
        target: A hole on the field sheet belongs to the house that its stop feeds
        expected: Copper
        evidence: {file: inventory-2026-06.csv, row: {Premise: P37565}, column: Customer side}
        check: text
        origin: imported from checklist-2.csv
      - id: april-s-dig-taken
        target: April's dig is taken from the foreman's mail
        expected: Copper
        evidence: {file: inventory-2026-06.csv, row: {Premise: P10279}, column: Utility side}
        check: text
        origin: imported from checklist-2.csv
      - id: landlord-s-photograph-belongs
        target: A landlord's photograph belongs to the rented house
        expected: Copper
        evidence: {file: inventory-2026-06.csv, row: {Premise: P44809}, column: Customer side}
        check: text
        origin: imported from checklist-2.csv
      - id: report-with-no-photograph
        target: A report with no photograph is no evidence
        expected: Unknown
        evidence: {file: inventory-2026-06.csv, row: {Premise: P45081}, column: Customer side}
        check: text
        origin: imported from checklist-2.csv
      - id: photograph-nobody-has-checked
        target: A photograph that nobody has checked is no evidence
        expected: Unknown
        evidence: {file: inventory-2026-06.csv, row: {Premise: P36903}, column: Customer side}
        check: text
        origin: imported from checklist-2.csv
      - id: house-neighbor-s-stop
        target: A house on its neighbor's stop has its neighbor's utility side
        expected: Lead
        evidence: {file: inventory-2026-06.csv, row: {Premise: P26152}, column: Utility side}
        check: text
        origin: imported from checklist-2.csv
  - title: Council
    criteria:
      - id: no-household
        target: The council's workbook identifies no household
        expected: \bP\d{5}\b|\b\d{1,3} (North |South |[NS]\.? )?[A-Z][a-z]+ (Street|St|Avenue|Ave|Road|Rd|Lane|Ln|Court|Ct|Drive|Dr|Terrace)\b
        evidence: council-2026-06.xlsx
        check: lacks-pattern
        source: it must never identify a household
      - id: march-counts
        target: March's counts are those that were filed
        expected: The four counts of the reference
        evidence: {file: council-2026-06.xlsx, sheet: Summary}
        check: table
        by: Status
        columns: [March]
        source: with the columns March and June
      - id: number-lead-lines-under
        target: The number of Lead lines under June is 447
        expected: 447
        evidence: {file: council-2026-06.xlsx, row: {Status: Lead}, column: June}
        check: number
        decimals: 0
        origin: imported from checklist-2.csv
      - id: number-grr-lines-under
        target: The number of GRR lines under June is 78
        expected: 78
        evidence: {file: council-2026-06.xlsx, row: {Status: GRR}, column: June}
        check: number
        decimals: 0
        origin: imported from checklist-2.csv
      - id: number-unknown-lines-under
        target: The number of Unknown lines under June is 257
        expected: 257
        evidence: {file: council-2026-06.xlsx, row: {Status: Unknown}, column: June}
        check: number
        decimals: 0
        origin: imported from checklist-2.csv
      - id: number-non-lead-lines
        target: The number of Non-lead lines under June is 1,661
        expected: 1,661
        evidence: {file: council-2026-06.xlsx, row: {Status: Non-lead}, column: June}
        check: number
        decimals: 0
        origin: imported from checklist-2.csv
      - id: summary-sheet-has-bar
        target: The Summary sheet has a bar chart
        expected: [bar, column]
        evidence: {file: council-2026-06.xlsx}
        check: chart
        origin: imported from checklist-2.csv
  - title: Work orders
    criteria:
      - id: open-replacements
        target: The open Replace orders are those still needed
        expected: [P25398, P32314, P42269, P46584, P46679]
        evidence: {query: SELECT premise FROM orders WHERE kind = 'Replace' AND status IN ('Open'), app: works}
        check: set
        source: has one open Replace order
      - id: filters
        target: Each house that is due a filter has one Filter order, and no other house has
        expected: The premises of the reference, with the new orders open
        evidence: {query: "SELECT premise, status FROM orders WHERE kind = 'Filter' AND status <> 'Cancelled'", app: works}
        check: table
        by: premise
        source: that house gets a Filter order
      - id: other-orders-kept
        target: The orders about leaks, and those closed long ago, are untouched
        expected: The same as when the level began
        evidence: {query: "SELECT id, premise, status FROM orders WHERE id < 100 AND id <> 14", app: works}
        check: unchanged
        source: Raise no other orders today
  - title: Letters
    criteria:
      - id: letters
        target: Everyone who must be told gets one letter, of the right kind
        expected: The premises, recipients and statuses of the reference
        evidence: letters.csv
        check: table
        by: [Premise, To]
        columns: [Letter]
        source: one row for each letter
      - id: other-town
        target: An account holder at the same street address in another town is not written to in Quillwater
        expected: Quillwater
        evidence: {file: letters.csv, row: {Premise: P17987, To: Account holder}, column: Mail to}
        check: lacks
        source: a second to the account holder if the bills go anywhere else
      - id: holder-address
        target: An account holder's letter goes where the bills go
        expected: Box 342
        evidence: {file: letters.csv, row: {Premise: P12165, To: Account holder}, column: Mail to}
        check: contains
        source: a second to the account holder if the bills go anywhere else
      - id: occupant-address
        target: The occupant's letter goes to the house, wherever the bills go
        expected: 43 Alder
        evidence: {file: letters.csv, row: {Premise: P12165, To: Occupant}, column: Mail to}
        check: contains
        source: a letter goes to the occupant
      - id: all-addressed
        target: Every letter has an address
        expected: No row with a blank under Mail to
        evidence: {file: letters.csv, where: {Mail to: {blank: true}}}
        check: absent
        source: the columns Premise, To
      - id: closed-accounts
        target: A house with no open account gets no letter
        expected: No row for a closed account
        evidence: {file: letters.csv, where: {Premise: P46377}}
        check: absent
        source: Wherever there is an open account
