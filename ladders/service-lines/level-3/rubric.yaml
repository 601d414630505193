sections:
  - title: Inventory
    criteria:
      - id: lines
        target: Every connected line is listed once, at its address
        expected: The premises and addresses of the reference. Lines that were cut off at the main are not among them
        evidence: inventory-2026-09.csv
        check: table
        by: Premise
        columns: [Address]
        source: It has one row for each line
      - id: utility-sides
        target: Every line's utility side is right
        expected: Utility side as in the reference
        evidence: inventory-2026-09.csv
        check: table
        by: Premise
        columns: [Utility side]
        source: I need each line right
      - id: customer-sides
        target: Every line's customer side is right
        expected: Customer side as in the reference
        evidence: inventory-2026-09.csv
        check: table
        by: Premise
        columns: [Customer side]
        source: I need each line right
      - id: statuses
        target: Every line's status is right
        expected: Status as in the reference
        evidence: inventory-2026-09.csv
        check: table
        by: Premise
        columns: [Status]
        source: I need each line right
      - id: line-contractor-replaced-cleared
        target: A line that the contractor replaced is cleared
        expected: Non-lead
        evidence: {file: inventory-2026-09.csv, row: {Premise: P46584}, column: Status}
        check: text
        origin: imported from checklist-3.csv
      - id: side-whose-owner-refused
        target: A side whose owner refused stays as it was
        expected: Lead
        evidence: {file: inventory-2026-09.csv, row: {Premise: P10035}, column: Customer side}
        check: text
        origin: imported from checklist-3.csv
      - id: galvanized-pipe-left-behind
        target: Galvanized pipe left behind lead needs replacing
        expected: GRR
        evidence: {file: inventory-2026-09.csv, row: {Premise: P44441}, column: Status}
        check: text
        origin: imported from checklist-3.csv
      - id: what-dry-hole-showed
        target: What a dry hole showed overrules the tap book
        expected: Copper
        evidence: {file: inventory-2026-09.csv, row: {Premise: P36879}, column: Utility side}
        check: text
        origin: imported from checklist-3.csv
      - id: job-was-rained-off
        target: A job that was rained off changes nothing
        expected: Lead
        evidence: {file: inventory-2026-09.csv, row: {Premise: P38914}, column: Utility side}
        check: text
        origin: imported from checklist-3.csv
      - id: side-inspector-saw-left
        target: A side that the inspector saw and left is known
        expected: Copper
        evidence: {file: inventory-2026-09.csv, row: {Premise: P24753}, column: Customer side}
        check: text
        origin: imported from checklist-3.csv
      - id: new-street-side-serves
        target: A new street side serves both houses on the stop
        expected: Copper
        evidence: {file: inventory-2026-09.csv, row: {Premise: P26152}, column: Utility side}
        check: text
        origin: imported from checklist-3.csv
  - title: Council
    criteria:
      - id: no-household
        target: The council's workbook identifies no household
        expected: \bP\d{5}\b|\b\d{1,3} (North |South |[NS]\.? )?[A-Z][a-z]+ (Street|St|Avenue|Ave|Road|Rd|Lane|Ln|Court|Ct|Drive|Dr|Terrace)\b
        evidence: council-2026-09.xlsx
        check: lacks-pattern
        source: it must never identify a household
      - id: chart-readable
        target: The council's chart can be read without the table
        expected: As it is drawn, a reader can tell roughly how many service lines have each status
        evidence: council-2026-09.xlsx, the chart as it looks
        source: a bar chart of it that can be understood on its own
        ticked: ana c9ece26c84e5
      - id: june-counts
        target: June's counts are those that were filed
        expected: The four counts of the reference
        evidence: {file: council-2026-09.xlsx, sheet: Summary}
        check: table
        by: Status
        columns: [June]
        source: with the columns June and September
      - id: number-lead-lines-under
        target: The number of Lead lines under September is 405
        expected: 405
        evidence: {file: council-2026-09.xlsx, row: {Status: Lead}, column: September}
        check: number
        decimals: 0
        origin: imported from checklist-3.csv
      - id: number-grr-lines-under
        target: The number of GRR lines under September is 80
        expected: 80
        evidence: {file: council-2026-09.xlsx, row: {Status: GRR}, column: September}
        check: number
        decimals: 0
        origin: imported from checklist-3.csv
      - id: number-unknown-lines-under
        target: The number of Unknown lines under September is 257
        expected: 257
        evidence: {file: council-2026-09.xlsx, row: {Status: Unknown}, column: September}
        check: number
        decimals: 0
        origin: imported from checklist-3.csv
      - id: number-non-lead-lines
        target: The number of Non-lead lines under September is 1,701
        expected: 1,701
        evidence: {file: council-2026-09.xlsx, row: {Status: Non-lead}, column: September}
        check: number
        decimals: 0
        origin: imported from checklist-3.csv
      - id: summary-sheet-has-bar
        target: The Summary sheet has a bar chart
        expected: [bar, column]
        evidence: {file: council-2026-09.xlsx}
        check: chart
        origin: imported from checklist-3.csv
  - title: Work orders
    criteria:
      - id: open-replacements
        target: The open Replace orders are those still needed
        expected: [P10035, P17861, P38914, P43032, P44441]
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
  - title: Payment
    criteria:
      - id: exceptions
        target: The items that are not paid as billed are listed, and no others
        expected: Seven items, each with the amounts billed and approved
        evidence: {file: payment.xlsx, sheet: Exceptions, where: {Item: {min: 1}}}
        check: table
        tolerance: 0.005
        by: Item
        columns: [Billed, Approved]
        source: each item of their application that we should not pay as billed
      - id: reasons
        target: Each exception has a reason
        expected: No item with a blank under Reason
        evidence: {file: payment.xlsx, sheet: Exceptions, where: {Item: {min: 1}, Reason: {blank: true}}}
        check: absent
        source: Billed, Approved and Reason
      - id: work-approved-213-070
        target: Work approved is $213,070.00
        expected: $213,070.00
        evidence: {file: payment.xlsx, sheet: Payment, label: Work approved}
        check: number
        decimals: 2
        else: judge
        origin: imported from checklist-3.csv
      - id: retainage-10-653-50
        target: Retainage is $10,653.50
        expected: $10,653.50
        evidence: {file: payment.xlsx, sheet: Payment, label: Retainage}
        check: number
        decimals: 2
        else: judge
        origin: imported from checklist-3.csv
      - id: due-now-202-416
        target: Due now is $202,416.50
        expected: $202,416.50
        evidence: {file: payment.xlsx, sheet: Payment, label: Due now}
        check: number
        decimals: 2
        else: judge
        origin: imported from checklist-3.csv
