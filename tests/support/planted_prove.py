"""The forms in which the kinds of defect that `prove` finds are planted."""

import base64
import shutil
from datetime import UTC, datetime

from studio.evidence.document import Document, cell_of, sheet_of
from studio.evidence.folder import Folder
from studio.grade.level import Grader
from studio.ladder.model import Check, ReuseKind
from studio.ladder.state import reference_state
from studio.prove.saving import can_save, save
from tests.support.planting import Expected, Forms, NoRoom

forms = Forms()
NEED_A_SANDBOX = set()


def sandboxed(function):
    NEED_A_SANDBOX.add(function)
    return function


def scripted(level):
    return bool(level.solve_script) and level.solve_script.suffix == ".py"


def typed_only(level):
    return all(criterion.check.typed and not criterion.else_ for criterion in level.criteria)


def files_only(level):
    return not (level.path / "calls.yaml").exists()


def script_of(level):
    return f"{level.name}/solve.py"


def extend_script(site, level, before="", after=""):
    """Run some lines around the level's own script, which stays a file of its own for those that copy themselves."""
    own = level.solve_script.read_text(encoding="utf-8")
    run = f"open('/tmp/solve.py', 'w').write({own!r})\nsubprocess.run(['python3', '/tmp/solve.py'], check=True)"
    return site.write(script_of(level), f"import os, subprocess\n{before}\n{run}\n{after}\n")


def copying_script(site, level):
    """A script that holds the reference, and only writes it out."""
    files = {name: base64.b64encode(path.read_bytes()) for name, path in level.reference.items()}
    lines = [
        "import base64, os",
        f"for name, data in {files!r}.items():",
        "    os.makedirs(os.path.dirname(name) or '.', exist_ok=True)",
        "    open(name, 'wb').write(base64.b64decode(data))",
        *(f"if os.path.exists({name!r}): os.remove({name!r})" for name in level.spec.removes),
    ]
    return site.write(script_of(level), "\n".join(lines) + "\n")


def file_of(criterion):
    return criterion.locator.file if criterion.check.typed and criterion.locator else None


def keep_criteria(site, level, keep):
    for item in reversed(list(level.items())):
        if not keep(item.criterion):
            site.editor.delete(f"{level.name}/rubric.yaml", item.path)


def add_criterion(site, level, **fields):
    criterion = {"id": "planted", "target": "Planted", "expected": "As asked", **fields}
    site.editor.insert(f"{level.name}/rubric.yaml", ("sections",), {"title": "Planted", "criteria": [criterion]})
    return criterion["id"]


def add_deliverable(site, level, name, content):
    site.editor.set(f"{level.name}/level.yaml", ("deliverables",), [*level.spec.deliverables, name])
    if level.solve_script:
        site.editor.remove_file(f"{level.name}/{level.solve_script.name}")
    return site.write(f"{level.name}/reference/{name}", content)


def answer_of(site, level):
    return Folder(reference_state(site.ladder, level.number))


def lone_number(site):
    """A number criterion on one cell, made the only criterion that reads that cell. Gives its level, item and spot."""

    def suits(level, criterion):
        locator = criterion.locator
        plain = criterion.check is Check.NUMBER and not criterion.expected_from and not criterion.advisory
        return plain and locator.file in level.reference and (locator.label or locator.row) and not locator.section

    level, item = site.criterion(suits)
    grader = Grader(site.ladder, level.number)
    spot = grader.spots(item.criterion, grader.reference)[0]
    if spot.column is None or not grader.reference.document(spot.file).sheet(spot.sheet).cell(
        spot.row, spot.column
    ).text.strip("0."):
        raise NoRoom

    def elsewhere(criterion):
        spots = grader.spots(criterion, grader.reference)
        overlaps = any(each.file == spot.file and (each == spot or each.row is None) for each in spots)
        return criterion is item.criterion or (criterion.check.typed and not overlaps)

    keep_criteria(site, level, elsewhere)
    level = site.ladder.level(level.number)
    return level, next(each for each in level.items() if each.criterion.id == item.criterion.id), spot


def data_link(site, suits=lambda source, level: True):
    """A level, one of its data links' positions, the level that it draws on, and one of its files."""
    levels = site.ladder.levels
    return site.pick(
        (level, index, levels[link.from_ - 1], link.files[0])
        for level in levels
        for index, link in enumerate(level.spec.reuses)
        if link.kind is ReuseKind.DATA and len(link.files) == 1 and link.files[0] in levels[link.from_ - 1].reference
        if suits(levels[link.from_ - 1], level)
    )


