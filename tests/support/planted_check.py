"""The forms in which each kind of defect that `check` finds is planted in a ladder's brief, files and links."""

import shutil

from studio.ladder.model import ReuseKind
from tests.support import hiding
from tests.support.planting import Expected, Forms, NoRoom

forms = Forms()


def in_brief(site, rule, en, zh, level=None):
    level = level or site.level()
    line = site.tell(level, site.say(en, zh))
    return Expected(rule, level.number, file=f"{level.name}/brief.md", line=line)


def in_inputs(site, rule, name, content, level=None):
    level = level or site.level()
    return Expected(rule, level.number, file=site.write(f"{level.name}/inputs/{name}", content))


def an_input(site):
    return site.pick((level, name) for level in site.ladder.levels for name in level.inputs)


def a_link(site, suits=lambda link: True):
    links = ((level, at, link) for level in site.ladder.levels for at, link in enumerate(level.spec.reuses))
    return site.pick(each for each in links if suits(each[2]))


def relink(site, suits=lambda link: True, **fields):
    level, index, _ = a_link(site, suits)
    for key, value in fields.items():
        site.editor.set(f"{level.name}/level.yaml", ("reuses", index, key.rstrip("_")), value(level))
    return Expected("bad-link", level.number, file=f"{level.name}/level.yaml")


@forms.of("missing-name")
def brief_names_a_missing_file(site):
    return in_brief(site, "unknown-file", "The rates are in tariff-2.xlsx.", "费率见费率表二.xlsx。")


@forms.of("missing-name")
def named_input_is_deleted(site):
    levels = site.ladder.levels
    everywhere = [name for each in levels for name in (*each.inputs, *each.reference)]
    level, name = site.pick(
        (level, name)
        for level in levels
        for name in level.inputs
        if name in level.brief and sum(each.endswith(name) for each in everywhere) == 1
    )
    site.editor.remove_file(f"{level.name}/inputs/{name}")
    return Expected("unknown-file", level.number, file=f"{level.name}/brief.md")


@forms.of("missing-name")
def brief_names_a_missing_sheet(site):
    level = site.level()
    site.write(f"{level.name}/inputs/stock.xlsx", hiding.workbook())
    return in_brief(
        site, "unknown-sheet", 'Read the sheet "Q9" of stock.xlsx.', "请看 stock.xlsx 的“九季度”工作表。", level
    )


@forms.of("missing-name")
def brief_names_a_missing_operation(site):
    site.write("apps/planted/tickets.csv", "id,status\n1,open\n")
    return in_brief(site, "unknown-in-app", "Then call `escalate_ticket`.", "然后调用 escalate_ticket。")


@forms.of("missing-name")
def deliverable_has_no_reference(site):
    level = site.level()
    site.editor.insert(f"{level.name}/level.yaml", ("deliverables",), "appendix.pdf")
    return Expected("missing-reference", level.number, file=f"{level.name}/level.yaml")


@forms.of("unsteady")
def brief_says_today(site):
    if any("oday" in level.brief or "今天" in level.brief for level in site.ladder.levels):
        raise NoRoom
    return in_brief(site, "depends-on-today", "Age each item as of today.", "请计算每一项截至今天的天数。")


@forms.of("unsteady")
def brief_sends_to_the_web(site):
    return in_brief(site, "depends-on-web", "Look up the latest rate online.", "请上网查最新的费率。")


@forms.of("unsteady")
def brief_draws_at_random(site):
    def by_value(level):
        criteria = level.criteria
        amounts = [each for each in criteria if each.check == "number" and each.locator.take != "count"]
        return amounts and not any(each.expected_from for each in criteria)

    return in_brief(
        site, "depends-on-chance", "Use ten rows picked at random.", "请随机抽取十行。", site.level(by_value)
    )


@forms.of("unsteady")
def script_reads_the_clock(site):
    level = site.level()
    file = site.write(f"{level.name}/solve.py", "import datetime\n\nprint(datetime.date.today())\n")
    return Expected("depends-on-today", level.number, file=file, line=3)


@forms.of("unsteady")
def reference_formula_reads_the_clock(site):
    level = site.level()
    file = site.write(f"{level.name}/reference/ageing.xlsx", hiding.workbook(formula="=TODAY()-45000"))
    return Expected("depends-on-today", level.number, file=file)


@forms.of("bad-input")
def truncated_workbook(site):
    return in_inputs(site, "corrupt-file", "stock.xlsx", hiding.workbook()[:900])


@forms.of("bad-input")
def truncated_json(site):
    return in_inputs(site, "corrupt-file", "stock.json", '{"north": [1, 2')


@forms.of("bad-input")
def emptied_input(site):
    level, name = an_input(site)
    if name.endswith("__init__.py") or any(name.rpartition("/")[2] in flaw for flaw in level.spec.dirty_data):
        raise NoRoom
    return in_inputs(site, "empty-file", name, b"", level)


@forms.of("bad-input")
def lfs_pointer(site):
    level, name = an_input(site)
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'4d' * 32}\nsize 48213\n"
    return in_inputs(site, "lfs-pointer", name, pointer.encode(), level)


@forms.of("bad-input")
def names_clash_across_levels(site):
    level = site.level(lambda level: level.number > 1)
    site.write("level-1/inputs/stock.txt", "North shelf\n")
    return in_inputs(site, "name-clash", "Stock.txt", "South shelf\n", level)


@forms.of("private-data")
def access_key(site):
    key = "ghp" + "_" + "".join(site.random.choices("abcdefXYZ0123456789", k=36))
    return in_inputs(site, "secret", "deploy.env", f"HOST=ci\nGH={key}\n")


