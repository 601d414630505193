"""The reference passes: graded as it stands, by climbing and from the middle, with formulas that are up to date."""

import re
from collections.abc import Sequence
from itertools import groupby

from studio.evidence.errors import EvidenceError
from studio.grade.verdict import Verdict, Waits
from studio.prove import rules
from studio.prove.bench import Bench, needs_of
from studio.prove.stage import Stage

_PLAIN_FUNCTIONS = frozenset({"SUM", "ROUND", "MIN", "MAX", "AVERAGE", "ABS"})
_WHY = {
    "judge": "No judge is set. Name a model with --judge.",
    "sandbox": "Their commands need a sandbox. `studio doctor` says how to get one.",
}


def prove_reference(bench: Bench) -> None:
    """The reference meets every criterion that can be decided here."""
    scope, known = bench.scope, len(bench.hits)
    for at, name in enumerate(bench.level.spec.deliverables):
        if not bench.reference.fitting(name):
            bench.hits.append(
                rules.REFERENCE_FAILS.hit(
                    scope.spec("deliverables", at), f"Your answer has no {name}.", f"参考答案里没有 {name}。"
                )
            )
    waiting = []
    for watch in (watch for watch in bench.watches if not watch.sound):
        grade = watch.grade
        if grade.verdict is Verdict.UNMET or grade.waits is Waits.AUTHOR:
            bench.hits.append(
                rules.REFERENCE_FAILS.hit(
                    watch.entry.at(),
                    f"Your own answer does not meet this. {grade.reason}",
                    f"你自己的答案不满足这一项。{grade.reason}",
                    sure=not watch.criterion.advisory,
                )
            )
        else:
            waiting.append(watch)
    for needs, group in groupby(sorted(waiting, key=lambda w: needs_of(w.grade)), lambda w: needs_of(w.grade)):
        watches = list(group)
        why = watches[0].grade.reason if needs == "judge" and bench.stage.judge else _WHY.get(needs)
        what = "The reference meets the criteria that code did not decide, and wrong answers do not"
        bench.cannot_prove(what, why or watches[0].grade.reason, needs, watches)
    if len(bench.hits) == known and not any(not watch.criterion.advisory for watch in waiting):
        bench.shown.append("The reference passes.")


def prove_climb(stage: Stage, benches: Sequence[Bench]) -> None:
    """Through the runner, the reference gets the same verdicts by climbing as by starting at each level."""
    whole = stage.climb(1, len(benches))
    for bench in benches:
        number = bench.level.number
        middle = stage.climb(number, number) if number > 1 else whole
        climbed, started = whole.runs.get(number), middle.runs.get(number)
        if climbed is None or started is None:
            bench.cannot_prove("The reference passes through the runner", whole.halted or middle.halted, "repair")
            continue
        failures = {"by climbing": bench.unmet_in(climbed), "from the middle": bench.unmet_in(started)}
        rule = rules.REFERENCE_FAILS if all(failures.values()) else rules.MIDDLE_DIFFERS
        for how, unmet in failures.items():
            for watch, grade in unmet.items():
                en, zh = (
                    f"Run {how}, the reference fails. {grade.reason}",
                    f"实际运行时参考答案没有通过。{grade.reason}",
                )
                bench.hits.append(rule.hit(watch.entry.at(), en, zh))
        if not any(failures.values()) and number > 1:
            bench.shown.append("The reference gets the same verdicts by climbing as from the middle.")


def prove_formulas(bench: Bench) -> None:
    """A reference workbook shows what its formulas give."""
    for name, path in bench.level.reference.items():
        if not name.lower().endswith((".xlsx", ".xlsm")):
            continue
        from studio.evidence.formulas import stale_results

        try:
            stale = stale_results(path, name)
        except EvidenceError as error:
            bench.cannot_prove(f"The stored results in {name} are up to date", error.message, "format")
            continue
        if stale:
            spot, formula, stored, fresh = stale[0]
            more = f" In all, {len(stale):,} cells are out of date." if len(stale) > 1 else ""
            bench.hits.append(
                rules.STALE_FORMULA.hit(
                    bench.place(name),
                    f"{spot} shows {stored}, but its formula {formula} gives {fresh}.{more}",
                    f"{spot} 显示 {stored}，但公式 {formula} 算出的是 {fresh}（共 {len(stale)} 处）。",
                    sure=all(
                        set(re.findall(r"([\w.]+)\(", each.formula.upper())) <= _PLAIN_FUNCTIONS for each in stale
                    ),
                )
            )