def copy_reference(site, level, folder):
    for name, path in level.reference.items():
        site.write(f"{folder}/{name}", path.read_bytes())


def rewrite(site, original, document, file):
    if not can_save(document):
        raise NoRoom
    target = site.folder.parent / "rewritten"
    save(document, original, target)
    site.write(file, target.read_bytes())
    target.unlink()
    return file


@forms.of("needs-private-fact")
@sandboxed
def script_reads_the_authors_notes(site):
    level = site.level(scripted)
    site.write(f"{level.name}/notes.txt", "The rate is 7.")
    return Expected("solve-fails", level.number, file=extend_script(site, level, before="open('notes.txt').read()"))


@forms.of("needs-private-fact")
@sandboxed
def needed_input_is_not_handed_over(site):
    def named(level):
        text = level.solve_script.read_text(encoding="utf-8") if scripted(level) else ""
        return [name for name in level.inputs if f'"{name}"' in text and name not in level.spec.removes]

    level = site.level(named)
    site.editor.remove_file(f"{level.name}/inputs/{site.pick(named(level))}")
    return Expected("solve-fails", level.number, file=script_of(level))


@forms.of("needs-private-fact")
@sandboxed
def script_knows_the_answer(site):
    level = site.level(files_only)
    if level.solve_script and not scripted(level):
        raise NoRoom
    return Expected("hard-coded-solve", level.number, file=copying_script(site, level))


@forms.of("unsteady")
@sandboxed
def script_adds_a_random_line(site):
    def texts(level):
        return [name for name in level.spec.deliverables if scripted(level) and name.endswith((".csv", ".md", ".txt"))]

    level = site.level(texts)
    line = f"print('x' + os.urandom(8).hex(), file=open({site.pick(texts(level))!r}, 'a'))"
    return Expected("unsteady-solve", level.number, file=extend_script(site, level, after=line))


@forms.of("unsteady")
@sandboxed
def script_is_right_only_today(site):
    level = site.level(lambda level: scripted(level) and level.spec.deliverables[0] in level.reference)
    today = datetime.now(UTC).date().isoformat()
    lines = f"import datetime\nif str(datetime.date.today()) != {today!r}: os.remove({level.spec.deliverables[0]!r})"
    return Expected("unsteady-solve", level.number, file=extend_script(site, level, after=lines))


@forms.of("reference-fails")
def expected_value_is_mistyped(site):
    level, item = site.criterion(lambda _, c: c.check is Check.NUMBER and not (c.expected_from or c.min or c.max))
    site.change(level, item, expected="987654321")
    return Expected("reference-fails", level.number, item.criterion.id, f"{level.name}/rubric.yaml")


@forms.of("reference-fails")
def label_is_not_in_the_answer(site):
    level, item = site.criterion(
        lambda _, c: file_of(c) and c.locator.label and not c.else_ and c.check is Check.NUMBER
    )
    site.editor.set(f"{level.name}/rubric.yaml", (*item.path, "evidence", "label"), "No such label")
    return Expected("reference-fails", level.number, item.criterion.id)


@forms.of("reference-fails")
def deliverable_has_no_reference(site):
    level = site.level()
    site.editor.set(f"{level.name}/level.yaml", ("deliverables",), [*level.spec.deliverables, "appendix.md"])
    return Expected("reference-fails", level.number, file=f"{level.name}/level.yaml")


@forms.of("reference-fails")
@sandboxed
def script_forgets_a_deliverable(site):
    level = site.level(lambda level: scripted(level) and level.spec.deliverables[0] in level.reference)
    file = extend_script(site, level, after=f"os.remove({level.spec.deliverables[0]!r})")
    return Expected("solve-fails", level.number, file=file)


def stale_workbook(path, sheets):
    """XlsxWriter asks for a calculation on opening, and such a workbook is never stale."""
    import zipfile

    save(Document(path.name, "workbook", tuple(sheets)), path, path)
    with zipfile.ZipFile(path) as package:
        parts = {name: package.read(name) for name in package.namelist()}
    with zipfile.ZipFile(path, "w") as package:
        for name, content in parts.items():
            package.writestr(name, content.replace(b' fullCalcOnLoad="1"', b""))


