"""How `run`, `regrade`, `queue` and `report` show a run, and read the options that they share."""

import argparse
import math
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from studio.base.text import count, shell_word, shorten, table
from studio.cli.reply import Reply, notice, progress_line
from studio.ladder.model import Criterion
from studio.run.events import Event, Happening, Listener
from studio.run.links import link_tests
from studio.run.queue import Item, default_name, described
from studio.run.record import OWN, Run
from studio.run.score import completion, score
from studio.run.summary import as_data, is_open, marks, next_steps, remark


def whole(text: str) -> int:
    """An option's value that counts something."""
    if not text.isdecimal() or not 1 <= int(text) <= 10_000:
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number from 1 to 10000")
    return int(text)


def amount(text: str) -> float:
    """An option's value that measures something."""
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError(f"'{text}' is not a number above 0")
    return float(text)


def add_judge_options(parser: argparse.ArgumentParser | argparse._ArgumentGroup) -> None:
    """--judge and what goes with it."""
    parser.add_argument("--judge", metavar="M", help="the model that decides judged criteria")
    parser.add_argument("--second-judge", metavar="M", help="a model of another family that confirms its verdicts")
    parser.add_argument("--cap", type=amount, metavar="USD", help="the most to spend on models")


@contextmanager
def live() -> Iterator[Listener]:
    """Shows a run as it goes: one line on a terminal, and a line for each verdict in a log."""
    on_terminal = sys.stderr.isatty()
    with progress_line() as progress:

        def show(event: Event) -> None:
            if event.climb is None:
                notice(f"{'Warning:' if event.kind is Happening.WARNING else 'Recording in'} {event.text}")
            elif event.kind is not Happening.ENDED:
                repeat = f" #{event.climb.repeat}" if event.climb.repeat > 1 else ""
                repeat += " without memory," if event.climb.fork else ""
                place = f"{event.climb.ladder}{repeat} level {event.level}{' revision' if event.attempt > 1 else ''}"
                spent = f"${event.spent.cost_usd:.2f} " if event.spent.cost_usd else ""
                progress(f"{spent}{place}: {event.outcome or event.text or event.kind}", event.done, event.total)
                if event.outcome and not on_terminal:
                    notice(f"{place}: {event.outcome}")

        yield show


def run_reply(path: Path, run: Run, grader: str = OWN) -> Reply:
    """A run's result. The status is 3 while any level is ungraded or any attempt is owed."""
    rows: list[tuple[object, ...]] = []
    for climb in run.climbs:
        result = score(climb, run.rules, grader)
        name = f"{climb.ladder} #{climb.repeat}" if run.repeats > 1 else climb.ladder
        rows.append(
            (name, marks(climb, grader), f"{result.cleared}/{result.levels}", shorten(remark(run, climb, grader), 240))
        )
    least, most = completion(run, grader)
    bound = f" (at most {most:.1%} once nothing is open)" if most > least else ""
    judge = f", judged by {run.graders[grader].judge}" if run.graders[grader].judge else ""
    lines = [table(rows), "", f"{run.agent.name}, Trial {run.rules.trial}{judge}: completion {least:.1%}{bound}."]
    if tests := link_tests(run):
        header = ("Ladder", "Level", "Links", "With memory", "Without", "So")
        rows = [
            (t.ladder, t.level, ", ".join(t.kinds), f"{t.with_memory}/{t.pairs}", f"{t.without}/{t.pairs}", t.finding)
            for t in tests
        ]
        lines += ["", table([header, *rows]), ""]
    lines += [f"Spent in all: {run.spent}."] if run.spent.calls else []
    if restarts := sum(climb.restarts for climb in run.climbs):
        lines.append(f"{count(restarts, 'attempt')} had been cut off, and began again from the snapshot before.")
    lines += next_steps(path, run, grader) or [f"See more with `studio report {shell_word(path)}`."]
    return Reply(as_data(path, run, grader), "\n".join(lines), 3 if is_open(run, grader) else 0)


def criterion_rows(criterion: Criterion, item: Item) -> list[tuple[str, object]]:
    """What a criterion asks, and every verdict on it."""
    grade = item.grade
    return [
        *described(criterion).items(),
        ("Verdict", f"{grade.verdict}, by {grade.by}: {grade.reason}"),
        *(("Quote", f"{quote.file} {quote.place}: {quote.text}") for quote in grade.quotes),
        *(
            ("Person", f"{ruling.verdict}, by {ruling.by} on {ruling.at[:10]}: {ruling.reason}")
            for ruling in item.rulings
        ),
    ]


def my_name() -> str:
    """Who is deciding, unless they say otherwise."""
    from studio.review.session import Session

    return default_name(lambda: Session.here().me)