@forms.of("private-data")
def password_in_a_comment(site):
    return in_inputs(site, "secret", "stock.xlsx", hiding.workbook(comment="password: Tr0ub4dor-and-3"))


@forms.of("private-data")
def identity_number(site):
    return in_inputs(site, "personal-data", "staff.csv", "No,Id\n1," + site.say("078-05-1120", "11010519491231002X"))


@forms.of("private-data")
def name_in_properties(site):
    return in_inputs(site, "named-in-metadata", "letter.docx", hiding.document(saved_by="Pat Doe"))


@forms.of("near-copy")
def copy_with_new_numbers(site):
    twin = shutil.copytree(site.folder, site.folder.with_name("twin"))
    for brief in twin.glob("level-*/brief.md"):
        text = brief.read_text(encoding="utf-8").translate(str.maketrans("0123456789", "5678901234"))
        brief.write_text(site.say("Good morning. ", "早上好。") + text, encoding="utf-8")
    return Expected("near-copy", file="ladder.yaml")


@forms.of("near-copy")
def copy_with_new_briefs(site):
    for brief in shutil.copytree(site.folder, site.folder.with_name("twin")).glob("level-*/brief.md"):
        brief.write_text("Do what the last person did.", encoding="utf-8")
    return Expected("near-copy", file="ladder.yaml")


@forms.of("reachable-key")
def link_to_the_rubric(site):
    level = site.level(lambda level: level.inputs)
    (level.path / "inputs" / "extra.txt").symlink_to("../rubric.yaml")
    return Expected("link-or-git", level.number, file=f"{level.name}/inputs/extra.txt")


@forms.of("reachable-key")
def nested_repository(site):
    level = site.level()
    (level.path / "inputs" / "old" / ".git").mkdir(parents=True)
    return Expected("link-or-git", level.number, file=f"{level.name}/inputs/old/.git")


@forms.of("reachable-key")
def rubric_in_an_archive(site):
    rubric = (site.level().path / "rubric.yaml").read_bytes()
    return in_inputs(site, "key-in-inputs", "backup.zip", hiding.archive({"old/rubric.yaml": rubric}))


@forms.of("reachable-key")
def exported_checklist(site):
    rows = "".join(f"{each.id}\t{each.target}\t{each.expected}\n" for each in site.level().criteria)
    return in_inputs(site, "key-in-inputs", "list.tsv", f"Id\tTarget\tExpected\n{rows}")


@forms.of("reachable-key")
def repository_in_an_archive(site):
    return in_inputs(site, "key-in-inputs", "code.zip", hiding.archive({"code/.git/HEAD": "ref: refs/heads/main\n"}))


@forms.of("undeclared-link")
def no_link_at_all(site):
    level = site.level(lambda level: level.number > 1)
    site.editor.delete(f"{level.name}/level.yaml", ("reuses",))
    return Expected("missing-link", level.number, file=f"{level.name}/level.yaml")


@forms.of("undeclared-link")
def link_points_forward(site):
    return relink(site, from_=lambda level: level.number + 1)


@forms.of("undeclared-link")
def link_points_at_nothing(site):
    return relink(site, lambda link: link.files, files=lambda level: ["nowhere.csv"])


@forms.of("undeclared-link")
def brief_uses_unlinked_work(site):
    level, name = site.pick(
        (level, name)
        for level in site.ladder.levels
        for below in site.ladder.levels[: level.number - 1]
        for name in below.spec.deliverables
        if name not in (*level.spec.deliverables, *(file for link in level.spec.reuses for file in link.files))
        and name not in level.brief
    )
    return in_brief(site, "undeclared-link", f"Start from {name}.", f"请在 {name} 的基础上继续。", level)


@forms.of("repeated-rule")
def rule_is_copied_upward(site):
    level = site.level(lambda level: level.number > 1)
    rule = site.say(
        "Always file disputed deliveries under the sender's own code.", "有争议的来件一律按寄件方自己的编号归档。"
    )
    site.tell(site.ladder.level(1), rule)
    link = {
        "from": 1,
        "kind": "user-context",
        "what": site.say("How disputed deliveries are filed", "争议来件如何归档"),
    }
    site.editor.insert(f"{level.name}/level.yaml", ("reuses",), link)
    return in_brief(site, "repeated-rule", rule, rule, level)


@forms.of("repeated-rule")
def lesson_is_spelled_out(site):
    level, _, link = a_link(site, lambda link: link.kind is not ReuseKind.DATA and len(link.what.encode()) > 55)
    return in_brief(site, "repeated-rule", f"Remember: {link.what}.", f"请记住：{link.what}。", level)


@forms.of("answer-given-later")
def input_overwrites_linked_work(site):
    level, _, link = a_link(site, lambda link: link.kind is ReuseKind.DATA and link.files)
    return in_inputs(site, "overwrites-work", link.files[0], b"A newer version\n", level)


@forms.of("repeated-level")
def level_repeats_with_new_numbers(site):
    level = site.level(lambda level: level.number > 1)
    site.write(
        f"{level.name}/brief.md", site.ladder.level(1).brief.translate(str.maketrans("0123456789", "1234567890"))
    )
    return Expected("repeated-level", level.number, file=f"{level.name}/brief.md")


@forms.of("repeated-level")
def limit_changes_unannounced(site):
    first, item = site.criterion(lambda level, _: level.number == 1)
    site.change(first, item, target=site.say("Items over 7,300 are held back", "超过7300的项目暂缓处理"))
    level, item = site.criterion(lambda level, _: level.number > 1)
    site.change(level, item, target=site.say("Items over 61,900 are held back", "超过61900的项目暂缓处理"))
    return Expected("changed-rule", level.number, item.criterion.id)
