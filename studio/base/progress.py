"""How a long job says where it is, and how it is stopped."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Called with (what is happening, steps done, steps in all). It raises `Cancelled` to stop the job."""


def silent(step: str, done: int, total: int) -> None:
    """The `Progress` of a job that nobody watches."""
