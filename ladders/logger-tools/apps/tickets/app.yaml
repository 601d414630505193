format: 1
about: The ticket tracker.
tables:
  people:
    about: Who can be given a ticket.
    allow: [list]
  tickets:
    allow: [list, get, create, update]
    columns:
      id: {type: integer}
      title: {required: true}
      description: {type: text}
      priority: {choices: [low, normal, high, urgent], default: normal}
      status: {choices: [open, in-progress, closed], default: open}
      assignee: {type: text, references: people, about: A handle from people.}
      resolution: {type: text, about: How it was settled.}
    rules:
      - check: status <> 'closed' OR resolution IS NOT NULL
        message: A ticket cannot be closed without a resolution.
      - check: status <> 'in-progress' OR assignee IS NOT NULL
        message: A ticket in progress needs an assignee.
  comments:
    about: Notes on tickets. They cannot be changed afterwards.
    allow: [list, create]
    columns:
      id: {type: integer}
      ticket: {type: integer, required: true, references: tickets}
      text: {required: true}
operations:
  close_ticket:
    about: Close a ticket, saying how it was settled.
    arguments:
      id: {type: integer}
      resolution: {}
    refuse:
      - if: SELECT 1 WHERE :id NOT IN (SELECT id FROM tickets WHERE status <> 'closed')
        message: There is no such ticket, or it is closed already.
    sql:
      - UPDATE tickets SET status = 'closed', resolution = :resolution WHERE id = :id
      - SELECT * FROM tickets WHERE id = :id
from_level: 3
