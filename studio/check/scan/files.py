"""The one pass over a ladder's files, which serves every rule that has to open them."""

import os
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial

from studio.base.files import Listing, list_folder
from studio.base.pool import Pool
from studio.base.progress import Progress
from studio.check.answers import ExpectedValue
from studio.check.batch import FileBatch, ScannedFile, batches
from studio.check.contents import Content, read_contents
from studio.check.doubts import DoubtedHit, unanswered
from studio.check.rule import RuleHit
from studio.check.rules import chance, evidence, files, privacy, unstated
from studio.check.rules.columns import AskedColumns
from studio.check.scan.leaks import LeakSearch
from studio.check.scan.originals import Originals
from studio.check.scope import LevelScope
from studio.ladder.ladder import Ladder
from studio.ladder.read import level_of

_READ_AHEAD = 2
_SEEN_BY_AGENT = ("inputs", "apps")


def check_files(
    ladder: Ladder,
    scopes: list[LevelScope],
    answers: list[ExpectedValue],
    doubts: list[DoubtedHit],
    *,
    cached: bool,
    progress: Progress,
) -> Iterator[RuleHit]:
    """What the files show, and the doubts that none of them answers. Only a few files are in memory at a time."""
    listing = list_folder(ladder.path.resolve())
    copies = list(files.conflict_copies(ladder, listing))
    yield from copies
    reported = {hit.place.file for hit in copies}
    yield from (hit for hit in files.check_names(listing, scopes) if hit.place.file not in reported)
    originals = Originals(scopes, cached)
    leaks = LeakSearch(scopes, answers, originals)
    asked = [AskedColumns(scope) for scope in scopes]
    sheets: dict[str, tuple[str, ...]] = {}
    signed: list[ScannedFile] = []
    unsearched: list[ScannedFile] = []
    for batch in batches(_read(listing, cached, progress), cached=cached):
        yield from privacy.check_batch(batch)
        for file in batch.files:
            content = file.content
            if content.sheets:
                sheets[file.file] = sheets.get(file.file, ()) + content.sheets
            if content.filtered:
                yield from files.filters_left_on(file, scopes)
            if content.metadata and privacy.names_someone(file, ladder.meta.authors):
                signed.append(file._replace(content=Content(member=content.member)))
            if content.fault and (unopened := files.check_file(file, scopes)):
                yield unopened
            elif content.gaps:
                unsearched.append(
                    file._replace(content=Content(member=content.member, gaps=content.gaps, why=content.why))
                )
        if batch.part in _SEEN_BY_AGENT:
            leaks.read_inputs(batch)
            # Every answer has been read by now.
            doubts, asked = [*doubts, *(doubt for each in asked for doubt in each.doubts())], []
            doubts = unanswered(doubts, batch)
        else:
            originals.learn(batch)
            yield from _unsteady(batch)
            if batch.level and batch.part == "reference":
                doubts = [*doubts, *unstated.header_doubts(scopes[batch.level - 1], batch.files)]
                asked[batch.level - 1].read_answer(batch)
    yield from leaks.hits()
    yield from privacy.named_in(signed)
    yield from files.not_searched(unsearched)
    yield from (doubt.hit for doubt in doubts)
    yield from (doubt.hit for each in asked for doubt in each.doubts())
    workbooks = {ladder.path / listing.names[file]: names for file, names in sheets.items()}
    if workbooks:
        for scope in scopes:
            yield from evidence.check_sheets(scope, workbooks)


def _read(listing: Listing, cached: bool, progress: Progress) -> Iterator[ScannedFile]:
    """Every file, with those that the agent sees last, since they are compared with the others."""
    folders: dict[tuple[str, str], list[tuple[str, str]]] = {}
    for file in listing.names:
        top, _, inner = file.partition("/")
        part, _, name = inner.partition("/")
        folders.setdefault((top, part if name else ""), []).append((file, name or part))
    placed = [_placed(top, part, names) for (top, part), names in folders.items()]
    placed.sort(key=lambda each: (each[1] in _SEEN_BY_AGENT, each[0] or 0))
    root = os.path.join(listing.folder, "")
    queue = [
        (file, root + listing.names[file], level, part, name) for level, part, names in placed for file, name in names
    ]
    pdfs = deque((file, path, name) for file, path, _, _, name in queue if name.lower().endswith(".pdf"))
    # PDFs are read by other processes, which can work on the next ones meanwhile.
    with Pool(_READ_AHEAD if len(pdfs) > _READ_AHEAD else 0) as pool:
        begun: dict[str, Callable[[], list[Content]]] = {}
        for done, (file, path, level, part, name) in enumerate(queue):
            progress(file, done, len(queue))
            while pdfs and len(begun) < 4 * _READ_AHEAD:
                pdf, its_path, its_name = pdfs.popleft()
                begun[pdf] = pool.start(partial(read_contents, its_path, its_name, cached=cached))
            contents = begun.pop(file)() if file in begun else read_contents(path, name, cached=cached)
            yield from (ScannedFile(file, path, level, part, name, content) for content in contents)


def _placed(top: str, part: str, names: list[tuple[str, str]]) -> tuple[int | None, str, list[tuple[str, str]]]:
    """The level and the part that the files of a folder belong to, and their names there."""
    if level := level_of(top):
        return level, part, names
    return None, "apps" if top == "apps" else "", [(file, file.partition("/")[2] or file) for file, _ in names]


def _unsteady(batch: FileBatch) -> Iterator[RuleHit]:
    for file in batch.files:
        if file.part == "reference":
            for call, cell in file.content.functions:
                yield from chance.in_formula(call, file.at(), cell)
        elif not file.part and file.name in ("solve.py", "solve.sh"):
            yield from chance.in_script(file.content.text, file.at())