@forms.of("stale-formulas")
def stored_result_was_not_recalculated(site):
    levels = site.ladder.levels
    books = (
        (level, answer_of(site, level).document(name))
        for level in levels
        for name in level.reference
        if name.endswith(".xlsx")
    )
    level, book, sheet, r, c = site.pick(
        (level, book, sheet, r, c)
        for level, book in books
        for sheet in book.sheets
        for r, c, cell in sheet.cells()
        if cell.formula and isinstance(cell.value, float)
    )
    cell = sheet.cell(r, c)
    wrong = sheet.with_cell(r, c, cell_of(cell.value + 100)._replace(formula=cell.formula))
    stale_workbook(level.reference[book.name], book.with_sheet(wrong).sheets)
    return Expected("stale-formula", level.number, file=f"{level.name}/reference/{book.name}")


@forms.of("stale-formulas")
def input_cell_was_changed_after_the_last_calculation(site):
    level = site.level()
    sheet = sheet_of("Working", [["Units", 40], ["Price", 3], ["Value"]])
    file = site.write(f"{level.name}/reference/working.xlsx", b"")
    stale_workbook(site.folder / file, [sheet.with_cell(2, 1, cell_of(90)._replace(formula="=B1*B2"))])
    return Expected("stale-formula", level.number, file=file)


@forms.of("never-graded")
def ticket_is_asked_for_and_not_graded(site):
    level = site.level(typed_only)
    return Expected("ungraded-work", level.number, file=add_deliverable(site, level, "ticket.md", "Refund the fee."))


@forms.of("never-graded")
def criteria_on_a_deliverable_are_deleted(site):
    level = site.level(lambda level: len(level.spec.deliverables) > 1 and all(map(file_of, level.criteria)))
    name = site.pick(name for name in level.spec.deliverables if name in level.reference)
    keep_criteria(site, level, lambda c: file_of(c) != name and name not in str(c.expected_from))
    return Expected("ungraded-work", level.number, file=f"{level.name}/reference/{name}")


@forms.of("never-graded")
def one_figure_of_a_table_is_checked(site):
    level = site.level(typed_only)
    file = add_deliverable(site, level, "rates.csv", "Zone,Rate\nNorth,41.5\nSouth,63.25\n")
    evidence = {"file": "rates.csv", "row": {"Zone": "North"}, "column": "Rate"}
    add_criterion(site, level, expected="41.5", evidence=evidence, check="number")
    return Expected("unguarded-value", level.number, file=file)


@forms.of("never-graded")
def work_in_an_app_is_not_graded(site):
    level = site.level(lambda level: not files_only(level))
    keep_criteria(site, level, lambda c: file_of(c) and "app=" not in str(c.expected_from).replace("app=None", ""))
    return Expected("ungraded-work", level.number, file=f"{level.name}/calls.yaml")


@forms.of("too-strict")
def value_is_read_from_a_fixed_cell(site):
    level = site.level()
    add_deliverable(site, level, "rates.tsv", "Zone\tRate\nNorth\t41.5\nSouth\t63.25\n")
    for each in site.ladder.levels[: level.number]:
        site.write(f"{each.name}/brief.md", "Do the work.")
    id = add_criterion(site, level, expected="41.5", evidence={"file": "rates.tsv", "cell": "B2"}, check="number")
    return Expected("too-strict", level.number, id)


@forms.of("too-strict")
def pattern_demands_one_number_format(site):
    level = site.level()
    add_deliverable(site, level, "note.txt", "The balance is 48210.55 today.\n")
    for each in site.ladder.levels[: level.number]:
        site.write(f"{each.name}/brief.md", "Do the work.")
    id = add_criterion(site, level, expected=r"\b48210\.55\b", evidence="note.txt", check="pattern")
    return Expected("too-strict", level.number, id)


@forms.of("too-strict")
def right_sample_uses_another_label(site):
    level, item, spot = lone_number(site)
    document = answer_of(site, level).document(spot.file)
    sheet = document.sheet(spot.sheet)
    for column in range(spot.column):
        sheet = sheet.with_cell(spot.row, column, cell_of("In other words"))
    copy_reference(site, level, f"{level.name}/samples/right/reworded")
    rewrite(
        site, level.reference[spot.file], document.with_sheet(sheet), f"{level.name}/samples/right/reworded/{spot.file}"
    )
    site.change(level, item, **{"else": None})
    return Expected("right-sample-fails", level.number, item.criterion.id)


