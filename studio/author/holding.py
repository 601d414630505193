"""Holding a rubric against the author's own answer: where the two disagree, and settling each judged criterion."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from studio.author.exact.form import is_demanded
from studio.author.exact.propose import ExactOffer, exact_offers, sentence_of
from studio.author.exact.search import SentenceSearch
from studio.author.exhibit import features_named
from studio.author.matching.index import FileIndex
from studio.author.matching.repeats import proper_names
from studio.author.matching.sentence import TALK, Sentence, words_of
from studio.author.picking.adding import put_checks
from studio.author.picking.answer import ReferenceAnswer, current_answer
from studio.author.ticks import answer_digest, tick_on, ticked
from studio.author.trying import StaleCriterion, fresh_expected, stale_criteria
from studio.base.errors import BadInput
from studio.base.language import later, t
from studio.base.progress import Progress, silent
from studio.base.text import shorten, with_commas
from studio.check.ladder import findings_from
from studio.check.rule import FindingPlace, rules_in
from studio.check.rules.criteria import lacking
from studio.evidence.addresses import column_letters
from studio.evidence.formats.workbooks.features import FeatureKind
from studio.evidence.values.mentions import mentions
from studio.ladder.edit import Editor
from studio.ladder.finding import Finding
from studio.ladder.ladder import Ladder, Level, RubricItem
from studio.ladder.model import Check, Criterion
from studio.ladder.policy import Policy, read_policy
from studio.ladder.read import read_ladder
from studio.ladder.workspace import find_workspace

_CODE = re.compile(r"[A-Z]{1,5}[-/]?\d[\dA-Z/-]{2,}")
RULES = rules_in(Path(__file__).with_name("rules.toml"))


@dataclass(frozen=True)
class HeldCriterion:
    """What code can say of a criterion that is still in its author's words."""

    offers: Sequence[ExactOffer]
    disagreements: Sequence[str]

    @property
    def ready(self) -> ExactOffer | None:
        """The check that can stand for it unread: it leaves nothing out, and the answer meets it."""
        best = self.offers[0] if self.offers and not self.disagreements else None
        return best if best and best.fits else None


def hold(answer: ReferenceAnswer, criterion: Criterion) -> HeldCriterion:
    """Hold one criterion against the answer."""

    def work_out() -> HeldCriterion:
        search, offers = SentenceSearch(answer, sentence), exact_offers(answer, criterion)
        failed = [
            t("Your answer does not meet this. {reason}", reason=each.reason) for each in offers[:1] if not each.met
        ]
        borne_out = bool(offers) and offers[0].met and offers[0].whole
        missing = [] if criterion.reword or failed or borne_out else [*_not_found(search)] or [*_not_named(search)]
        others = [] if criterion.reword else [*_misplaced_columns(search), *_lacking_features(search)]
        return HeldCriterion(offers, [*failed, *missing, *others])

    sentence = sentence_of(criterion)
    return answer.once(("held", sentence.text, criterion.reword), work_out)


def is_held(answer: ReferenceAnswer, criterion: Criterion) -> bool:
    """Whether `hold` would answer at once."""
    return answer.knows(("held", sentence_of(criterion).text, criterion.reword))


def prepare(answer: ReferenceAnswer, progress: Progress) -> None:
    """Read the answer's files and the inputs, which is most of the work of the first criterion."""
    for at_start in (False, True):
        for file, document in answer.readable(at_start=at_start):
            progress(file.title, 0, 0)
            FileIndex.of(document).has_words("")


def _not_found(search: SentenceSearch) -> Iterator[str]:
    """The figures and names that a sentence asks for, and that no file has. What it forbids may well be in none."""
    sentence, answer = search.sentence, search.answer
    if sentence.says("denies") or not search.files or not answer.all_read:
        return
    indexes = [*(index for _, index in search.files), *search.inputs()]
    figures = [
        each for each in sentence.figures if each.single and not each.also and not _is_a_rule(sentence, each.text)
    ]
    absent = [each.text for each in figures if not any(index.has_figure(each) for index in indexes)]
    absent = [text for text in absent if not mentions(answer.briefs, text)]
    if not (re.search(r"\bor\b|或", sentence.main) or sentence.hints("equivalent")):
        # Words in lower case, or a whole sentence, describe something. They do not name it.
        names = [name for name in sentence.demanded if len(words_of(name)) < 7 and not name[0].islower()]
        absent += [f"'{name}'" for name in names if not any(index.has_name(name) for index in indexes)]
    if absent:
        yield t(
            "Neither your answer nor the inputs have {values}.",
            values=with_commas(shorten(each, 40) for each in absent[:4]),
        )


