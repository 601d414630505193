"""Checking many ladders at once."""

from collections.abc import Sequence
from pathlib import Path

from studio.check.ladder import check_ladder
from studio.ladder.finding import Finding
from studio.ladder.policy import read_policy
from studio.ladder.read import read_ladder
from studio.ladder.workspace import find_workspace


def check_folders(folders: Sequence[Path]) -> list[Finding]:
    """The findings of the ladders in some folders, each under its own workspace's policy."""
    return [f for each in folders for f in check_ladder(read_ladder(each), read_policy(find_workspace(each)))]
