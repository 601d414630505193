"""Whether each criterion can fail. One that no damage has failed yet gets damage made for it."""

from collections.abc import Iterator
from dataclasses import replace

from studio.evidence.document import BLANK, Cell, Document, Spot, cell_of
from studio.evidence.folder import APP, Folder
from studio.evidence.tables import tables_with
from studio.grade.verdict import Verdict, Waits
from studio.ladder.model import Check, Condition, Locator, listed
from studio.prove import rules
from studio.prove.alter import with_rows_added, with_words
from studio.prove.bench import Bench, Watch, document_in
from studio.prove.proof import CriterionProof, CriterionState


def prove_teeth(bench: Bench) -> list[CriterionProof]:
    """Each criterion's state, once all other damage has been tried."""
    return [_state(bench, watch) for watch in bench.watches]


def _state(bench: Bench, watch: Watch) -> CriterionProof:
    id, grade = watch.criterion.id, watch.grade
    if not watch.sound:
        broken = grade.verdict is Verdict.UNMET or grade.waits is Waits.AUTHOR
        state = CriterionState.FAILS_REFERENCE if broken else CriterionState.UNPROVED
        return CriterionProof(id=id, state=state, detail=grade.reason)
    for damage, folder in _made_for(bench, watch) if not watch.caught else ():
        bench.examine(folder, damage=damage, costly=not watch.quick)
        if watch.caught:
            break
    if watch.caught:
        return CriterionProof(id=id, state=CriterionState.PROVED, caught=watch.caught, detail=watch.example)
    if not watch.quick and (bench.refused or not watch.asked):
        why = "No wrong answer that it was shown failed it, and not all could be shown."
        bench.cannot_prove("This criterion can fail", why, "budget" if bench.refused else "format", [watch])
        return CriterionProof(id=id, state=CriterionState.UNPROVED, detail=why)
    if watch.quick and not watch.files:
        en, zh = (
            "It reads nothing that the agent hands in, so it is always met.",
            "它读取的不是智能体提交的内容，所以总是满足。",
        )
    else:
        en, zh = "It was met by every damaged answer that was tried.", "试过的每一份被破坏的答案都满足它。"
    bench.hits.append(rules.NEVER_FAILS.hit(watch.entry.at(), en, zh))
    return CriterionProof(id=id, state=CriterionState.NEVER_FAILS, detail=en)


def _made_for(bench: Bench, watch: Watch) -> Iterator[tuple[str, Folder]]:
    """Damage that only adds something, which taking the reference apart never does."""
    reference, check, locator = bench.reference, watch.criterion.check, watch.entry.locator
    if locator is None or (locator.at != "end" and check is not Check.UNCHANGED):
        return
    for name in sorted(watch.files or ()):
        document = document_in(reference, name)
        if not reference.fitting(name) and not name.startswith(APP):
            made = name.replace("*", "x").replace("?", "x")
            yield (
                f"{made} left in the folder",
                bench.with_files({made: bench.start.tree.get(made) or bench.stage.written(b"x")}),
            )
        elif check is Check.EXISTS or document is None:
            yield f"{name}: dropped", reference.replacing(name, None)
        if document and (before := document_in(bench.start, name)):
            yield f"{name}: left as it was", reference.replacing(name, before)
        for damage, damaged in _additions(watch, locator, document) if document else ():
            yield f"{name}: {damage}", reference.replacing(name, damaged)


def _additions(watch: Watch, locator: Locator, document: Document) -> Iterator[tuple[str, Document]]:
    spot = next((spot for spot in watch.spots if spot.file == document.name), Spot(document.name))
    if watch.criterion.check is Check.LACKS and watch.entry.expected:
        yield f"'{watch.entry.expected[0]}' put in", with_words(document, spot, watch.entry.expected[0])
    if watch.criterion.check is Check.FORMULA:
        typed_in = (
            replace(sheet, rows=tuple(tuple(cell._replace(formula="") for cell in row) for row in sheet.rows))
            for sheet in document.sheets
        )
        yield "results typed in for formulas", replace(document, sheets=tuple(typed_in))
    demands = {header: _meeting(demand) for header, demand in {**(locator.where or {}), **(locator.row or {})}.items()}
    for sheet in document.sheets:
        for table in tables_with(sheet, [[header] for header in demands]):
            model = [sheet.cell(table.rows[0], c) if table.rows else BLANK for c in range(sheet.width)]
            row = {c: cell_of(1) if cell.blank else cell for c, cell in enumerate(model)} | {
                table.column([header]) or 0: cell for header, cell in demands.items()
            }
            added = tuple(row.get(c, BLANK) for c in range(sheet.width))
            yield (
                "a row added",
                document.with_sheet(with_rows_added(sheet, max(table.rows, default=table.header_row) + 1, [added])),
            )


def _meeting(demand: str | list[str] | Condition) -> Cell:
    """A value that a locator's demand on a column would select."""
    if not isinstance(demand, Condition):
        return Cell(next(iter(listed(demand)), ""))
    return BLANK if demand.blank else Cell(demand.contains or demand.min or demand.max or "something else")
