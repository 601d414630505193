"""A release's data card, in Markdown."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from studio.base.text import count, printable
from studio.review.state.case import Round
from studio.review.store.records import Effect, ReleaseChange, Released, Result, Suite

_SCORES = {Effect.STAND: "stand", Effect.REGRADE: "need regrading", Effect.RERUN: "need rerunning"}
_MARKUP = re.compile(r"[\\`*_\[\]<>|#!&~]")


def data_card(
    name: str, canary: str, notes: str, ladders: Sequence[tuple[Released, Round]], changes: Sequence[ReleaseChange]
) -> str:
    """What a release holds, how it was checked and what changed. It shows no answer."""
    sent = [round.submission for _, round in ladders]
    gates = [round.gate for _, round in ladders if round.gate]
    reuses = sum((Counter(each.reuses) for each in sent), Counter[str]())
    lines = [
        f"# Release {_text(name)}",
        canary,
        *([_text(notes)] if notes.strip() else []),
        "## Contents",
        f"{count(len(ladders), 'ladder')}, run in this order. A digest names a ladder's exact files.",
        _table(
            ("Ladder", "Title", "Suite", "Authors", "Reviewers", "Digest"),
            (
                (
                    each.id,
                    round.submission.title,
                    each.suite,
                    ", ".join(sorted(round.authors)),
                    ", ".join(round.reviewers),
                    each.digest,
                )
                for each, round in ladders
            ),
        ),
        _table(
            ("By", "Count"),
            [
                ("Suite", _tally(Counter(each.suite.value for each, _ in ladders))),
                ("Domain", _tally(Counter(each.domain for each in sent))),
                ("Role", _tally(Counter(each.role for each in sent))),
                ("Language", _tally(Counter(each.language for each in sent))),
                ("Links between levels", _tally(reuses)),
            ],
        ),
        "## How it was checked",
        "Each ladder passed the rules and was approved by two reviewers, drawn by lot, who did not write it.",
        f"Proofs: {_tally(Counter(gate.proof.value for gate in gates))}. 'Partial' means that some could not be run.",
        f"Audits by a model: {_tally(Counter(gate.audit.value for gate in gates))}.",
        *(
            f"- {gate.ladder} was not audited. {gate.by} waived it: {_text(gate.waiver)}"
            for gate in gates
            if gate.audit is Result.WAIVED
        ),
        f"Check all of this from a clone of the team repository with `studio verify {name}`.",
    ]
    if changes:
        rows = ((change.ladder or "all", change.what, _SCORES[change.scores]) for change in changes)
        lines += ["## Changes since the last release", _table(("Ladder", "Change", "Old scores"), rows)]
    return "\n\n".join(lines) + "\n"


def public_card(name: str, canary: str, ladders: Sequence[tuple[Released, Round]]) -> str:
    """The card of the public bundle. It names no held-out ladder, and has no word that was written for the team."""
    shown = [(each, round.submission) for each, round in ladders if each.suite is not Suite.HELD_OUT]
    rows = ((each.id, each.suite, sent.domain, sent.language, each.digest) for each, sent in shown)
    lines = [
        f"# Release {_text(name)}: public bundle",
        canary,
        "Each level's folder holds what an agent is told (prompt.md) and given (inputs/). Show an agent a level only "
        "once it has reached it. Checklists and reference answers are not here.",
        _table(("Ladder", "Suite", "Domain", "Language", "Digest of the full ladder"), rows),
        f"Held out and not included: {count(len(ladders) - len(shown), 'ladder')}.",
    ]
    return "\n\n".join(lines) + "\n"


def _text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(printable(text).split()))


def _tally(counts: Counter[str]) -> str:
    return ", ".join(f"{name} {number}" for name, number in sorted(counts.items())) or "none"


def _table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [head, ["---"] * len(head), *([_text(cell) for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
