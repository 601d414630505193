"""The files of a ladder, as models. Each field is described here once, for the schemas, the help and the manual.

Every field has a default so that an unfinished draft opens; `check` says what is still missing.
"""

import re
from enum import StrEnum
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, WithJsonSchema

from studio.base.text import shorten
from studio.ladder.kinds import OPTIONS, Expects
from studio.ladder.kinds import Check as Check

FORMAT = 1

Text = Annotated[str, WithJsonSchema({"type": ["string", "number", "boolean"]})]
"""We read every scalar as typed. An editor that validates against the schemas does not, so they allow both."""

Texts = Text | list[Text]

Choice = Annotated[Text, StringConstraints(to_lower=True)]
"""One of a list that the format does not fix, such as a domain or a rule's name. Its capitals do not count."""


def listed(value: str | list[str] | None) -> list[str]:
    """A field that holds one value or several, as a list."""
    return value if isinstance(value, list) else [value] if value else []


def alternatives(header: str) -> list[str]:
    """The names that 'Code | SKU' stands for."""
    return [header, *map(str.strip, header.split("|"))] if "|" in header else [header]


def about(description: str, default: Any = None, *, good: str = "", bad: str = "", **options: Any) -> Any:
    """Declare a field with its help: what it is for, a good example and a bad one."""
    examples: dict[str, Any] = {key: text for key, text in (("x-good", good), ("x-bad", bad)) if text}
    if isinstance(default, list | dict):
        options["default_factory"] = type(default)
    else:
        options["default"] = default
    return Field(description=description, json_schema_extra=examples or None, **options)


class Model(BaseModel):
    """A part of a stored file: immutable, and strict about unknown keys."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    def to_data(self) -> dict[str, Any]:
        """Plain data as it is written to a file, without the fields left at their defaults."""
        return self.model_dump(mode="json", by_alias=True, exclude_defaults=True)


class ReuseKind(StrEnum):
    """The five ways in which a level draws on an earlier one."""

    TOOL_SKILL = "tool-skill"
    DATA = "data"
    STRATEGY = "strategy"
    USER_CONTEXT = "user-context"
    DOMAIN_KNOWLEDGE = "domain-knowledge"


class SetAside(Model):
    """A warning that the author has read and leaves as it is. Reviewers see the reason."""

    rule: Choice = about("The name of the rule that warned.", "", good="taste-word")
    reason: Text = about(
        "Why the warning does not apply here.", "", good="'Clean' is the name of the sheet.", bad="Not needed."
    )
    level: int | None = about("The level that the warning is about.", ge=1)
    criterion: Text | None = about("The id of the criterion that the warning is about.")
    file: Text | None = about("The file that the warning is about, relative to the ladder's folder.")


class LadderMeta(Model):
    """ladder.yaml: the setting that all levels share."""

    model_config = ConfigDict(
        json_schema_extra={"required": ["format", "title", "domain", "role", "language", "authors", "summary"]}
    )

    format: int = about("The version of the ladder format.", FORMAT, ge=1, le=FORMAT)
    title: Text = about("The job and its setting.", "", good="Month-end close at a bike shop", bad="Finance task 3")
    domain: Choice = about("The field of work, from the team's list.", "", good="finance", bad="misc")
    role: Text = about("Who does this job in real life.", "", good="Staff accountant", bad="AI assistant")
    language: Literal["en", "zh"] = about(
        "The language of the briefs and the checklists.", "en", good="zh, for Chinese briefs", bad="en, for them"
    )
    authors: list[Text] = about(
        "The team handles of everyone who wrote it. None of them reviews it.", [], good="ana", bad="Ana from sales"
    )
    summary: Text = about(
        "What happens over the levels, for reviewers. The agent never sees it.",
        "",
        good="Five closes, each with a new complication.",
        bad="A ladder about accounting.",
    )
    image: Text | None = about(
        "A container image to run in, if the job needs special programs.",
        good="python:3.12",
        bad="An image that only your computer has",
    )
    written_by: Literal["person", "model"] = about(
        "Whether a person or a model wrote the ladder.",
        "person",
        good="model, if a model drafted it",
        bad="person, for a draft that a model made",
    )
    set_aside: list[SetAside] = about("Warnings left as they are, each with its reason.", [])


class Reuse(Model):
    """A link to an earlier level."""

    from_: int | None = about("The earlier level that is drawn on.", alias="from", good="1", bad="A later level")
    kind: ReuseKind | None = about(
        "What carries over: a tool or skill, data, a strategy, what the user prefers, or a rule of the field.",
        good="data, for a file that the agent made earlier",
        bad="data, for a rule that it must remember",
    )
    what: Text = about("The thing that is reused.", "", good="The cleaned vendor list", bad="Earlier work")
    files: list[Text] = about(
        "For data: the earlier deliverables that this level needs.", [], good="vendors.csv", bad="An input file"
    )


class Fact(Model):
    """Something that the stakeholder knows and the brief does not say."""

    id: Text = about("A short name that criteria refer to.", "", good="late-invoice", bad="1")
    text: Text = about(
        "The fact, as the person would say it.", "", good="Invoice 2291 belongs in April.", bad="See the answer."
    )
    turn: int = about("The first turn after which it may be told.", 1, good="2", bad="99", ge=1)


class Stakeholder(Model):
    """A person whom the agent can ask."""

    name: Text = about("What the agent calls them.", "", good="The shop's owner", bad="User")
    about: Text = about(
        "Who they are. The agent may be told all of this.",
        "",
        good="Runs the shop and has little time.",
        bad="Knows that the total is 1,200.",
    )
    facts: list[Fact] = Field(default_factory=list, description="What they can tell, and from which turn.")


class LevelSpec(Model):
    """level.yaml: what a level asks for and draws on. The agent sees only the deliverables' names."""

    title: Text = about("The assignment in a few words.", "", good="Reconcile March", bad="Level 2")
    minutes: float | None = about(
        "The time allowed, shared by both attempts.", good="60", bad="1", gt=0, allow_inf_nan=False
    )
    deliverables: list[Text] = about(
        "The files to hand in. A name may be a pattern that must match exactly one file.",
        [],
        good="recon.xlsx",
        bad="A spreadsheet",
    )
    removes: list[Text] = about("The files that the reference deletes.", [], good="draft.csv", bad="Old files")
    reuses: list[Reuse] = about("Links to earlier levels: at least one from level 2 on.", [])
    dirty_data: list[Text] = about(
        "Flaws put in the inputs on purpose, so that reviewers do not report them.",
        [],
        good="The bank export repeats two lines.",
        bad="Some data is wrong.",
    )
    stakeholder: Stakeholder | None = about("A person whom the agent can ask.")


