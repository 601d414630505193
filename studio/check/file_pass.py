"""The one pass over a ladder's files, which serves every rule that has to open them."""

from collections.abc import Iterator
from pathlib import Path

from studio.base.files import list_folder
from studio.check.answers import Answer
from studio.check.contents import SEEN_BY_AGENT, Batch, File, batches, read_contents
from studio.check.doubts import Doubt, unanswered
from studio.check.leak_search import LeakSearch
from studio.check.originals import Originals
from studio.check.rule import Hit
from studio.check.rules import chance, evidence, fairness, files, privacy
from studio.check.scope import Scope
from studio.ladder.ladder import Ladder


def check_files(
    ladder: Ladder, scopes: list[Scope], answers: list[Answer], doubts: list[Doubt], *, cached: bool
) -> Iterator[Hit]:
    """What the files show, and the doubts that none of them answers. Only a few files are in memory at a time."""
    listing = list_folder(ladder.path.resolve())
    yield from files.check_names(listing, scopes)
    originals = Originals(scopes)
    leaks = LeakSearch(scopes, answers, originals)
    sheets: dict[Path, tuple[str, ...]] = {}
    signed: list[File] = []
    unsearched: list[File] = []
    for batch in batches(_read(listing.files, cached)):
        yield from privacy.check_batch(batch)
        first = batch.files[0]
        for file in batch.files:
            content = file.content
            if content.sheets:
                path = ladder.path / file.file
                sheets[path] = sheets.get(path, ()) + content.sheets
            if content.metadata and privacy.names_someone(file, ladder.meta.authors):
                signed.append(file._replace(content=content._replace(text="", hidden=())))
            if content.fault == "unsearched" and file.part == "inputs":
                unsearched.append(file)
        if first.level and first.part in ("inputs", "reference"):
            yield from _damaged(batch, scopes[first.level - 1])
        if first.part in SEEN_BY_AGENT:
            leaks.read_inputs(batch)
            doubts = unanswered(doubts, batch)
        else:
            originals.learn(batch)
            yield from _unsteady(batch)
            if first.level and first.part == "reference":
                scope = scopes[first.level - 1]
                doubts = [*doubts, *(each for file in batch.files for each in fairness.header_doubts(scope, file))]
    yield from leaks.hits()
    yield from privacy.named_in(signed)
    yield from files.not_searched(unsearched)
    yield from (doubt.hit for doubt in doubts)
    for scope in scopes if sheets else ():
        yield from evidence.check_sheets(scope, sheets)


def _read(tree: dict[str, Path], cached: bool) -> Iterator[File]:
    """Every file, with those that the agent sees last, since they are compared with the others."""
    placed = []
    levels: dict[str, int | None] = {}
    for file, path in tree.items():
        top, _, inner = file.partition("/")
        level = levels[top] if top in levels else levels.setdefault(top, files.level_of(top))
        part, _, name = inner.partition("/") if level else ("apps" if top == "apps" else "", "", inner or top)
        placed.append((file, path, level, part if name else "", name or part))
    for file, path, level, part, name in sorted(placed, key=lambda each: (each[3] in SEEN_BY_AGENT, each[2] or 0)):
        if level or part == "apps" or not file.startswith("."):
            for content in read_contents(path, name, cached=cached):
                yield File(file, path, level, part, name, content)


def _damaged(batch: Batch, scope: Scope) -> Iterator[Hit]:
    return filter(None, (files.check_file(file, scope) for file in batch.files if file.content.fault))


def _unsteady(batch: Batch) -> Iterator[Hit]:
    for file in batch.files:
        if file.part == "reference":
            for call, cell in file.content.functions:
                yield from chance.in_formula(call, file.at(), cell)
        elif not file.part and file.name in ("solve.py", "solve.sh"):
            yield from chance.in_script(file.content.text, file.at())
