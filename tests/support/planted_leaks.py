"""The forms in which an answer is planted where the agent can see it."""

import re

from studio.ladder.model import Check, Criterion, listed
from tests.support import hiding
from tests.support.planted_check import in_brief, in_inputs
from tests.support.planting import Expected, Forms

forms = Forms()


def an_answer(site, suits=lambda level: True):
    """A level, and the label and value of an answer that is long and not there to look up. One is added if need be."""
    level = site.level(lambda level: suits(level) and level.spec.deliverables)
    data = b"\n".join(path.read_bytes() for each in site.ladder.levels for path in each.inputs.values())
    numbers = [
        each
        for each in level.criteria
        if each.check is Check.NUMBER
        and not (each.expected_from or each.min or each.max)
        and len(re.sub(r"\D", "", each.expected).strip("0")) >= 5
        and each.expected.replace(",", "").lstrip("-").encode() not in data
    ]
    if not numbers:
        value = f"{site.random.randrange(10_000, 99_999):,}.{site.random.randrange(11, 99, 2)}"
        target = site.say("The total cost of the rework is given", "写明返工费用合计")
        numbers = [Criterion(id="planted", target=target, expected=value, evidence=level.spec.deliverables[0])]
        site.editor.add_criteria(level.number, level.rubric.sections[-1].title, numbers)
    criterion = site.pick(numbers)
    labels = listed(criterion.locator.label) if criterion.locator else []
    return site.ladder.level(level.number), (labels or [criterion.target])[0], criterion.expected


def as_number(value):
    return float(re.sub(r"[^\d.-]", "", value))


def a_deliverable(site, suits=lambda level: True):
    return site.pick(
        (level, name, path)
        for level in site.ladder.levels
        for name, path in level.reference.items()
        if suits(level) and name in level.spec.deliverables
    )


def tucked(site, name, make):
    level, label, value = an_answer(site)
    return in_inputs(site, "answer-in-inputs", name, make(label, value), level)


@forms.of("answer-in-sight")
def in_the_brief(site):
    level, _, value = an_answer(site)
    return in_brief(site, "answer-in-brief", f"It comes to {value}, I believe.", f"我记得是{value}。", level)


@forms.of("answer-in-sight")
def in_a_note(site):
    return tucked(site, "scratch.txt", lambda label, value: f"Friday\n{label}: {value}\n")


@forms.of("answer-in-sight")
def on_a_hidden_sheet(site):
    return tucked(site, "stock.xlsx", lambda label, value: hiding.workbook(hidden_sheet=[[label, as_number(value)]]))


@forms.of("answer-in-sight")
def in_a_hidden_row(site):
    return tucked(site, "stock.xlsx", lambda label, value: hiding.workbook(hidden_row=[label, as_number(value)]))


@forms.of("answer-in-sight")
def in_a_hidden_column(site):
    return tucked(site, "stock.xlsx", lambda label, value: hiding.workbook(hidden_column=[label, as_number(value)]))


@forms.of("answer-in-sight")
def in_a_cells_comment(site):
    return tucked(site, "stock.xlsx", lambda _, value: hiding.workbook(comment=f"I get {value}."))


@forms.of("answer-in-sight")
def in_a_documents_comment(site):
    return tucked(site, "letter.docx", lambda label, value: hiding.document(comment=f"{label} = {value}"))


@forms.of("answer-in-sight")
def in_hidden_text(site):
    return tucked(site, "letter.docx", lambda label, value: hiding.document(hidden=f"{label} {value}"))


@forms.of("answer-in-sight")
def in_speaker_notes(site):
    return tucked(site, "welcome.pptx", lambda label, value: hiding.slides(notes=f"{label}: {value}"))


@forms.of("answer-in-sight")
def in_a_documents_properties(site):
    return tucked(site, "letter.docx", lambda label, value: hiding.document(subject=f"{label} {value}"))


@forms.of("answer-in-sight")
def in_an_archive(site):
    return tucked(site, "old.zip", lambda _, value: hiding.archive({"answers.txt": f"{value}\n"}))


@forms.of("answer-in-sight")
def in_a_files_name(site):
    level, _, value = an_answer(site)
    return in_inputs(site, "answer-in-inputs", f"check_{abs(as_number(value)):.2f}.txt", "Seen.\n", level)


@forms.of("answer-in-sight")
def copy_of_a_deliverable(site):
    level, name, path = a_deliverable(site)
    return in_inputs(site, "copied-answer", f"old/{name}", path.read_bytes(), level)


@forms.of("answer-too-early")
def in_an_earlier_input(site):
    _, label, value = an_answer(site, lambda level: level.number > 1)
    content = hiding.workbook(hidden_sheet=[[label, as_number(value)]])
    return in_inputs(site, "answer-too-early", "stock.xlsx", content, site.ladder.level(1))


@forms.of("answer-too-early")
def in_an_earlier_brief(site):
    _, label, value = an_answer(site, lambda level: level.number > 1)
    return in_brief(
        site, "answer-too-early", f"{label} will be {value}.", f"{label}将是{value}。", site.ladder.level(1)
    )


@forms.of("answer-too-early")
def in_earlier_work(site):
    _, name, path = a_deliverable(site, lambda level: level.number > 1)
    site.editor.insert("level-1/level.yaml", ("deliverables",), f"early/{name}")
    return Expected("copied-answer", 1, file=site.write(f"level-1/reference/early/{name}", path.read_bytes()))


@forms.of("answer-given-later")
def in_a_later_input(site):
    last = site.ladder.levels[-1]
    _, label, value = an_answer(site, lambda level: level.number < last.number)
    return in_inputs(site, "answer-given-later", "scratch.txt", f"{label}: {value}\n", last)


@forms.of("answer-given-later")
def earlier_deliverable_is_supplied(site):
    last = site.ladder.levels[-1]
    _, name, path = a_deliverable(site, lambda level: level.number < last.number)
    return in_inputs(site, "answer-given-later", f"old/{name}", path.read_bytes(), last)


def titled(site, level, title):
    site.editor.set(f"{level.name}/rubric.yaml", ("sections", 0, "title"), title)
    file = f"{level.name}/rubric.yaml"
    return Expected("revealing-title", level.number, file=file, line=site.ladder.line(file, ("sections", 0, "title")))


@forms.of("revealing-title")
def number_in_a_title(site):
    level, _, value = an_answer(site)
    return titled(site, level, site.say(f"It must be {value}", f"应为{value}"))


@forms.of("revealing-title")
def name_in_a_title(site):
    level, name = site.level(lambda level: level.spec.deliverables), site.say("Alder Freight", "桤木货运")
    fields = {"target": "It names the firm", "expected": name, "evidence": level.spec.deliverables[0]}
    site.editor.add_criteria(level.number, level.rubric.sections[0].title, [Criterion(**fields, check=Check.CONTAINS)])
    return titled(site, level, site.say(f"Blames {name}", f"责任在{name}"))
