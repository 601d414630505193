"""The forms in which each kind of defect that `check` finds is planted in a ladder's checklists."""

from studio.ladder.model import Check, Criterion, Locator
from tests.support.planting import Expected, Forms

forms = Forms()


def changed(site, rule, suits=lambda level, criterion: True, **fields):
    level, item = site.criterion(lambda level, each: not each.advisory and suits(level, each))
    site.change(level, item, **fields)
    return Expected(rule, level.number, item.criterion.id, f"{level.name}/rubric.yaml")


def added(site, rule, level=None, **fields):
    """A new criterion, judged unless it says otherwise, on one of a level's deliverables."""
    level = level or site.level(lambda level: level.spec.deliverables)
    fields = {"id": "planted", "evidence": level.spec.deliverables[0], **fields}
    (id,) = site.editor.add_criteria(level.number, level.rubric.sections[-1].title, [Criterion(**fields)])
    return Expected(rule, level.number, id, f"{level.name}/rubric.yaml")


def judged(site, rule, en, zh):
    target, expected = site.say(en, zh)
    return added(site, rule, target=target, expected=expected)


def a_number(site, rule, *, place, **fields):
    """A new criterion on a number in a new deliverable, which has no template."""
    level = site.level()
    site.write(f"{level.name}/reference/extra.tsv", "Gauge\tReading\nOuter\t96.124991\n")
    site.editor.insert(f"{level.name}/level.yaml", ("deliverables",), "extra.tsv")
    fields = {"target": "The reading is 96", "expected": "96", "check": Check.NUMBER, **fields}
    return added(site, rule, site.ladder.level(level.number), evidence=Locator(file="extra.tsv", **place), **fields)


def retyped(site, rule, text):
    """Type a line over a criterion's `expected`, as someone would in a text editor."""
    level, item = site.criterion(lambda _, each: isinstance(each.expected, str) and len(each.expected) < 50)
    file = f"{level.name}/rubric.yaml"
    line = site.ladder.line(file, (*item.path, "expected"))
    lines = (site.folder / file).read_text(encoding="utf-8").split("\n")
    lines[line - 1] = lines[line - 1].partition("expected:")[0] + text
    site.write(file, "\n".join(lines))
    return Expected(rule, level.number, item.criterion.id, file, line)


def in_a_file(_, criterion):
    return isinstance(criterion.evidence, Locator) and criterion.evidence.file and criterion.check is not Check.ABSENT


@forms.of("missing-name")
def evidence_names_a_missing_file(site):
    return added(site, "unknown-file", target="It is there", expected="Yes", evidence="other.csv", check=Check.EXISTS)


@forms.of("missing-name")
def evidence_names_a_missing_sheet(site):
    level, item = site.criterion(lambda level, each: in_a_file(level, each) and each.evidence.file.endswith(".xlsx"))
    site.editor.set(f"{level.name}/rubric.yaml", (*item.path, "evidence", "sheet"), "Overview 9")
    return Expected("unknown-sheet", level.number, item.criterion.id)


@forms.of("missing-name")
def needs_a_fact_that_nobody_has(site):
    return changed(site, "unreleased-fact", needs=["the-late-delivery"])


@forms.of("unstated-format")
def graded_file_is_not_asked_for(site):
    level = site.level(lambda level: level.spec.deliverables)
    site.write(f"{level.name}/reference/extra.txt", "Done\n")
    fields = {"target": "It is there", "expected": "Yes", "evidence": "extra.txt", "check": Check.EXISTS}
    return added(site, "undeclared-deliverable", level, **fields)


@forms.of("unstated-format")
def label_is_never_given(site):
    return a_number(site, "unstated-name", place={"label": site.say("Outer gauge", "外圈读数")})


@forms.of("unstated-format")
def unit_is_never_given(site):
    return judged(site, "unstated-format", ("The cost is given in millions", "1.2"), ("成本以百万元表示", "1.2"))


@forms.of("unstated-format")
def length_is_never_given(site):
    return judged(site, "unstated-format", ("It is short", "It fits on one page"), ("篇幅简短", "不超过两页"))


@forms.of("unfinished-criterion")
def no_target(site):
    return changed(site, "missing-target", target=None)


