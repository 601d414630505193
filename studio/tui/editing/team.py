"""The editor's dealings with the team."""

from typing import TYPE_CHECKING

from studio.tui.shell.words import t

if TYPE_CHECKING:
    from studio.tui.editing.desk import Desk


def needs_team(desk: "Desk") -> str:
    """Why the ladder cannot go to a team."""
    return t("This ladder is not in a team's workspace.")


async def send(desk: "Desk") -> None:
    """Send the ladder for review."""
    desk.app.notify(needs_team(desk))
