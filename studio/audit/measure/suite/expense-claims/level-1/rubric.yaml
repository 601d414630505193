sections:
  - title: Repayments
    criteria:
      - id: avery
        target: The repayment to Avery is right
        expected: 84.00
        evidence: {file: repayments-jan.csv, row: {Employee: Avery}, column: Amount}
        check: number
        decimals: 2
      - id: blake
        target: The repayment to Blake is right
        expected: 86.40
        evidence: {file: repayments-jan.csv, row: {Employee: Blake}, column: Amount}
        check: number
        decimals: 2
      - id: casey
        target: The repayment to Casey is right
        expected: 134.75
        evidence: {file: repayments-jan.csv, row: {Employee: Casey}, column: Amount}
        check: number
        decimals: 2
  - title: The note
    criteria:
      - id: total-first
        target: The note opens with the total to pay
        expected: The first line after any heading gives 305.15
        evidence: note-jan.md
      - id: cut
        target: The note explains the claim that was cut
        expected: Avery's meal J1 was cut to the meal limit
        evidence: note-jan.md
      - id: refused
        target: The note explains the claim that was refused
        expected: Blake's meal J4 was refused for want of a receipt
        evidence: note-jan.md
