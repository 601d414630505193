title: Close February, with equipment and prepaid costs
minutes: 75
deliverables: [close-2026-02.xlsx, memo-2026-02.docx]
reuses:
  - from: 1
    kind: data
    what: January's closing balances and uncleared items
    files: [close-2026-01.xlsx]
  - from: 1
    kind: data
    what: The cleaned vendor list, without which a bill under an old code looks new
    files: [vendors.csv]
  - from: 1
    kind: tool-skill
    what: The script that reconciles the bank and writes the workbook and the memo
  - from: 1
    kind: user-context
    what: How the owner wants her memo
dirty_data:
  - A January bill is entered again from a reminder, under another code of the same vendor.
  - One invoice passes the equipment threshold in total and not apiece.