def _not_named(search: SentenceSearch) -> Iterator[str]:
    """A code, or a name from the inputs, that the answer is said to give, and does not."""
    sentence = search.sentence
    if (
        sentence.says("denies")
        or sentence.says("condition")
        or sentence.hints("equivalent")
        or not search.answer.all_read
    ):
        return
    said = re.search(r"\b(?:identifies|mentions|cites|credits)\b", sentence.main)
    names = [name for name in proper_names(sentence.text[said.start() :]) if " " in name] if said else []
    names = [name for name in names if name.lower() in sentence.main]
    lacking = [name for name in names if not any(index.has_name(name) for _, index in search.files)]
    if not any(index.has_words(name) for name in lacking for index in search.inputs()):
        lacking = []
    # A code such as 'Q-1043' has one spelling, wherever it comes from.
    codes = (
        [name for name in sentence.demanded if _CODE.fullmatch(name)]
        if sentence.says("says") and not sentence.says("matches")
        else []
    )
    lacking += [code for code in codes if not any(index.says_words(code) for _, index in search.files)]
    if lacking and (len(lacking) == len(names) + len(codes) or not sentence.says("leeway")):
        yield t("Your answer does not name {values}.", values=with_commas(f"'{name}'" for name in lacking[:4]))


def _is_a_rule(sentence: Sentence, figure: str) -> bool:
    """A round number in a sentence about every row is a limit or a factor, and need be in no cell."""
    return bool(sentence.says("every") or sentence.says("condition")) and len(figure.strip("$%0.,")) < 3


def _misplaced_columns(search: SentenceSearch) -> Iterator[str]:
    """A column's letter that the answer does not reach, or that holds something else than the sentence says."""
    if not search.letters or not search.tables:
        return
    view, sentence = search.tables[0], search.sentence
    sheet, headers = view.table.sheet, view.table.headers
    widest = max(each.table.sheet.width for each in search.tables)
    lettered = [column for column, _ in search.letters]
    if beyond := [column for column in lettered if column >= widest]:
        yield t("Your answer has nothing in column {letter}.", letter=column_letters(beyond[0]))
        return
    covered = {column: sentence.fit(header).covered - view.covered for column, header in headers.items()}
    given = [column for column in headers if sentence.fit(headers[column]).share > 0.6 and covered[column] - TALK]
    # The words that headers share do not tell in which order the sentence gives them.
    common = frozenset.intersection(*(covered[column] for column in given)) if len(given) > 1 else frozenset()
    given.sort(key=lambda column: sentence.position(covered[column] - common))
    swapped = "respectively" in sentence.lower and sorted(given) == sorted(lettered) and given != lettered
    elsewhere = len(lettered) == len(given) == 1 and lettered[0] in headers and not covered[lettered[0]]
    # The header has to be said of the letter, as in 'column J gives the variance' or 'the variance |J|'.
    said = search.letters[0][1]
    elsewhere = elsewhere and (sentence.position(covered[given[0]]) > said.start() or f"|{said[1]}|" in sentence.text)
    if swapped or elsewhere:
        letter, header = column_letters(lettered[0]), headers[lettered[0]]
        yield t("In {sheet}, column {letter} is '{header}'.", sheet=sheet.name, letter=letter, header=header)


def _lacking_features(search: SentenceSearch) -> Iterator[str]:
    """A PivotTable, a drop-down list or the like that is asked for with no way round it, and that is not there."""
    sentence = search.sentence
    if sentence.says("condition") or sentence.hints("equivalent") or sentence.says("denies"):
        return
    for kind, found in features_named(search).items():
        # A formula can make a hyperlink too.
        is_made_otherwise = kind is FeatureKind.HYPERLINK and any(
            index.has_formula("HYPERLINK(") for _, index in search.files
        )
        if not found and not is_made_otherwise and is_demanded(sentence, kind.name.lower()):
            yield t("Your answer has no {feature}.", feature=t(kind))


@dataclass(frozen=True)
class HeldLevel:
    """What is known of a level's criteria against its answer."""

    digest: str = ""
    """The answer's, which its ticks must name."""
    met: Mapping[str, Criterion] = field(default_factory=dict)
    """By id, the exact criteria that the answer meets, as they were when it was tried."""
    failed: Sequence[StaleCriterion] = ()
    disagreements: Mapping[str, tuple[Criterion, Sequence[str]]] = field(default_factory=dict)
    """For the judged criteria that nobody has ticked."""


def hold_level(answer: ReferenceAnswer, level: Level, progress: Progress = silent) -> HeldLevel:
    """Hold every criterion against the answer. No command is run and no model is asked."""
    digest, waiting = answer_digest(level), unsettled(level)
    met, failed = stale_criteria(answer, level, progress)
    disagreements = {}
    for done, item in enumerate(waiting):
        progress(item.criterion.id, done, len(waiting))
        if found := hold(answer, item.criterion).disagreements:
            disagreements[item.criterion.id] = (item.criterion, found)
    return HeldLevel(digest, {each.id: each for each in met}, failed, disagreements)


