title: June's evidence and letters
deliverables: [council-2026-06.xlsx, inventory-2026-06.csv, letters.csv]
minutes: 150
reuses:
  - from: 1
    kind: data
    what: March's filing
    files: [inventory-2026-03.csv]
  - from: 1
    kind: tool-skill
    what: The script that gathers evidence and classifies each line
  - from: 1
    kind: domain-knowledge
    what: The state's rules of evidence
  - from: 1
    kind: strategy
    what: Following a service on the record drawing to the house that it feeds
dirty_data:
  - Thirteen holes are located only on a field sheet with no house numbers, and are read against the record drawing of level 1.
  - Six holes are struck out of the log, so that it has more rows than the mail has holes. Two comments name another house.
  - Three landlords gave their own address, and some forms give a street that only the customer's name settles.
  - Seven results in the log are wrong, which comes out at level 4.
  - A mail about shut-offs shows that four houses share a neighbor's curb stop, and so its utility side.
  - A hole finds galvanized pipe at 50 Quince Street, where the copper tap marked New was not the first service.
