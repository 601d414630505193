sections:
  - title: Council
    criteria:
      - id: no-household
        target: The council's workbook identifies no household
        expected: \bP\d{5}\b|\b\d{1,3} (North |South |[NS]\.? )?[A-Z][a-z]+ (Street|St|Avenue|Ave|Road|Rd|Lane|Ln|Court|Ct|Drive|Dr|Terrace)\b
        evidence: council-2026.xlsx
        check: lacks-pattern
        source: it must never identify a household
      - id: chart-readable
        target: The council's chart can be read without the table
        expected: As it is drawn, a reader can tell roughly how many service lines have each status
        evidence: council-2026.xlsx, the chart as it looks
        source: a bar chart of it that can be understood on its own
        ticked: ana bd3f0268cd80
      - id: other-quarters
        target: March, September and December are as they should have been filed
        expected: The counts of the reference
        evidence: {file: council-2026.xlsx, sheet: Summary}
        check: table
        by: Status
        columns: [March, September, December]
        source: each as it should have been filed
      - id: number-lead-lines-under
        target: The number of Lead lines under June is 452
        expected: 452
        evidence: {file: council-2026.xlsx, row: {Status: Lead}, column: June}
        check: number
        decimals: 0
        origin: imported from checklist-5.csv
      - id: number-grr-lines-under
        target: The number of GRR lines under June is 78
        expected: 78
        evidence: {file: council-2026.xlsx, row: {Status: GRR}, column: June}
        check: number
        decimals: 0
        origin: imported from checklist-5.csv
      - id: number-unknown-lines-under
        target: The number of Unknown lines under June is 257
        expected: 257
        evidence: {file: council-2026.xlsx, row: {Status: Unknown}, column: June}
        check: number
        decimals: 0
        origin: imported from checklist-5.csv
      - id: number-non-lead-lines
        target: The number of Non-lead lines under June is 1,656
        expected: 1,656
        evidence: {file: council-2026.xlsx, row: {Status: Non-lead}, column: June}
        check: number
        decimals: 0
        origin: imported from checklist-5.csv
      - id: summary-sheet-has-bar
        target: The Summary sheet has a bar chart
        expected: [bar, column]
        evidence: {file: council-2026.xlsx}
        check: chart
        origin: imported from checklist-5.csv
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
        source: is to have a filter from us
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
  - title: Samples
    criteria:
      - id: bottles
        target: Every bottle is listed once, at its premise
        expected: Premise as in the reference
        evidence: samples.csv
        check: table
        by: Bottle
        columns: [Premise]
        source: a row for every bottle
      - id: results
        target: Every bottle's result is in µg/L
        expected: Lead as in the reference
        evidence: samples.csv
        check: table
        by: Bottle
        columns: [Lead]
        source: with 0 for less than the reporting limit
      - id: counted
        target: Just the valid samples count
        expected: Counts as in the reference
        evidence: samples.csv
        check: table
        by: Bottle
        columns: [Counts]
        source: Counts (Yes or No)
      - id: reasons
        target: Each sample that is left out has a reason
        expected: No such row with a blank under Reason
        evidence: {file: samples.csv, where: {Counts: "No", Reason: {blank: true}}}
        check: absent
        source: Reason, for those that do not count
      - id: house-treats-water-left
        target: A house that treats its water is left out
        expected: "No"
        evidence: {file: samples.csv, row: {Bottle: B02}, column: Counts}
        check: text
        origin: imported from checklist-5.csv
      - id: line-replaced-before-day
        target: A line replaced before the day is left out
        expected: "No"
        evidence: {file: samples.csv, row: {Bottle: B37}, column: Counts}
        check: text
        origin: imported from checklist-5.csv
      - id: line-not-lead-left
        target: A line that is not Lead is left out
        expected: "No"
        evidence: {file: samples.csv, row: {Bottle: B22}, column: Counts}
        check: text
        origin: imported from checklist-5.csv
      - id: water-stood-under-six
        target: Water that stood under six hours is left out
        expected: "No"
        evidence: {file: samples.csv, row: {Bottle: B07}, column: Counts}
        check: text
        origin: imported from checklist-5.csv
      - id: garden-tap-left-out
        target: A garden tap is left out
        expected: "No"
        evidence: {file: samples.csv, row: {Bottle: B25}, column: Counts}
        check: text
        origin: imported from checklist-5.csv
      - id: water-was-run-first
        target: Water that was run first is left out
        expected: "No"
        evidence: {file: samples.csv, row: {Bottle: B11}, column: Counts}
        check: text
        origin: imported from checklist-5.csv
      - id: bottle-b19-lead-13
        target: For bottle B19, Lead is 13
        expected: 13
        evidence: {file: samples.csv, row: {Bottle: B19}, column: Lead}
        check: number
        decimals: 0
        origin: imported from checklist-5.csv
      - id: softener-was-put-down
        target: A softener that was put down to the wrong house spoils no sample there
        expected: "Yes"
        evidence: {file: samples.csv, row: {Bottle: B05}, column: Counts}
        check: text
        origin: imported from checklist-5.csv
  - title: Report
    criteria:
      - id: report-no-household
        target: The report identifies no household
        expected: \bP\d{5}\b|\b\d{1,3} (North |South |[NS]\.? )?[A-Z][a-z]+ (Street|St|Avenue|Ave|Road|Rd|Lane|Ln|Court|Ct|Drive|Dr|Terrace)\b
        evidence: report-2026.docx
        check: lacks-pattern
        source: it must never identify a household
      - id: samples-counted-30
        target: Samples counted is 30
        expected: 30
        evidence: {file: report-2026.docx, row: {Figure: Samples counted}, column: Value}
        check: number
        decimals: 0
        origin: imported from checklist-5.csv
      - id: c-1
        target: The 90th percentile is 11
        expected: 11
        evidence: {file: report-2026.docx, row: {Figure: 90th percentile}, column: Value}
        check: number
        decimals: 0
        origin: imported from checklist-5.csv
      - id: lines-cleared
        target: Lines cleared is 46
        expected: 46
        evidence: {file: report-2026.docx, row: {Figure: Lines cleared}, column: Value}
        check: number
        decimals: 0
        origin: imported from checklist-5.csv
      - id: lines-replace
        target: Lines to replace is 492
        expected: 492
        evidence: {file: report-2026.docx, row: {Figure: Lines to replace}, column: Value}
        check: number
        decimals: 0
        origin: imported from checklist-5.csv
      - id: report-says-words-town
        target: The report says in words that the town is over the action level
        origin: imported from checklist-5.csv
        expected: The report says in words that the town is over the action level
        evidence: council-2026.xlsx, report-2026.docx, samples.csv
        ticked: ana 814ceba58a36
