title: Tap samples and the annual report
deliverables: [council-2026.xlsx, report-2026.docx, samples.csv]
minutes: 150
reuses:
  - from: 4
    kind: data
    what: December's filing
    files: [inventory-2026-12.csv]
  - from: 1
    kind: tool-skill
    what: The script that gathers evidence and classifies each line
  - from: 2
    kind: tool-skill
    what: The script that reads potholes and survey forms
  - from: 3
    kind: tool-skill
    what: The script that reads the inspector's record and updates orders
  - from: 4
    kind: tool-skill
    what: The script that applies the corrections
  - from: 1
    kind: domain-knowledge
    what: A sample from a house that treats all of its water does not count
  - from: 4
    what: Which meters billing had crossed
    kind: domain-knowledge
  - from: 1
    kind: user-context
    what: The council's papers identify no household
dirty_data: ["One report is in mg/L, and a mail corrects one result.", Ten samples do not count., "Two sampled houses had crossed meters, which moves a softener from one and to the other.", The galvanized pipe taken out on 27 October was not GRR.]
