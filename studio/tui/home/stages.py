"""A ladder's stage, as a symbol and a word."""

from textual.content import Content

from studio.tui.shell.text import Mark
from studio.tui.shell.words import later, t

# By the stage's value, so that the first frame need not import the review's models.
_STAGES = {
    "draft": (Mark.WAITING, later("Draft")),
    "submitted": (Mark.WAITING, later("Sent")),
    "returned": (Mark.WARNING, later("Returned")),
    "in-review": (Mark.WAITING, later("In review")),
    "approved": (Mark.GOOD, later("Approved")),
    "promoted": (Mark.GOOD, later("Published")),
    "released": (Mark.GOOD, later("Released")),
    "retired": (Mark.NOTE, later("Retired")),
}


def stage_name(stage: str) -> str:
    """What a stage is called."""
    return t(_STAGES[stage][1])


def stage_word(stage: str) -> Content:
    """A stage's symbol and name."""
    return _STAGES[stage][0](stage_name(stage))