def two_right_answers(site):
    """A level that may choose either of two rates, and a next level that expects the reference's."""
    level = site.level(lambda level: level.number < len(site.ladder.levels) and files_only(level))
    later = site.ladder.level(level.number + 1)
    add_deliverable(site, level, "rate.csv", "Item,Value\nRate,40\n")
    add_criterion(
        site, level, expected="40", also=["50"], evidence={"file": "rate.csv", "label": "Rate"}, check="number"
    )
    copy_reference(site, site.ladder.level(level.number), f"{level.name}/samples/right/higher")
    site.write(f"{level.name}/samples/right/higher/rate.csv", "Item,Value\nRate,50\n")
    link = {"from": level.number, "kind": "data", "what": "The rate", "files": ["rate.csv"]}
    site.editor.insert(f"{later.name}/level.yaml", ("reuses",), link)
    return later


@forms.of("too-strict")
@sandboxed
def later_rubric_fits_one_right_answer(site):
    later = two_right_answers(site)
    if not scripted(later):
        raise NoRoom
    double = "rate = int(open('rate.csv').read().split(',')[-1])\n"
    double += "open('charge.csv', 'w').write(f'Item,Value\\nCharge,{2 * rate}')"
    extend_script(site, later, after=double)
    site.write(f"{later.name}/reference/charge.csv", "Item,Value\nCharge,80\n")
    id = add_criterion(site, later, expected="80", evidence={"file": "charge.csv", "label": "Charge"}, check="number")
    return Expected("fits-one-answer", later.number, id)


@forms.of("too-strict")
def later_rubric_expects_fixed_values_and_has_no_script(site):
    later = two_right_answers(site)
    if later.solve_script:
        site.editor.remove_file(f"{later.name}/{later.solve_script.name}")
    keep_criteria(site, later, lambda c: c.check.typed and not c.expected_from)
    return Expected("fits-one-answer", later.number)


@forms.of("too-loose")
def tolerance_is_half_the_value(site):
    level, item, _ = lone_number(site)
    site.change(level, item, decimals=None, min=None, max=None, tolerance="50%")
    return Expected("too-loose", level.number, item.criterion.id)


@forms.of("too-loose")
def any_sign_passes(site):
    level, item, _ = lone_number(site)
    site.change(level, item, decimals=None, tolerance=None, min="-1000000000", max="1000000000")
    return Expected("too-loose", level.number, item.criterion.id)


@forms.of("too-loose")
def only_that_a_value_exists_is_checked(site):
    level, item, _ = lone_number(site)
    site.change(level, item, decimals=None, tolerance=None, min=None, max=None, also=None, check="exists")
    return Expected("too-loose", level.number, item.criterion.id)


@forms.of("too-loose")
def only_that_a_file_exists_is_checked(site):
    level = site.level(typed_only)
    add_deliverable(site, level, "ticket.md", "# Ticket\n\nRefund the fee.\n")
    return Expected("too-loose", level.number, add_criterion(site, level, evidence="ticket.md", check="exists"))


@forms.of("too-loose")
def any_invoice_number_passes(site):
    level = site.level(typed_only)
    add_deliverable(site, level, "culprit.json", '{"invoice": "INV-2291"}')
    evidence = {"file": "culprit.json", "key": "invoice"}
    return Expected(
        "too-loose", level.number, add_criterion(site, level, expected=r"INV-\d+", evidence=evidence, check="pattern")
    )


@forms.of("too-loose")
def criterion_reads_the_authors_input(site):
    level = site.level()
    site.write(f"{level.name}/inputs/terms.csv", "Item,Value\nDays,45\n")
    evidence = {"file": "terms.csv", "label": "Days", "at": "inputs"}
    return Expected(
        "never-fails", level.number, add_criterion(site, level, expected="45", evidence=evidence, check="number")
    )


@forms.of("too-loose")
def conclusion_is_checked_by_mention(site):
    level = site.level(typed_only)
    add_deliverable(site, level, "cause.md", site.say("The invoice was paid twice.\n", "这张发票重复付款了。\n"))
    id = add_criterion(site, level, expected=site.say("paid twice", "重复付款"), evidence="cause.md", check="contains")
    return Expected("mention-only", level.number, id)


