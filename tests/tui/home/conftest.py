"""A team, and an editor that saves at once."""

from tests.support.desk import crew, founded, short_pauses  # noqa: F401
