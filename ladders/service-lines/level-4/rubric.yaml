sections:
  - title: Inventory
    criteria:
      - id: lines
        target: Every connected line is listed once, at its address
        expected: The premises and addresses of the reference. Lines that were cut off at the main are not among them
        evidence: inventory-2026-12.csv
        check: table
        by: Premise
        columns: [Address]
        source: It has one row for each line
      - id: utility-sides
        target: Every line's utility side is right
        expected: Utility side as in the reference
        evidence: inventory-2026-12.csv
        check: table
        by: Premise
        columns: [Utility side]
        source: I need each line right
      - id: customer-sides
        target: Every line's customer side is right
        expected: Customer side as in the reference
        evidence: inventory-2026-12.csv
        check: table
        by: Premise
        columns: [Customer side]
        source: I need each line right
      - id: statuses
        target: Every line's status is right
        expected: Status as in the reference
        evidence: inventory-2026-12.csv
        check: table
        by: Premise
        columns: [Status]
        source: I need each line right
      - id: photograph-checked-before-rule
        target: A photograph checked before the rule changed counts
        expected: Copper
        evidence: {file: inventory-2026-12.csv, row: {Premise: P19172}, column: Customer side}
        check: text
        origin: imported from checklist-4.csv
      - id: photograph-dated-from-day
        target: A photograph is dated from the day that it was checked
        expected: Unknown
        evidence: {file: inventory-2026-12.csv, row: {Premise: P17716}, column: Customer side}
        check: text
        origin: imported from checklist-4.csv
      - id: later-photograph-cannot-clear
        target: A later photograph cannot clear a side
        expected: Unknown
        evidence: {file: inventory-2026-12.csv, row: {Premise: P43467}, column: Customer side}
        check: text
        origin: imported from checklist-4.csv
      - id: later-photograph-can-still
        target: A later photograph can still show lead or galvanized pipe
        expected: Galvanized
        evidence: {file: inventory-2026-12.csv, row: {Premise: P35444}, column: Customer side}
        check: text
        origin: imported from checklist-4.csv
      - id: final-pothole-log-replaces
        target: The final pothole log replaces the first
        expected: Lead
        evidence: {file: inventory-2026-12.csv, row: {Premise: P12387}, column: Utility side}
        check: text
        origin: imported from checklist-4.csv
      - id: house-was-reported-by
        target: The house that was reported by mistake is lead again
        expected: Lead
        evidence: {file: inventory-2026-12.csv, row: {Premise: P17717}, column: Utility side}
        check: text
        origin: imported from checklist-4.csv
      - id: february-s-dig-put
        target: February's dig is put at the right house
        expected: Copper
        evidence: {file: inventory-2026-12.csv, row: {Premise: P10564}, column: Utility side}
        check: text
        origin: imported from checklist-4.csv
      - id: galvanized-pipe-left-after
        target: Galvanized pipe left after a dig needs replacing
        expected: GRR
        evidence: {file: inventory-2026-12.csv, row: {Premise: P33206}, column: Status}
        check: text
        origin: imported from checklist-4.csv
      - id: side-owner-had-refused
        target: The side that the owner had refused is replaced
        expected: Non-lead
        evidence: {file: inventory-2026-12.csv, row: {Premise: P17861}, column: Status}
        check: text
        origin: imported from checklist-4.csv
      - id: fitter-s-visit-belongs
        target: A fitter's visit belongs to the house where the meter really is
        expected: Lead
        evidence: {file: inventory-2026-12.csv, row: {Premise: P33689}, column: Customer side}
        check: text
        origin: imported from checklist-4.csv
      - id: december-s-dig-clears
        target: December's dig clears the neighbor on the same stop
        expected: Non-lead
        evidence: {file: inventory-2026-12.csv, row: {Premise: P25663}, column: Status}
        check: text
        origin: imported from checklist-4.csv
  - title: Council
    criteria:
      - id: no-household
        target: The council's workbook identifies no household
        expected: \bP\d{5}\b|\b\d{1,3} (North |South |[NS]\.? )?[A-Z][a-z]+ (Street|St|Avenue|Ave|Road|Rd|Lane|Ln|Court|Ct|Drive|Dr|Terrace)\b
        evidence: council-2026-12.xlsx
        check: lacks-pattern
        source: it must never identify a household
      - id: december-counts
        target: December's counts are right
        expected: The four counts of the reference
        evidence: {file: council-2026-12.xlsx, sheet: Summary}
        check: table
        by: Status
        columns: [December]
        source: September restated and December
      - id: filed-counts
        target: September's counts are also shown as they were filed
        expected: The four counts of the reference
        evidence: {file: council-2026-12.xlsx, sheet: Summary}
        check: table
        by: Status
        columns: [September filed]
        source: use the columns September filed
      - id: number-lead-lines-under
        target: The number of Lead lines under September restated is 410
        expected: 410
        evidence: {file: council-2026-12.xlsx, row: {Status: Lead}, column: September restated}
        check: number
        decimals: 0
        origin: imported from checklist-4.csv
      - id: number-grr-lines-under
        target: The number of GRR lines under September restated is 80
        expected: 80
        evidence: {file: council-2026-12.xlsx, row: {Status: GRR}, column: September restated}
        check: number
        decimals: 0
        origin: imported from checklist-4.csv
      - id: number-unknown-lines-under
        target: The number of Unknown lines under September restated is 257
        expected: 257
        evidence: {file: council-2026-12.xlsx, row: {Status: Unknown}, column: September restated}
        check: number
        decimals: 0
        origin: imported from checklist-4.csv
      - id: number-non-lead-lines
        target: The number of Non-lead lines under September restated is 1,696
        expected: 1,696
        evidence: {file: council-2026-12.xlsx, row: {Status: Non-lead}, column: September restated}
        check: number
        decimals: 0
        origin: imported from checklist-4.csv
      - id: summary-sheet-has-bar
        target: The Summary sheet has a bar chart
        expected: [bar, column]
        evidence: {file: council-2026-12.xlsx}
        check: chart
        origin: imported from checklist-4.csv
  - title: Work orders
    criteria:
      - id: open-replacements
        target: The open Replace orders are those still needed
        expected: [P10035, P38914, P43032, P44441]
        evidence: {query: SELECT premise FROM orders WHERE kind = 'Replace' AND status IN ('Open'), app: works}
        check: set
        source: A Replace order is done when its line has become Non-lead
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
      - id: done-replacements
        target: The Replace orders of cleared lines are marked as done
        expected:
          - P10086
          - P10911
          - P13904
          - P15019
          - P15529
          - P16807
          - P17861
          - P18225
          - P18657
          - P20122
          - P21851
          - P22572
          - P23063
          - P23098
          - P24753
          - P25338
          - P25398
          - P27310
          - P28302
          - P28745
          - P29074
          - P30485
          - P31005
          - P31209
          - P31826
          - P32314
          - P32916
          - P33423
          - P33752
          - P35662
          - P35809
          - P36879
          - P36981
          - P37515
          - P39161
          - P40362
          - P42269
          - P42574
          - P46584
          - P46679
          - P46702
        evidence: {query: SELECT premise FROM orders WHERE kind = 'Replace' AND status IN ('Done'), app: works}
        check: set
        source: A Replace order is done when its line has become Non-lead
  - title: Corrections
    criteria:
      - id: corrections
        target: Each line that was filed wrongly in September is listed, and no other
        expected: Eleven premises, each with its status as filed and as it should have been
        evidence: corrections.csv
        check: table
        by: Premise
        columns: [Filed, Should have been]
        source: each line whose September status should have been different
      - id: explained
        target: Each correction is explained
        expected: No row with a blank under Why
        evidence: {file: corrections.csv, where: {Why: {blank: true}}}
        check: absent
        source: Should have been and Why
      - id: september-kept
        target: September's filing is untouched
        expected: The same content as when the level began
        evidence: inventory-2026-09.csv
        check: unchanged
        source: What we have filed stays as it is
