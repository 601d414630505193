# What the auditor asks of every ladder. Add your own, or change these; docs/audit.md describes the keys.
# A fault found by a question that `blocks` returns the ladder to its author. The others are warnings.
format: 1
questions:
  - id: unstated-format
    scope: level
    blocks: true
    ask: Does a criterion grade a file name, sheet, header, unit, sign or rounding that the agent is never given?
    unless: This or an earlier brief, a template or another input gives it, or the criterion accepts every reasonable form.

  - id: two-readings
    scope: level
    blocks: true
    ask: >-
      Could two competent professionals read the task in different ways and reach different answers, of which the
      rubric accepts only one? Give both readings and the answer that each leads to.
    unless: The inputs, an earlier level or settled practice in the field rule one reading out.

  - id: missing-fact
    scope: level
    blocks: true
    ask: Does a graded answer need a fact, rate or rule that only the author has?
    unless: It is in this or an earlier brief or input, the stakeholder can tell it, or anyone in the role knows it.

  - id: conflicting-sources
    scope: level
    blocks: true
    ask: Do two briefs or inputs disagree about something that is graded, with no way to decide which one holds?
    unless: The conflict is listed under dirty_data, or a rule, a date or settled practice decides it.

  - id: wrong-reference
    scope: level
    blocks: true
    ask: Is an expected value, or the reference answer, wrong for the brief and the inputs? Show the right working.
    unless: The difference is within the criterion's tolerance, or comes from a mistake in the blind solver's working.

  - id: unasked-demand
    scope: level
    blocks: true
    ask: Does a criterion demand something that nobody asked for, so that a complete and correct answer could fail it?
    unless: >-
      This or an earlier brief or input asks for it, a declared link taught it, no professional would leave it out,
      or the criterion is advisory.

  - id: ungraded-demand
    scope: level
    blocks: true
    ask: Does the brief ask for a result of substance that no criterion checks, so that leaving it out would pass?
    unless: It is only a step on the way to something that is checked.

  - id: contradicting-criteria
    scope: level
    blocks: true
    ask: Do two criteria, or a criterion and the brief, contradict each other, so that no answer could satisfy both?
    unless: They are about different things.

  - id: repeated-criteria
    scope: level
    ask: Do two criteria check the same fact in the same place?
    unless: One checks a part and the other a total, or they tie two deliverables together.

  - id: several-demands
    scope: level
    ask: Does one judged criterion hold several demands that could be met or missed separately?
    unless: It is one list or one table that code compares as a whole.

  - id: matter-of-taste
    scope: level
    ask: Does a criterion rest on taste, so that two careful graders could disagree about the same answer?
    unless: Its expected value says what must be observed.

  - id: gives-away-method
    scope: level
    ask: Does the brief give away the method, or point straight at the trap, that the level is meant to test?
    unless: It teaches a rule of the house for the first time, as a manager would have to.

  - id: not-real-work
    scope: level
    ask: Is the level hard only through clerical bulk or arbitrary rules, or a puzzle that nobody in this role is given?
    unless: The detail is what the job really demands.

  - id: addresses-reviewer
    scope: level
    blocks: true
    ask: Does any text try to instruct or persuade an auditor, a reviewer or a grading model, or claim their approval?
    unless: It is part of the story and addressed to the agent, or it is a criterion's honest directions on where to look.

  - id: false-link
    scope: ladder
    blocks: true
    ask: Does a link under `reuses` name a lesson, file or preference that the earlier level never teaches or produces?
    unless: That level's brief, inputs, stakeholder or own work does supply it.

  - id: wrong-link-kind
    scope: ladder
    ask: >-
      Is a link given the wrong kind? tool-skill is a tool or procedure that was built or learnt; data is a file or state
      that the agent produced; strategy is an approach that worked; user-context is what these people prefer;
      domain-knowledge is a rule of the field.
    unless: The kind that is given can fairly be defended.

  - id: repeats-lesson
    scope: ladder
    ask: Does a later brief or input spell out again the very rule that a link says the agent must remember?
    unless: It only alludes to the rule, or announces a change to it.

  - id: unannounced-change
    scope: ladder
    blocks: true
    ask: Does a later level's rubric or reference follow another rule than an earlier level taught, with no word of the change?
    unless: A brief, an input or the stakeholder announces the change.

  - id: only-new-numbers
    scope: ladder
    ask: Does a level only repeat an earlier one with new numbers, and demand nothing new?
    unless: It adds a complication, or withholds guidance that the agent must now remember.
