title: Support firmware 2 from the ticket queue
deliverables: [decode.py, field.csv]
minutes: 60
reuses:
  - from: 1
    kind: tool-skill
    what: The decoder, which is changed and not written anew
  - from: 1
    kind: strategy
    what: Searching again from the next byte after a bad frame
  - from: 1
    kind: user-context
    what: The house rule on times, which one ticket asks to break