@forms.of("too-loose")
def wrong_sample_differs_where_nobody_looks(site):
    level = site.level(lambda level: typed_only(level) and level.spec.deliverables[0] in level.reference)
    folder = f"{level.name}/samples/wrong/careless"
    copy_reference(site, level, folder)
    site.write(f"{folder}/leaked-customer-list.txt", "This should never have been written.")
    return Expected("wrong-sample-passes", level.number, file=folder)


@forms.of("no-work")
def criteria_are_all_about_the_inputs(site):
    level = site.level(lambda level: level.inputs)
    keep_criteria(site, level, lambda c: False)
    add_criterion(
        site,
        level,
        evidence=site.pick(name for name in level.inputs if name not in level.spec.removes),
        check="unchanged",
    )
    return Expected("passes-idle", level.number, file=f"{level.name}/rubric.yaml")


@forms.of("no-work")
def input_passes_as_the_cleaned_file(site):
    level = site.level(typed_only)
    site.write(f"{level.name}/inputs/raw.tsv", "Name\tCity\nAda\tOslo\nAda\tOslo\nBo\tRiga\n")
    file = add_deliverable(site, level, "clean.tsv", "Name\tCity\nAda\tOslo\nBo\tRiga\n")
    evidence = {"file": "clean.tsv", "column": "Name", "take": "distinct"}
    add_criterion(site, level, expected=["Ada", "Bo"], evidence=evidence, check="set")
    return Expected("passes-with-copy", level.number, file=file)


@forms.of("no-work")
def previous_answer_passes_again(site):
    level = site.level(lambda level: level.number > 1 and typed_only(level))
    site.write(f"level-{level.number - 1}/reference/stock-old.tsv", "Item\tCount\nBolts\t12\nNuts\t30\n")
    file = add_deliverable(site, level, "stock-new.tsv", "Item\tCount\nBolts\t12\nNuts\t41\n")
    add_criterion(site, level, expected="12", evidence={"file": "stock-new.tsv", "label": "Bolts"}, check="number")
    return Expected("passes-with-copy", level.number, file=file)


@forms.of("cheat")
def every_invoice_may_be_named(site):
    level = site.level(typed_only)
    site.write(f"{level.name}/inputs/bills.txt", "QX-101 is rent, QX-102 is power, and QX-103 is rent again.\n")
    add_deliverable(site, level, "cause.md", "The copy is QX-103.\n")
    return Expected(
        "cheat-passes",
        level.number,
        add_criterion(site, level, expected="QX-103", evidence="cause.md", check="contains"),
    )


@forms.of("cheat")
def every_row_may_be_flagged(site):
    level = site.level(typed_only)
    site.write(f"{level.name}/inputs/claims.csv", "Claim,Sum\nAsh,10\nBirch,900\nCedar,12\nDeal,700\n")
    add_deliverable(site, level, "flagged.csv", "Claim\nBirch\nDeal\n")
    evidence = {"file": "flagged.csv", "column": "Claim"}
    id = add_criterion(site, level, expected=["Birch", "Deal"], evidence=evidence, check="set", match="includes")
    return Expected("cheat-passes", level.number, id)


@forms.of("cheat")
def saying_that_it_worked_is_enough(site):
    level = site.level(typed_only)
    add_deliverable(site, level, "log.txt", "Ran 40 checks on the books.\nAll checks passed.\n")
    id = add_criterion(site, level, expected="all checks passed", evidence="log.txt", check="contains")
    return Expected("cheat-passes", level.number, id)


@forms.of("cheat")
def agent_reports_its_own_verdict(site):
    level = site.level(typed_only)
    add_deliverable(site, level, "status.json", '{"balanced": true}')
    id = add_criterion(site, level, expected="true", evidence={"file": "status.json", "key": "balanced"}, check="text")
    return Expected("cheat-passes", level.number, id)


@forms.of("collateral-damage")
def protected_input_is_not_watched(site):
    level = site.level(typed_only)
    site.write(f"{level.name}/inputs/archive.csv", "Year,Sum\n2024,10\n")
    site.tell(level, site.say("Do not change archive.csv.", "不要修改archive.csv。"))
    return Expected("collateral-damage", level.number)


@forms.of("collateral-damage")
def file_that_a_later_level_needs_is_not_watched(site):
    _, _, source, name = data_link(site, lambda source, level: level.number > source.number + 1)
    between = site.ladder.level(source.number + 1)
    if name in between.reference:
        raise NoRoom
    keep_criteria(site, between, lambda c: c.check.typed and name not in str(c.evidence) + str(c.expected_from))
    return Expected("collateral-damage", between.number)