@forms.of("unfinished-criterion")
def no_expected(site):
    return changed(site, "missing-expected", expected=None)


@forms.of("unfinished-criterion")
def no_evidence(site):
    return changed(site, "missing-evidence", evidence=None)


@forms.of("unfinished-criterion")
def placeholder_left(site):
    return changed(site, "placeholder", target=site.pick(["TODO", "TBD", "[fill in]", "???", "待补充"]))


@forms.of("unfinished-criterion")
def cut_at_a_hash(site):
    return retyped(site, "cut-value", "expected: Invoice #42 was paid twice")


@forms.of("unfinished-criterion")
def number_split_in_brackets(site):
    return retyped(site, "split-number", "expected: [1,200]")


@forms.of("unfinished-criterion")
def number_check_without_a_number(site):
    return a_number(site, "bad-check", place={"label": "Outer"}, expected=site.say("About a hundred", "一百左右"))


@forms.of("unasked-demand")
def source_is_in_no_brief(site):
    return changed(site, "source-not-found", source=site.say("convert every figure to yen", "全部换算成日元"))


@forms.of("unasked-demand")
def exclusion_that_nobody_gave(site):
    en = ("The list excludes dormant accounts", "None of them is listed")
    return judged(site, "unasked-demand", en, ("清单剔除休眠账户", "清单里一个也没有"))


@forms.of("bundled-criterion")
def two_verbs(site):
    en = ("The note names the cause and recommends a remedy", "A late delivery")
    return judged(site, "bundled-criterion", en, ("报告指出了延误的原因，并提出补救的办法", "到货延误"))


@forms.of("bundled-criterion")
def a_list_of_demands(site):
    en = ("The note is whole", "- names the cause\n- gives the date\n- is signed by the sender")
    return judged(site, "bundled-criterion", en, ("报告完整", "1. 写明原因\n2. 注明日期\n3. 有经办人签名"))


@forms.of("taste-words")
def taste_in_the_target(site):
    en = ("The work looks professional", "It has a heading")
    return judged(site, "taste-word", en, ("排版美观", "有标题"))


@forms.of("taste-words")
def taste_in_the_answer(site):
    en = ("The note suits its reader", "It is clear and concise")
    return judged(site, "taste-word", en, ("报告适合读者", "表述清晰，建议合理"))


@forms.of("no-value")
def says_correct(site):
    return judged(site, "no-value", ("The total is given", "The correct total"), ("给出合计", "合计正确"))


@forms.of("no-value")
def points_at_the_reference(site):
    return judged(site, "no-value", ("The cause is named", "Matches the reference"), ("写明原因", "与参考答案一致"))


@forms.of("clashing-criteria")
def criterion_is_copied(site):
    level, item = site.criterion(lambda level, _: level.spec.deliverables)
    fields = {name: getattr(item.criterion, name) for name in item.criterion.model_fields_set - {"id", "else_"}}
    return added(site, "repeated-criterion", level, **fields)


@forms.of("clashing-criteria")
def two_values_for_one_place(site):
    level, item = site.criterion(
        lambda _, each: each.check is Check.NUMBER and not (each.expected_from or each.min or each.max or each.also)
    )
    fields = {"target": "It is the other figure", "evidence": item.criterion.evidence, "check": Check.NUMBER}
    return added(site, "contradicting-criteria", level, expected="987,654,321", **fields)


@forms.of("clashing-criteria")
def one_asks_what_another_forbids(site):
    level = site.level(lambda level: level.spec.deliverables)
    added(site, "", level, target="It names Alder", expected="Alder", check=Check.CONTAINS)
    return added(site, "contradicting-criteria", level, target="It does not", expected="alder", check=Check.LACKS)


@forms.of("too-strict")
def six_decimals(site):
    return a_number(site, "too-precise", place={"label": "Outer"}, expected="96.124991")


@forms.of("too-strict")
def one_cell_with_no_template(site):
    return a_number(site, "fixed-cell", place={"cell": "B2"})


@forms.of("too-strict")
def the_authors_own_sentence(site):
    sentence = site.say("The parcel was sent twice by mistake", "这件包裹因为操作失误被寄出了两次")
    return added(site, "exact-wording", target="It gives the cause", expected=sentence, check=Check.CONTAINS)