class Condition(Model):
    """A test on one column of a row. All the parts that are given must hold."""

    not_: Texts | None = about("The cell is none of these values.", alias="not")
    contains: Text | None = about("The cell mentions this.")
    min: Text | None = about("The cell's number or date is at least this.")
    max: Text | None = about("The cell's number or date is at most this.")
    blank: bool | None = about("The cell is empty (true), or is not (false).")


class Locator(Model):
    """Where a value is found."""

    file: Text | None = about("A file in the agent's folder.", good="recon.xlsx", bad="reference/recon.xlsx")
    sheet: Texts | None = about("A sheet's name, or alternatives.", good="Summary", bad="The first sheet")
    section: Texts | None = about("A heading of a document: the text under it.", good="Findings", bad="Page 2")
    label: Texts | None = about(
        "A label: the value to its right, or else below it.", good="Bank total", bad="Total, if there are several"
    )
    cell: Text | None = about(
        "One cell. Fair only where a template or the brief fixes the layout.", good="B14", bad="B14, with no template"
    )
    row: dict[str, Texts] | None = about(
        "Headers and values that pick exactly one row.", good="Account: 4010", bad="A value that two rows share"
    )
    column: Texts | None = about("A column's header, or alternatives.", good="Balance", bad="D")
    where: dict[str, Text | list[Text] | Condition] | None = about(
        "Headers, each with a value, a list of values or a condition, that select rows.",
        good="Status: open",
        bad="The important rows",
    )
    take: Literal["count", "sum", "min", "max", "distinct"] | None = about(
        "What to make of the selected values.", good="sum, of an amount", bad="sum, of names"
    )
    key: Text | None = about("The path to a value in JSON or YAML.", good="totals.net", bad="net total")
    query: Text | None = about(
        "Read-only SQL on the file or the app.", good="SELECT count(*) FROM tickets", bad="DELETE FROM tickets"
    )
    app: Text | None = about("An app whose state is read.", good="ledger", bad="ledger.db")
    command: Text | None = about(
        "A command run in a sandbox, on a copy of the submission.", good="python3 /checks/test.py", bad="Run the tests"
    )
    at: Literal["end", "start", "inputs"] = about(
        "Which folder is read: as handed in, as the level began, or the author's original inputs.",
        "end",
        good="start, for the agent's own earlier work",
        bad="inputs, for a deliverable",
    )


