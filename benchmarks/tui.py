"""The workbench in a real terminal: its first frame with 120 ladders, and findings after a keystroke."""

import statistics
import sys
import time
from pathlib import Path

from benchmarks.generate import generate_workspace
from benchmarks.terminal import in_terminal
from benchmarks.timing import STUDIO, Cost, Timing
from studio.ladder.edit import Editor

BARE_APP = """
from textual.app import App
from textual.widgets import Static

class Bare(App):
    def compose(self):
        yield Static("First frame")

Bare().run()
"""
CRITERIA = 200
GAPS = [gap for pause in (0.6, 0.62, 2.45, 0.65, 2.5) for gap in (pause, 0.15, 0.15, 0.15)]
"""Seconds before each timed key. Every fourth is aimed at the save, or the full check, that follows a pause."""
BACKSPACE = "\x7f"


def measure(scratch: Path, quick: bool) -> list[Timing]:
    """Every time runs from starting the process, or sending the key, until the text is drawn."""
    root, home, runs = scratch / "workspace", scratch / "home", 3 if quick else 9
    folders = generate_workspace(root, 12 if quick else 120)
    title = Editor(folders[0]).ladder.meta.title
    jobs = [([sys.executable, "-c", BARE_APP], "First frame"), (STUDIO, folders[0].name), (STUDIO, title[:12])]
    # Taken in turn, so that a busy moment slows all three alike.
    times = [[_until_drawn(argv, text, home, root) for argv, text in jobs] for _ in range(runs)]
    bare, first, full = (Cost(statistics.median(column)) for column in zip(*times, strict=True))
    keys = sorted(_keystrokes(folders[0], home, root, 10 if quick else 60))
    job = f"TUI: findings after a keystroke, {CRITERIA} criteria"
    return [
        Timing(f"TUI: first frame, {len(folders)} ladders", first, "a bare Textual app", bare, most_ratio=2),
        Timing(f"TUI: inbox with titles and stages, {len(folders)} ladders", full),
        Timing(f"{job}, median", Cost(statistics.median(keys)), most_seconds=0.05),
        Timing(f"{job}, 95th percentile", Cost(keys[round(0.95 * (len(keys) - 1))]), most_seconds=0.05),
    ]


def _until_drawn(argv: list[str], text: str, home: Path, root: Path) -> float:
    began = time.perf_counter()
    with in_terminal(argv, home=home, cwd=root) as terminal:
        terminal.wait_for(text)
        return time.perf_counter() - began


def _keystrokes(folder: Path, home: Path, root: Path, count: int) -> list[float]:
    """Empty a criterion's target again and again, and time the finding that says so."""
    editor = Editor(folder)
    level = editor.ladder.level(2)
    own = level.criteria
    copies = [own[n % len(own)].model_copy(update={"id": f"copy-{n}"}) for n in range(CRITERIA - len(own))]
    editor.add_criteria(
        2, "More", [each.model_copy(update={"target": f"{each.target} ({each.id})"}) for each in copies]
    )
    editor.set(f"{level.name}/rubric.yaml", ("sections", 0, "criteria", 0, "target"), "qqq")
    times = []
    with in_terminal([*STUDIO, "open", folder], home=home, cwd=root) as terminal:
        terminal.wait_for("Outline")
        terminal.send(f"\x06qqq\r{BACKSPACE * 2}")
        terminal.rest(3)
        for index in range(count):
            began = time.perf_counter()
            terminal.send(BACKSPACE)
            terminal.wait_for("has no target")
            times.append(time.perf_counter() - began)
            terminal.rest(0.15)
            terminal.send("q")
            terminal.rest(GAPS[index % len(GAPS)])
    return times
