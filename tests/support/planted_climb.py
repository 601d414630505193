"""The forms in which defects of scripts, commands and links are planted, for `prove` to find."""

from datetime import UTC, datetime

from studio.ladder.model import Check, ReuseKind
from tests.support.planting import Expected, Forms, NoRoom
from tests.support.sowing import (
    add_criterion,
    add_deliverable,
    add_program,
    carried_figures,
    copy_reference,
    copying_script,
    data_link,
    extend_script,
    file_of,
    files_only,
    idle_once_its_files_are_there,
    keep_criteria,
    sandboxed,
    script_of,
    scripted,
    scripted_pair,
    typed_only,
)

forms = Forms()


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