class Criterion(Model):
    """One item of the hidden checklist."""

    id: Text = about("A stable name, unique in the level.", "", good="bank-total", bad="7")
    target: Text = about(
        "The one thing that must be true.",
        "",
        good="The March bank total is right",
        bad="The workbook is accurate and well laid out",
    )
    expected: Texts = about("The right answer itself.", "", good="482,310.55", bad="The correct total")
    evidence: Text | Locator = about(
        "Where the grader looks.", "", good="recon.xlsx, sheet Summary, label Bank total", bad="The output"
    )
    check: Check = about(
        "How it is decided: by code where the answer is exact, else by a model (judge) or a person (human).",
        Check.JUDGE,
        good="number, for an amount",
        bad="contains, for a conclusion",
    )
    expected_from: Text | Locator | None = about(
        "Where the value to compare with is found, when it depends on the agent's own work.",
        good="The closing balance in last month's workbook",
        bad="The same place as the evidence",
    )
    decimals: int | None = about(
        "Compare after rounding half up to this many decimals.", good="2", bad="6, for money", ge=-12, le=15
    )
    tolerance: Text | None = about("How far off a number may be: an amount, or a share.", good="0.01", bad="50%")
    min: Text | None = about("The lowest number that passes.", good="1", bad="A number above the highest")
    max: Text | None = about("The highest number that passes.", good="0.05", bad="A number below the lowest")
    bound: Literal["at-least", "at-most", "above", "below"] | None = about(
        "Take the other value as a limit, instead of as the answer. A later date is the greater.",
        good="at-most, beside the budget in an input",
        bad="at-least, where only one figure is right",
    )
    absolute: bool = about(
        "Compare numbers without their signs.",
        False,
        good="yes, where costs may be shown as positive or negative",
        bad="yes, for a profit or a loss",
    )
    also: list[Texts] = about("Other right answers.", [], good="NYC, beside New York", bad="A wrong answer")
    match: Literal["exactly", "includes", "within"] = about(
        "For a set or a table: the answer holds exactly the expected items, at least them, or only some of them.",
        "exactly",
        good="exactly",
        bad="includes, where listing everything would pass",
    )
    by: Texts | None = about("For a table: the columns that identify a row.", good="Invoice", bad="Amount")
    columns: list[Texts] | None = about(
        "For a table: the columns to compare. All, if none is named.", good="Amount, Due", bad="Free-text notes"
    )
    except_: list[Text] = about(
        "For something that must be in no file: the files that may hold it.",
        [],
        alias="except",
        good="The letter to the person who is named",
        bad="tools, where a copy could be kept",
    )
    source: Text | None = about(
        "Words of this or an earlier brief, or an input's name, that ask for this.",
        good="report the bank total",
        bad="Common sense",
    )
    else_: Literal["judge"] | None = about(
        "Ask the judge when nothing is found at the evidence.",
        alias="else",
        good="judge, where the layout is free",
        bad="judge, to excuse a wrong value",
    )
    advisory: bool = about(
        "Report it without letting it decide the level.", False, good="A nice extra", bad="The main result"
    )
    needs: list[Text] = about(
        "The ids of the stakeholder's facts without which it cannot be met.",
        [],
        good="late-invoice",
        bad="A fact that the brief already gives",
    )
    reword: bool = about(
        "It was imported as a penalty, and must be reworded as what a good answer does.",
        False,
        good="no, once it is reworded",
        bad="no, while it still describes a mistake",
    )
    origin: Text | None = about(
        "Where it came from, if the author did not type it.", good="suggested by a model", bad="A note to the grader"
    )
    ticked: Text | None = about(
        "Who found the reference meeting it, with a stamp of both. The workbench writes it, and any edit voids it."
    )

    @property
    def name(self) -> str:
        """What to call it for a person. An imported id may be only a long code."""
        is_a_code = re.fullmatch(r"[0-9a-f-]{24,}", self.id) is not None
        return shorten(self.target, 60) if self.target and (is_a_code or not self.id) else self.id

    @property
    def locator(self) -> Locator | None:
        """The evidence as a locator, or nothing where it is directions in prose."""
        if isinstance(self.evidence, Locator):
            return self.evidence
        return Locator(file=self.evidence) if self.evidence and self.check.typed else None

    @property
    def options(self) -> dict[str, Any]:
        """Those of the fields that only some kinds use which are filled in, by their names in a file."""
        values = {name: getattr(self, "except_" if name == "except" else name) for name in OPTIONS}
        unset: tuple[object, ...] = (None, "", [], "exactly")
        return {name: value for name, value in values.items() if value is not False and value not in unset}

    @property
    def expects_empty_list(self) -> bool:
        """Whether no item at all is the right answer, as against an answer that is still to be written."""
        return self.check.traits.expects is Expects.ITEMS and self.expected == []

    @property
    def runs_command(self) -> bool:
        """Whether grading it executes code."""
        return any(isinstance(place, Locator) and place.command for place in (self.evidence, self.expected_from))


class Section(Model):
    """A group of criteria."""

    title: Text = about(
        "The only feedback that an agent ever gets, so it must not give an answer away.",
        "",
        good="Totals",
        bad="Total is 482,310.55",
    )
    criteria: list[Criterion] = about("The section's criteria.", [])


class Rubric(Model):
    """rubric.yaml: the hidden checklist. A level passes only if every criterion is met."""

    sections: list[Section] = about("The checklist, in sections.", [])
