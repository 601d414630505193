# What this team asks of its ladders. A change counts only if a maintainer signs it.
format: 1
levels: 5
domains:
  - finance
  - engineering
  - healthcare
  - it-security
  - life-sciences
  - operations-hr
  - software-hardware
  - business
  - data-ai
  - legal-public
  - research-education
  - media-design
# Another severity for a rule, such as {taste-word: note}. `studio explain` lists the rules.
rules: {}
authors_may_gate: false
large_file_mb: 10
