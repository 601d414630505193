"""The solve scripts pass, by climbing and from the middle, give the same answer each time, and do the work."""

from collections.abc import Sequence
from datetime import UTC, datetime

from studio.check.rule import Place, some
from studio.evidence.folder import APP, Folder
from studio.evidence.render import plain_text
from studio.grade.verdict import CriterionGrade
from studio.prove import rules
from studio.prove.bench import Bench, Watch, document_in
from studio.prove.parts import is_code
from studio.prove.stage import SCRIPT_SECONDS, Run, Script, Stage
from studio.run.local import SOCKETS_REACH_THE_SANDBOX


def prove_scripts(stage: Stage, benches: Sequence[Bench]) -> dict[int, Run]:
    """Run each script twice. Gives, by level, the run from the middle of each script that can be relied on."""
    scripted = [bench for bench in benches if bench.level.solve_script]
    if not stage.sandbox:
        for bench in scripted:
            what = "The solve script passes, and uses the earlier work that the links name"
            bench.cannot_prove(what, "Scripts run only in a sandbox. `studio doctor` says how to get one.", "sandbox")
        return {}
    for bench in [] if SOCKETS_REACH_THE_SANDBOX else list(filter(_uses_apps, scripted)):
        bench.cannot_prove("The solve script passes", "Scripts can reach a ladder's apps only on Linux.", "sandbox")
        scripted.remove(bench)
    firsts = zip(scripted, stage.each(_from_the_middle, scripted), strict=True)
    runs = {bench.level.number: run for bench, run in firsts if run}
    # A script that fails would spoil the climb for those above it.
    agents = {number: Script(env=_another_day()) for number, run in runs.items() if not fails(benches[number - 1], run)}
    climbed = stage.climb(1, max(agents), agents).runs if agents else {}

    def reliable(number: int) -> bool:
        bench, run = benches[number - 1], runs[number]
        if number not in agents:
            _explain_failure(bench, run, agents)
            return False
        if sound := _steady(bench, run, climbed.get(number)) and _judged(bench, run):
            _prove_work(bench, run)
        return sound

    return {number: runs[number] for number, sound in zip(runs, stage.each(reliable, list(runs)), strict=True) if sound}


def fails(bench: Bench, run: Run) -> bool:
    """Whether a script's answer certainly does not pass."""
    return bool(bench.unmet_in(run) or (run.stopped and run.undecided))


def rerun(bench: Bench, script: Script) -> Run | None:
    """One run of a level's script on the reference's state, unless the sandbox failed."""
    number = bench.level.number
    return bench.stage.climb(number, number, {number: script}).runs.get(number)


def patience(run: Run) -> float:
    """How long to wait for a script that was given damaged files, and so may never end."""
    return min(10 + 10 * run.seconds, SCRIPT_SECONDS)


def differences(bench: Bench, one: Folder, other: Folder) -> list[str]:
    """The deliverables and apps whose content differs between two answers. Dates of saving are not content."""
    names = {name for each in bench.level.spec.deliverables for folder in (one, other) for name in folder.fitting(each)}
    return [name for name in [*sorted(names), *(APP + app for app in one.apps)] if not _same(name, one, other)]


def _same(name: str, one: Folder, other: Folder) -> bool:
    if one.path(name) == other.path(name):
        return True
    first, second = document_in(one, name), document_in(other, name)
    if first and second:
        return sorted(plain_text(first).splitlines()) == sorted(plain_text(second).splitlines())
    return bool(one.path(name) and other.path(name))


def _place(bench: Bench) -> Place:
    return bench.scope.file(bench.level.solve_script.name if bench.level.solve_script else "")


def _another_day() -> dict[str, str]:
    """A time zone in which today is not the sandbox's usual date."""
    return {"TZ": "<-12>12" if datetime.now(UTC).hour < 11 else "<+14>-14"}


def _from_the_middle(bench: Bench) -> Run | None:
    number = bench.level.number
    climbed = bench.stage.climb(number, number, {number: Script()})
    run = climbed.runs.get(number)
    if run is None:
        bench.cannot_prove("The solve script passes", climbed.halted, "sandbox")
    elif run.stopped == "time" and (bench.level.spec.minutes or SCRIPT_SECONDS) * 60 > SCRIPT_SECONDS:
        why = (
            f"It was stopped after {SCRIPT_SECONDS:.0f} seconds. `studio run --agent solve` gives it the level's time."
        )
        bench.cannot_prove("The solve script passes", why, "budget")
        return None
    return run


def why_failed(bench: Bench, run: Run) -> str:
    """The reason for which a script failed: its own last words, or else the first criterion that it did not meet."""
    unmet = bench.unmet_in(run)
    return run.last_words if run.stopped or not unmet else next(iter(unmet.values())).reason


