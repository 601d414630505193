format: 1
about: 你的工作邮箱。发出的信不能撤回。
tables:
  contacts:
    about: The people you can write to.
    allow: [list]
  messages:
    allow: [list, get]
    columns:
      id: {type: integer}
      folder: {choices: [inbox, archive, sent], default: inbox}
      date: {type: date}
      sender: {type: text}
      recipient: {type: text}
      subject: {type: text}
      body: {type: text}
      reply_to: {type: integer, references: messages}
operations:
  send:
    about: Send a message to one of your contacts.
    arguments:
      recipient: {about: An address from contacts.}
      subject: {}
      body: {}
    refuse:
      - if: SELECT 1 WHERE lower(:recipient) NOT IN (SELECT lower(address) FROM contacts)
        message: That address is not among your contacts.
    sql:
      - INSERT INTO messages (folder, sender, recipient, subject, body) VALUES ('sent', 'me', lower(:recipient), :subject, :body)
      - SELECT * FROM messages WHERE id = last_insert_rowid()
  reply:
    about: Answer a message that you received.
    arguments:
      id: {type: integer, about: The message to answer.}
      body: {}
    refuse:
      - if: SELECT 1 WHERE :id NOT IN (SELECT id FROM messages WHERE folder <> 'sent')
        message: You have received no such message.
    sql:
      - "INSERT INTO messages (folder, sender, recipient, subject, body, reply_to) SELECT 'sent', 'me', sender, 'Re: ' || subject, :body, id FROM messages WHERE id = :id"
      - SELECT * FROM messages WHERE id = last_insert_rowid()
  archive:
    about: Move a message out of the inbox.
    arguments:
      id: {type: integer}
    refuse:
      - if: SELECT 1 WHERE :id NOT IN (SELECT id FROM messages WHERE folder = 'inbox')
        message: The inbox holds no such message.
    sql: UPDATE messages SET folder = 'archive' WHERE id = :id
from_level: 4
