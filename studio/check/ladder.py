"""Running the rules on a ladder, or on one level of it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from studio.base.errors import describe_os_error
from studio.base.progress import Progress, silent
from studio.base.settings import interface_language
from studio.check.answers import Answer, answers_of
from studio.check.copies import Twin
from studio.check.doubts import Doubt
from studio.check.registry import LEVEL_CHECKS, LEVEL_DOUBTS, OPENING_RULES, READER_RULES, RULES
from studio.check.rule import Hit, Place, Words
from studio.check.rules import apps, aside, briefs, leaks, level, links, reader, setting, wording
from studio.check.scan.files import check_files
from studio.check.scope import Scope
from studio.check.settle import settle
from studio.ladder.finding import Finding, Severity
from studio.ladder.ladder import Ladder
from studio.ladder.policy import Policy

_ORDER = {severity: rank for rank, severity in enumerate(Severity)}


def check_ladder(
    ladder: Ladder,
    policy: Policy,
    *,
    twin: Twin | None = None,
    language: str | None = None,
    cached: bool = True,
    progress: Progress = silent,
) -> list[Finding]:
    """Everything that the reader and the rules find in a ladder, with policy and set-asides applied.

    `twin` is what `copies.find_twins` found among its neighbours. `cached` keeps what large files hold between runs.
    """
    language = language or interface_language()
    hits = [
        *setting.check(ladder, policy),
        *wording.check_setting(ladder),
        *([setting.near_copy(twin)] if twin else []),
    ]
    scopes = [Scope(ladder, each) for each in ladder.levels]
    answers = [answer for scope in scopes for answer in answers_of(scope)]
    try:
        for scope in scopes:
            progress(scope.level.name, scope.level.number - 1, len(scopes))
            hits += _quick_hits(scope, answers)
        hits += check_files(ladder, scopes, answers, _doubts(scopes, scopes), cached=cached, progress=progress)
        hits += apps.check(ladder, scopes)
    except OSError as error:
        hits.append(_unlisted(error))
    findings = findings_from(ladder, hits, policy, problems=ladder.problems, language=language)
    return findings + findings_from(ladder, aside.check(ladder, policy, findings, RULES), policy, language=language)


def check_level(
    ladder: Ladder, number: int, policy: Policy, *, earlier: Sequence[Finding] = (), language: str | None = None
) -> list[Finding]:
    """One level's findings, quickly enough for every keystroke, since no input or reference is opened.

    What only those files can show is carried over from `earlier`, the last result of `check_ladder`.
    """
    language = language or interface_language()
    scopes = [Scope(ladder, each) for each in ladder.levels]
    scope = scopes[ladder.level(number).number - 1]
    try:
        hits = list(_quick_hits(scope, [answer for each in scopes for answer in answers_of(each)]))
        doubted = [doubt.hit for doubt in _doubts([scope], scopes[:number]) if doubt.level == number]
    except OSError as error:
        hits, doubted = [_unlisted(error)], []
    # A doubt stays as long as the text gives cause for it and the inputs, when last read, did not answer it.
    upheld = {(finding.rule, finding.message) for finding in earlier if finding.level == number}
    hits += [hit for hit in doubted if (hit.rule.name, hit.message.spoken(language)) in upheld]
    findings = findings_from(ladder, hits, policy, problems=scope.level.problems, language=language)
    return _in_order([*findings, *(each for each in earlier if each.level == number and _needs_files(each))])


def findings_from(
    ladder: Ladder,
    hits: Iterable[Hit],
    policy: Policy,
    *,
    problems: Iterable[Finding] = (),
    language: str | None = None,
) -> list[Finding]:
    """What rules found, and the reader's problems, as findings: in the user's language, settled and in order."""
    language = language or interface_language()
    findings = [_introduced(problem, language) for problem in problems]
    for rule, place, message, hint, severity in hits:
        line = place.line or (ladder.line(place.file or "", place.field))
        said = message.spoken(language), hint.spoken(language)
        findings.append(
            Finding(rule.name, severity, ladder.id, *said, place.level, place.criterion, place.file, line, place.field)
        )
    return _in_order(settle(dict.fromkeys(findings), ladder, policy))


def _quick_hits(scope: Scope, answers: list[Answer]) -> Iterator[Hit]:
    if blank := level.blank(scope):
        yield blank
    if blank or any(problem.file == scope.level.name for problem in scope.level.problems):
        return
    hits = [*(hit for check in LEVEL_CHECKS for hit in check(scope)), *leaks.check(scope, answers)]
    yield from (hit for hit in hits if not scope.unread(hit.place))


def _doubts(scopes: list[Scope], climbed: list[Scope]) -> list[Doubt]:
    """With no brief yet everything is untold, and the missing brief is the one thing to say."""
    briefed = [scope for scope in scopes if scope.level.brief.strip()]
    doubts = [doubt for scope in briefed for doubts_of in LEVEL_DOUBTS for doubt in doubts_of(scope)]
    return [*doubts, *briefs.changed_limits(climbed)]


def _needs_files(finding: Finding) -> bool:
    """Whether only `check_ladder` could have found it."""
    if finding.rule in OPENING_RULES:
        return True
    edited = finding.file is not None and finding.file.partition("/")[2] in ("brief.md", "level.yaml", "rubric.yaml")
    return not edited and finding.rule not in (*READER_RULES, links.OVERWRITES_WORK.name)


def _unlisted(error: OSError) -> Hit:
    cause = describe_os_error(error)
    hint = Words("Check its permissions.", "请检查它的权限。")
    return reader.UNREADABLE_FILE.hit(Place(None), f"The check stopped at {cause}", f"检查中断：{cause}", hint)


def _introduced(problem: Finding, language: str) -> Finding:
    """The reader speaks English. For a Chinese author its detail follows a Chinese summary."""
    if language != "zh" or problem.rule not in READER_RULES:
        return problem
    rule = READER_RULES[problem.rule]
    return replace(problem, message=f"{rule.summary.zh}（{problem.message}）", hint=f"{rule.hint.zh}（{problem.hint}）")


def _in_order(findings: list[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda f: (f.level or 0, _ORDER[f.severity], f.file or "", f.line or 0, f.rule))
