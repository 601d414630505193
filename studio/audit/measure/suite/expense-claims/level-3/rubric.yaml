sections:
  - title: Repayments
    criteria:
      - id: avery
        target: The repayment to Avery is right
        expected: 75.00
        evidence: {file: repayments-mar.csv, row: {Employee: Avery}, column: Amount}
        check: number
        decimals: 2
      - id: blake
        target: The repayment to Blake is right
        expected: 30.00
        evidence: {file: repayments-mar.csv, row: {Employee: Blake}, column: Amount}
        check: number
        decimals: 2
      - id: casey
        target: The repayment to Casey is right
        expected: 50.00
        evidence: {file: repayments-mar.csv, row: {Employee: Casey}, column: Amount}
        check: number
        decimals: 2
  - title: The note
    criteria:
      - id: total-first
        target: The note opens with the total to pay
        expected: The first line after any heading gives 155.00
        evidence: note-mar.md
      - id: cut
        target: The note explains the claim that was cut
        expected: Blake's meal M4 was cut to the meal limit
        evidence: note-mar.md