def disagreements_in(ladder: Ladder, policy: Policy, progress: Progress = silent) -> list[Finding]:
    """A warning for each criterion in words, in any level, that nobody has ticked and that its answer seems to fail."""
    hits = []
    for level in (each for each in ladder.levels if each.reference and not each.problems):
        # A ladder whose apps or files cannot be read is for the rules to report.
        with suppress(BadInput, OSError):
            answer = current_answer(ladder, level.number)
            for criterion, _, path in unsettled(level):
                progress(level.name, level.number - 1, len(ladder.levels))
                if found := hold(answer, criterion).disagreements:
                    place = FindingPlace(f"{level.name}/rubric.yaml", (*path, "target"), level.number, criterion.id)
                    hits.append(RULES["disagrees-with-answer"].hit(place, " ".join(found)))
    return findings_from(ladder, hits, policy)


def disagreements_in_folders(folders: Iterable[Path], progress: Progress) -> list[Finding]:
    """`disagreements_in`, for each ladder that can be read, under its own workspace's policy."""
    findings: list[Finding] = []
    for folder in folders:
        with suppress(BadInput):
            findings += disagreements_in(read_ladder(folder), read_policy(find_workspace(folder)), progress)
    return findings


def unsettled(level: Level) -> list[RubricItem]:
    """The criteria in their author's words that have no tick, or one that has lapsed."""
    digest = answer_digest(level)
    worded = (item for item in level.items() if item.criterion.target and not item.criterion.check.typed)
    return [item for item in worded if not ((tick := tick_on(item.criterion, digest)) and tick.holds)]


def make_exact(editor: Editor, number: int, accepted: Iterable[tuple[RubricItem, ExactOffer]]) -> None:
    """Give criteria their checks, as one step. Each keeps its wording and its id."""
    put_checks(editor, number, {item.path: offer.checks for item, offer in accepted})


def ready_ones(
    editor: Editor, answer: ReferenceAnswer, progress: Progress = silent
) -> list[tuple[RubricItem, ExactOffer]]:
    """Every check that is `ready`. A criterion for a person stays one."""
    level, ready = editor.ladder.level(answer.level.number), []
    waiting = [item for item in unsettled(level) if item.criterion.check is Check.JUDGE]
    for done, item in enumerate(waiting):
        progress(item.criterion.id, done, len(waiting))
        if offer := hold(answer, item.criterion).ready:
            ready.append((item, offer))
    return ready


def make_ready_ones_exact(editor: Editor, answer: ReferenceAnswer, progress: Progress = silent) -> int:
    """Accept them all, and say how many there were."""
    accepted = ready_ones(editor, answer, progress)
    make_exact(editor, answer.level.number, accepted)
    return len(accepted)


def tick(editor: Editor, number: int, item: RubricItem, by: str) -> None:
    """Record that a person found the answer meeting a criterion. A lone sentence becomes its own expected answer."""
    level, criterion = editor.ladder.level(number), item.criterion
    named = [name for name in level.spec.deliverables if name in criterion.target]
    offered = {"expected": criterion.target, "evidence": ", ".join(named or level.spec.deliverables or level.reference)}
    fields = {name: offered[name] for name in lacking(criterion) if name in offered}
    fields["ticked"] = ticked(criterion.model_copy(update=fields), by, answer_digest(level)).ticked or ""
    _set(editor, number, item, fields)


def reword(editor: Editor, number: int, item: RubricItem, target: str) -> None:
    """Change a criterion's sentence, and its expected answer too where that only repeated it."""
    repeats = item.criterion.expected == item.criterion.target
    _set(editor, number, item, {"target": target, "reword": None, **({"expected": target} if repeats else {})})


def turned_round(answer: ReferenceAnswer, criterion: Criterion) -> str:
    """A sentence about a bad answer, as one that a good answer meets."""
    return answer.say(later("This is not so of the answer: {fault}"), fault="") + criterion.target


def with_answers_value(answer: ReferenceAnswer, criterion: Criterion, offer: ExactOffer) -> str | None:
    """A sentence that asserts one wrong figure or name, with the answer's own in its place."""
    if offer.mend and not offer.met:
        return criterion.target.replace(*offer.mend)
    figures = Sentence(criterion.target).figures
    if offer.met or len(offer.checks) > 1 or len(figures) != 1 or criterion.target.count(figures[0].text) != 1:
        return None
    now = fresh_expected(answer, offer.checks[0])
    currency = "".join(re.findall("^[$€£¥]", figures[0].text))
    return criterion.target.replace(figures[0].text, currency + now) if isinstance(now, str) else None


def _set(editor: Editor, number: int, item: RubricItem, fields: Mapping[str, str | None]) -> None:
    def change(data: dict[str, Any]) -> None:
        criteria = data["sections"][item.path[1]]["criteria"]
        criteria[item.path[3]] = {
            name: value for name, value in {**criteria[item.path[3]], **fields}.items() if value is not None
        }

    editor.update(f"level-{number}/rubric.yaml", change)