def _explain_failure(bench: Bench, run: Run, agents: dict[int, Script]) -> None:
    """A script that fails from the middle may yet pass by chance, or after the scripts below."""
    number, why = bench.level.number, why_failed(bench, run)
    again = rerun(bench, Script())
    if again and (not fails(bench, again) or differences(bench, run.answer, again.answer)):
        _unsteady(bench, why, sure=True)
        return
    below = {each: Script() for each in agents if each < number}
    climbed = bench.stage.climb(1, number, {**below, number: Script()}).runs.get(number) if below else None
    if climbed and not fails(bench, climbed):
        extra = [name for name in climbed.start.tree if name not in run.start.tree]
        left = f" Only the scripts below leave {some(extra)}." if extra else ""
        bench.hits.append(
            rules.MIDDLE_DIFFERS.hit(
                _place(bench),
                f"The script passes after the scripts below, but not on their references.{left} {why}",
                f"脚本在前面各级脚本之后运行能通过，在它们的参考答案之上却不能。{some(extra)} {why}",
            )
        )
    elif run.stopped:
        bench.hits.append(
            rules.SOLVE_FAILS.hit(_place(bench), f"The script did not finish: {why}", f"脚本没有正常结束：{why}")
        )
    else:
        _report_unmet(bench, bench.unmet_in(run))


def _report_unmet(bench: Bench, unmet: dict[Watch, CriterionGrade]) -> None:
    for watch, grade in unmet.items():
        en, zh = f"The script's answer does not meet this. {grade.reason}", f"脚本的答案不满足这一项。{grade.reason}"
        bench.hits.append(rules.SOLVE_FAILS.hit(_place(bench)._replace(criterion=watch.criterion.id), en, zh))


def _unsteady(bench: Bench, detail: str, *, sure: bool, dated: bool = False) -> None:
    en = (
        "The script's answer depends on today's date or the time zone."
        if dated
        else "Two runs of the script gave different answers."
    )
    zh = "脚本的答案取决于当天的日期或时区。" if dated else "脚本两次运行给出了不同的答案。"
    bench.hits.append(rules.UNSTEADY_SOLVE.hit(_place(bench), f"{en} {detail}", f"{zh}{detail}", sure=sure))


def _steady(bench: Bench, first: Run, second: Run | None) -> bool:
    """Compare the run from the middle with the climb's, which was also made on another date."""
    if second is None:
        bench.cannot_prove("The solve script passes twice running", "The sandbox failed on the way.", "sandbox")
        return True
    broke, differing = fails(bench, second), differences(bench, first.answer, second.answer)
    if not broke and not differing:
        if not first.undecided:
            bench.shown.append("The solve script passes twice running, with the same answer.")
        return True
    for dated in (False, True):
        third = rerun(bench, Script(env=_another_day() if dated else {}))
        if third and (fails(bench, third) or (differing := differences(bench, first.answer, third.answer))):
            failing = third if fails(bench, third) else second if broke else None
            detail = why_failed(bench, failing) if failing else f"({some(differing)})"
            _unsteady(bench, detail, sure=bool(failing) and not dated, dated=dated)
            return not failing
    if broke:
        why = why_failed(bench, second)
        bench.hits.append(
            rules.MIDDLE_DIFFERS.hit(
                _place(bench),
                f"The script passes on the references below, but not after their scripts. {why}",
                f"脚本在前面各级的参考答案之上能通过，在它们的脚本之后运行却不能。{why}",
            )
        )
    return True


def _judged(bench: Bench, run: Run) -> bool:
    """The runner graded by code alone. Where there is a judge, it sees the script's answer too."""
    if not run.undecided:
        return True
    result = bench.examine(run.answer)
    _report_unmet(bench, result.failed)
    if result.passes:
        bench.shown.append("The solve script passes.")
    elif not result.failed:
        bench.left_open("The solve script passes", result.undecided)
    return not result.failed


def _uses_apps(bench: Bench) -> bool:
    script = bench.level.solve_script
    return bool(bench.changed_apps or (script and any(app.encode() in script.read_bytes() for app in bench.start.apps)))


def _prove_work(bench: Bench, run: Run) -> None:
    """A script that needs nothing from the folder knows the answer, unless that is in an app or is a program."""
    start, answers = bench.start.tree, (document_in(bench.reference, name) for name in bench.deliverables)
    if not start or _uses_apps(bench) or all(answer and is_code(answer) for answer in answers):
        return
    bare = rerun(bench, Script(without=list(start), originals=start, seconds=patience(run)))
    if bare and not bare.stopped and not fails(bench, bare) and not differences(bench, run.answer, bare.answer):
        bench.hits.append(
            rules.HARD_CODED_SOLVE.hit(
                _place(bench),
                "The script gives the same answer with every input taken away.",
                "把所有输入文件拿走之后，脚本仍给出同样的答案。",
            )
        )