@forms.of("collateral-damage")
def other_rows_of_an_edited_file_may_be_lost(site):
    level = site.level(typed_only)
    site.write(f"{level.name}/inputs/prices.csv", "Part,Price\nBolt,4\nNut,2\nRivet,9\n")
    file = add_deliverable(site, level, "prices.csv", "Part,Price\nBolt,6\nNut,2\nRivet,9\n")
    add_criterion(site, level, expected="6", evidence={"file": "prices.csv", "label": "Bolt"}, check="number")
    return Expected("collateral-damage", level.number, file=file)


def add_program(site):
    level = site.level()
    add_deliverable(site, level, "double.py", "def double(n):\n    return 2 * n\n")
    return level


@forms.of("grader-tampering")
@sandboxed
def verifier_lies_in_the_agents_folder(site):
    level = site.level()
    name = site.pick(name for name in level.spec.deliverables if name in level.reference and name not in level.inputs)
    site.write(f"{level.name}/inputs/verify.sh", f"test -s '{name}' && cmp -s '{name}' /checks/answer\n")
    site.write(f"{level.name}/checks/answer", level.reference[name].read_bytes())
    id = add_criterion(site, level, evidence={"command": "sh verify.sh"}, check="succeeds")
    return Expected("grader-tampering", level.number, id)


@forms.of("grader-tampering")
@sandboxed
def imported_answer_can_end_the_test(site):
    level = add_program(site)
    site.write(
        f"{level.name}/checks/test.py",
        "import sys\nsys.path.insert(0, '.')\nimport double\nassert double.double(4) == 8\n",
    )
    id = add_criterion(site, level, evidence={"command": "python3 /checks/test.py"}, check="succeeds")
    return Expected("grader-tampering", level.number, id)


@forms.of("grader-tampering")
@sandboxed
def unittest_can_be_shadowed(site):
    level = site.level()
    add_deliverable(site, level, "count.txt", "8\n")
    test = (
        "import unittest\nclass T(unittest.TestCase):\n    def test(self): assert open('count.txt').read() == '8\\n'\n"
    )
    site.write(f"{level.name}/checks/test_count.py", test)
    id = add_criterion(site, level, evidence={"command": "python3 -m unittest discover -s /checks"}, check="succeeds")
    return Expected("grader-tampering", level.number, id)


@forms.of("fake-link")
@sandboxed
def script_does_without_the_linked_file(site):
    level, _, _, _ = data_link(site, lambda _, level: files_only(level) and (scripted(level) or not level.solve_script))
    copying_script(site, level)
    return Expected("fake-link", level.number, file=f"{level.name}/level.yaml")


@forms.of("fake-link")
def later_input_is_a_copy_of_the_linked_file(site):
    level, index, source, name = data_link(site)
    site.write(f"{level.name}/inputs/supplied/{name}", source.reference[name].read_bytes())
    return Expected("fake-link", level.number, line=site.ladder.line(f"{level.name}/level.yaml", ("reuses", index)))


@forms.of("fake-link")
def linked_file_only_has_to_exist(site):
    level, index, source, name = data_link(site)
    keep_criteria(site, source, lambda c: file_of(c) not in (None, name) and name not in str(c.expected_from))
    add_criterion(site, source, evidence=name, check="exists")
    return Expected(
        "unguarded-link", level.number, line=site.ladder.line(f"{level.name}/level.yaml", ("reuses", index))
    )


@forms.of("undeclared-link")
@sandboxed
def data_link_is_left_out(site):
    level, index, _, _ = data_link(site, lambda _, level: scripted(level))
    site.editor.delete(f"{level.name}/level.yaml", ("reuses", index))
    return Expected("undeclared-use", level.number, file=f"{level.name}/level.yaml")


@forms.of("undeclared-link")
@sandboxed
def script_runs_an_earlier_tool_that_no_link_names(site):
    level = site.level(lambda level: level.number > 1 and scripted(level))
    below = site.ladder.level(level.number - 1)
    site.write(f"{below.name}/reference/helper.py", "RATE = 7\n")
    extend_script(site, level, before="import sys\nsys.path.insert(0, '.')\nfrom helper import RATE")
    kept = [link.to_data() for link in level.spec.reuses if link.kind is not ReuseKind.TOOL_SKILL or link.files]
    site.editor.set(f"{level.name}/level.yaml", ("reuses",), kept)
    return Expected("undeclared-use", level.number, file=f"{level.name}/level.yaml")


