"""What can go wrong with an app: its definition, or one call."""

from studio.base.errors import BadInput, Refused


class BadApp(BadInput):
    """An app's files are wrong. `file` is relative to the ladder's folder."""

    def __init__(self, file: str, line: int | None, cause: str, hint: str = "") -> None:
        super().__init__(f"{file}{f', line {line}' if line else ''}: {cause}", hint)
        self.file = file
        self.line = line
        self.cause = cause


class CallRefused(Refused):
    """The app turned a call down and changed nothing. The message is meant for the agent."""
