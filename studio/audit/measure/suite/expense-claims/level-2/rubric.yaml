sections:
  - title: Repayments
    criteria:
      - id: avery
        target: The repayment to Avery is right
        expected: 44.00
        evidence: {file: repayments-feb.csv, row: {Employee: Avery}, column: Amount}
        check: number
        decimals: 2
      - id: blake
        target: The repayment to Blake is right
        expected: 30.00
        evidence: {file: repayments-feb.csv, row: {Employee: Blake}, column: Amount}
        check: number
        decimals: 2
      - id: casey
        target: The repayment to Casey is right
        expected: 0.00
        evidence: {file: repayments-feb.csv, row: {Employee: Casey}, column: Amount}
        check: number
        decimals: 2
      - id: still-owed
        target: What is left of the advances is right
        expected: 160.00
        evidence: {file: owed.csv, column: Owed, take: sum}
        check: number
        decimals: 2
  - title: The note
    criteria:
      - id: total-first
        target: The note opens with the total to pay
        expected: The first line after any heading gives 74.00
        evidence: note-feb.md
      - id: cut
        target: The note explains the claim that was cut
        expected: Blake's meal F3 was cut to the meal limit
        evidence: note-feb.md
      - id: refused
        target: The note explains the claim that was refused
        expected: Blake's train F2 was refused because its receipt was already repaid
        evidence: note-feb.md