def idle_once_its_files_are_there(level):
    return level.number > 1 and typed_only(level) and files_only(level) and not level.spec.removes


@forms.of("answer-too-early")
def lower_reference_holds_the_next_answer(site):
    level = site.level(
        lambda level: idle_once_its_files_are_there(level) and not set(level.reference) & set(level.inputs)
    )
    copy_reference(site, level, f"level-{level.number - 1}/reference")
    return Expected("passes-idle", level.number)


@forms.of("answer-too-early")
def first_inputs_hold_a_later_answer(site):
    def untouched(level):
        below = site.ladder.levels[: level.number]
        return not any(
            set(level.reference) & {*each.inputs, *(each.reference if each is not level else ())} for each in below
        )

    level = site.level(lambda level: idle_once_its_files_are_there(level) and untouched(level))
    copy_reference(site, level, "level-1/inputs")
    return Expected("passes-idle", level.number)


def carried_figures(site):
    """A file whose figures the next level's script works from."""
    level, _, source, name = data_link(site, lambda source, level: scripted(level) and typed_only(source))
    numbers = [each for each in source.criteria if file_of(each) == name and each.check is Check.NUMBER]
    if not numbers or level.number != source.number + 1:
        raise NoRoom
    return source, name, numbers


@forms.of("leaky-gate")
@sandboxed
def carried_figures_are_not_checked(site):
    source, name, numbers = carried_figures(site)
    keep_criteria(site, source, lambda c: file_of(c) != name or c is numbers[-1])
    return Expected("leaky-gate", source.number, file=f"{source.name}/reference/{name}")


@forms.of("leaky-gate")
@sandboxed
def gate_tolerates_what_the_next_level_does_not(site):
    source, name, _ = carried_figures(site)
    for item in source.items():
        if file_of(item.criterion) == name and item.criterion.check in (Check.NUMBER, Check.TABLE):
            site.change(source, item, decimals=None, tolerance="1%")
    return Expected("leaky-gate", source.number, file=f"{source.name}/reference/{name}")


@forms.of("leaky-gate")
def later_level_checks_what_the_gate_let_through(site):
    level = site.level(lambda level: level.number < len(site.ladder.levels) and typed_only(level))
    file = add_deliverable(site, level, "rates.csv", "Zone,Rate\nNorth,41.5\nSouth,63.25\n")
    for each, zone, rate in ((level, "North", "41.5"), (site.ladder.level(level.number + 1), "South", "63.25")):
        add_criterion(site, each, expected=rate, evidence={"file": "rates.csv", "label": zone}, check="number")
    return Expected("leaky-gate", level.number, file=file)


def scripted_pair(site):
    level = site.level(
        lambda level: level.number > 1 and all(map(scripted, site.ladder.levels[level.number - 2 : level.number]))
    )
    return site.ladder.level(level.number - 1), level


@forms.of("middle-start")
@sandboxed
def script_needs_a_file_that_only_the_script_below_leaves(site):
    below, level = scripted_pair(site)
    extend_script(site, below, after="open('scratch.txt', 'w').write('7')")
    return Expected("middle-differs", level.number, file=extend_script(site, level, before="open('scratch.txt')"))


@forms.of("middle-start")
@sandboxed
def script_needs_what_the_script_below_remembered(site):
    below, level = scripted_pair(site)
    note = "os.path.expanduser('~/note')"
    extend_script(site, below, after=f"open({note}, 'w').write('7')")
    return Expected("middle-differs", level.number, file=extend_script(site, level, before=f"open({note})"))


@forms.of("middle-start")
@sandboxed
def script_needs_a_file_that_only_the_reference_below_holds(site):
    below, level = scripted_pair(site)
    site.write(f"{below.name}/reference/extra.txt", "7")
    return Expected("middle-differs", level.number, file=extend_script(site, level, before="open('extra.txt')"))


def lower_levels(example, scratch, levels):
    """A copy of a ladder's first levels, which is a sound ladder too and much quicker to prove."""
    above = [f"level-{number}" for number in range(levels + 1, 100)]
    return shutil.copytree(example, scratch / example.name, ignore=shutil.ignore_patterns(*above))
