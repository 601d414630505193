"""The one table of the kinds of check. The grader, the rules, the proofs, the picker and the forms all ask it.

It names each kind's code and does not import it, so that reading or checking a ladder loads no grader.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from typing import Literal, Self

from studio.base.language import later
from studio.ladder.choices import FEATURE_NAMES, FORMAT_NAMES


class Expects(Enum):
    """What a criterion's `expected` holds."""

    REMARK = auto()
    """Words for people. Nothing is compared with them."""
    ROWS = auto()
    """A remark too: the answer itself is the reference's rows."""
    SUBSTANCE = auto()
    """The answer, for a judge or a person to recognise in any words."""
    VALUE = auto()
    ITEMS = auto()
    """A list, which may be empty."""
    PHRASES = auto()
    PATTERN = auto()
    RULE = auto()
    """An Excel formula over headers."""
    COUNT = auto()
    """A whole number that the brief itself may well give or, beside `min` or `max`, a remark."""
    CHART = auto()
    """A kind of chart, or several of which any will do."""
    CHOICE = auto()
    """One of the kind's own `choices`."""


OPTIONS = (
    "expected_from",
    "decimals",
    "tolerance",
    "min",
    "max",
    "bound",
    "absolute",
    "match",
    "by",
    "columns",
    "except",
)
"""The fields of a criterion that only some kinds use."""

_WITHIN_A_TABLE = ("command", "take", "label", "cell", "row", "column", "where", "key", "query")
_WITHIN_A_FILE = (*_WITHIN_A_TABLE, "app", "sheet", "section")
_CALCULATED = later("{name} is calculated, not typed in")


PickPlace = Literal["file", "sheet", "column", "formula", "heading", "input"]
"""'formula' is a cell that holds one, and 'input' is a file as the level began."""


@dataclass(frozen=True)
class Pick:
    """How the picker offers a kind that needs nothing but a place. Each text may hold the place's {name}."""

    places: tuple[PickPlace, ...]
    label: str
    target: str
    expected: str
    id: str = "{name}"
    only_in_workbooks: bool = False


@dataclass(frozen=True)
class Traits:
    """What is true of one kind. By default it takes no option, is excused nothing and is credited with nothing."""

    label: str
    help: str
    decided_by: str | None
    """Its function in `grade.checks`, as 'module:name'. With none, a model or a person decides."""
    expects: Expects = Expects.REMARK
    reads_as: Literal["number", "date", "any"] = "any"
    options: tuple[str, ...] = ()
    """Which it uses of `OPTIONS`."""
    requires: tuple[str, ...] = ()
    """Those of its options without which it makes no sense."""
    form_shows: tuple[str, ...] = ()
    """The options and the parts of the evidence that its form shows unasked."""
    cannot_follow: tuple[str, ...] = ("command", "take")
    """The parts of a locator that make no sense for it."""
    needs_command: bool = False
    forbids: bool = False
    """Whether it is met by something not being found."""
    may_be_missing: bool = False
    """Whether the file or sheet that its evidence names need not be there."""
    only_finds: bool = False
    """Whether all that it asks is that its place is there."""
    holds_with_no_work: bool = False
    """Whether it guards against harm, and so may rightly be met before anything is done."""
    compares_with_start: bool = False
    """Whether it reads the work handed in beside an earlier folder, which is then what `at` names."""
    guards_value: bool = False
    """Whether it is there to check the value at its evidence, so that a proof blames it for a wrong one."""
    damaged_by: str | None = None
    """A function in `grade.checks` that spoils the reference in ways that it is there to notice."""
    may_be_vacuous: bool = False
    """Whether an author can write one that only an empty answer fails, so that only its own damage proves it."""
    reads_formulas: bool = False
    """Whether it tells a calculated value from one that is typed in."""
    reads_form: bool = False
    """Whether it is about how a file is made or its figures are shown, which a rewritten copy does not keep."""
    choices: Mapping[str, str] = field(default_factory=dict)
    """What `expected` may name, each with its other names."""
    reads_many_files: bool = False
    """Whether its evidence stands for every file that fits it, those that the agent adds included."""
    unit: str = ""
    """For a kind that counts, a pattern of what a sentence calls the things counted."""
    counts_in_workbooks: bool = False
    """Whether that unit is a workbook's, and no other document's."""
    target: str = ""
    """The kind's own sentence, for a check that has none of the author's. It may hold {name} and {formula}."""
    pick: Pick | None = None

    @property
    def is_literal(self) -> bool:
        """Whether code compares the evidence with `expected`."""
        return self.expects in (Expects.VALUE, Expects.ITEMS, Expects.PHRASES, Expects.PATTERN)

    @property
    def reads_expected(self) -> bool:
        """Whether `expected` can change what code decides."""
        return self.is_literal or self.expects in (Expects.RULE, Expects.COUNT, Expects.CHART, Expects.CHOICE)

    @property
    def states_answer(self) -> bool:
        """Whether `expected` is part of a right answer, which the brief and the inputs must not give away."""
        return self.expects in (Expects.SUBSTANCE, Expects.VALUE, Expects.ITEMS, Expects.PHRASES) and not self.forbids

    @property
    def demands_words(self) -> bool:
        """Whether an answer must hold the very words of `expected`."""
        return self.is_literal and self.states_answer and self.reads_as == "any"

    @property
    def fixes_values(self) -> bool:
        """Whether only certain values pass."""
        return self.expects in (Expects.VALUE, Expects.ITEMS, Expects.ROWS)

    @property
    def compares_figures(self) -> bool:
        """Whether it compares numbers or dates, which have one right value where words have many."""
        return self.reads_as != "any" or self.expects is Expects.ROWS


class Check(StrEnum):
    """How a criterion is decided."""

    traits: Traits

    def __new__(cls, name: str, *traits: Traits) -> Self:
        # Starred, so that type checkers also take the look-up `Check(name)`.
        member = str.__new__(cls, name)
        member._value_ = name
        (member.traits,) = traits
        return member

    @property
    def typed(self) -> bool:
        """Whether code decides it, rather than a model or a person."""
        return self.traits.decided_by is not None

    # fmt: off
    JUDGE = "judge", Traits(
        later("Judged by a model"),
        later("For explanations and conclusions, which code cannot decide."),
        decided_by=None,
        expects=Expects.SUBSTANCE,
    )
    NUMBER = "number", Traits(
        later("Number"),
        later("The same number, however it is formatted."),
        decided_by="values:number",
        expects=Expects.VALUE,
        reads_as="number",
        options=("decimals", "tolerance", "min", "max", "expected_from", "bound", "absolute"),
        form_shows=("sheet", "label", "decimals"),
        cannot_follow=(),
        guards_value=True,
    )
    TEXT = "text", Traits(
        later("Text"),
        later("The same text, ignoring case and spacing."),
        decided_by="values:text",
        expects=Expects.VALUE,
        options=("expected_from",),
        form_shows=("sheet", "label"),
        cannot_follow=(),
        guards_value=True,
    )
    DATE = "date", Traits(
        later("Date"),
        later("The same date, however it is written."),
        decided_by="values:date",
        expects=Expects.VALUE,
        reads_as="date",
        options=("expected_from", "bound"),
        form_shows=("sheet", "label"),
        cannot_follow=(),
        guards_value=True,
    )
    SET = "set", Traits(
        later("List of values"),
        later("The values in a column are the expected ones, in any order."),
        decided_by="sets:set_",
        expects=Expects.ITEMS,
        options=("decimals", "tolerance", "match", "expected_from", "absolute"),
        form_shows=("column", "match"),
        cannot_follow=(),
    )
    TABLE = "table", Traits(
        later("Table"),
        later("The rows equal those in your own answer, in any order."),
        decided_by="table:table",
        expects=Expects.ROWS,
        options=("decimals", "tolerance", "match", "by", "columns", "expected_from", "absolute"),
        form_shows=("match", "by"),
        cannot_follow=("command", "take", "label", "cell"),
        guards_value=True,
    )
    RULE = "rule", Traits(
        later("Rule for every row"),
        later("Every row meets an Excel formula over its headers, such as [Total] = [Price] * [Units]."),
        decided_by="rows:rule",
        target=later("Every row of {name} meets {formula}"),
        expects=Expects.RULE,
        options=("decimals", "tolerance", "by", "expected_from"),
        form_shows=("sheet", "where", "decimals"),
        cannot_follow=("command", "take", "label", "cell", "column"),
        damaged_by="rows:with_a_wrong_value",
        may_be_vacuous=True,
    )
    RELATION = "relation", Traits(
        later("Rule between labelled values"),
        later("Values or lines meet an Excel formula over their labels, such as [Profit] = [Sales] - [Costs]."),
        decided_by="relation:relation",
        target=later("{name} meets {formula}"),
        expects=Expects.RULE,
        options=("decimals", "tolerance", "columns"),
        form_shows=("sheet", "columns", "decimals"),
        cannot_follow=_WITHIN_A_TABLE,
        damaged_by="rows:with_a_wrong_value",
        may_be_vacuous=True,
    )
    AGREES = "agrees", Traits(
        later("Agrees with an input"),
        later("Every row is found in another table, such as a price list, and has its values."),
        decided_by="rows:agrees",
        options=("decimals", "tolerance", "by", "columns", "expected_from", "absolute"),
        requires=("expected_from", "by"),
        form_shows=("sheet", "expected_from", "by", "columns"),
        cannot_follow=("command", "take", "label", "cell", "column"),
        damaged_by="rows:with_a_wrong_value",
        may_be_vacuous=True,
    )
    COVERS = "covers", Traits(
        later("Covers an input"),
        later("Every value of another column, such as an input's, is there. Others may be too."),
        decided_by="rows:covers",
        options=("expected_from",),
        requires=("expected_from",),
        form_shows=("column", "expected_from"),
        cannot_follow=("take",),
        damaged_by="rows:with_one_left_out",
    )
    CONTAINS = "contains", Traits(
        later("Mentions"),
        later("The text mentions all of these. It cannot tell 'is' from 'is not'."),
        decided_by="mentions:contains",
        expects=Expects.PHRASES,
        options=("expected_from",),
        cannot_follow=(),
    )
    LACKS = "lacks", Traits(
        later("Does not mention"),
        later("The text mentions none of these."),
        decided_by="mentions:lacks",
        expects=Expects.PHRASES,
        options=("expected_from",),
        cannot_follow=(),
        forbids=True,
        holds_with_no_work=True,
    )
    NOWHERE = "nowhere", Traits(
        later("Is in no file"),
        later("No file in the folder holds any of these, whatever it is called. Give * as the evidence."),
        decided_by="nowhere:nowhere",
        expects=Expects.PHRASES,
        options=("expected_from", "except"),
        form_shows=("except",),
        cannot_follow=_WITHIN_A_FILE,
        forbids=True,
        may_be_missing=True,
        holds_with_no_work=True,
        reads_many_files=True,
        damaged_by="nowhere:with_a_copy_kept",
    )
    EXISTS = "exists", Traits(
        later("Is there"),
        later("The file, row or value exists."),
        decided_by="presence:exists",
        only_finds=True,
        cannot_follow=(),
        guards_value=True,
        damaged_by="presence:dropped",
        pick=Pick(
            ("file", "heading"),
            label=later("{name} is there"),
            target=later("{name} is there"),
            expected=later("It is there, and is not empty"),
        ),
    )
    ABSENT = "absent", Traits(
        later("Is not there"),
        later("The file, row or value does not exist."),
        decided_by="presence:absent",
        cannot_follow=(),
        forbids=True,
        may_be_missing=True,
        holds_with_no_work=True,
    )
    UNCHANGED = "unchanged", Traits(
        later("Is unchanged"),
        later("It is as it was when the level began."),
        decided_by="unchanged:unchanged",
        cannot_follow=("command",),
        holds_with_no_work=True,
        compares_with_start=True,
        pick=Pick(
            ("input",),
            label=later("This file is left as it was"),
            target=later("{name} is left as it was"),
            expected=later("The same content as when the level began"),
            id="{name} kept",
        ),
    )
    FORMULA = "formula", Traits(
        later("Is a formula"),
        later("The cell, or every cell of the column, is calculated from other cells."),
        decided_by="presence:formula",
        target=_CALCULATED,
        form_shows=("sheet", "label"),
        reads_formulas=True,
        damaged_by="presence:with_results_typed_in",
        pick=Pick(
            ("formula", "column"),
            label=later("{name} is calculated by formula"),
            target=_CALCULATED,
            expected=later("A formula that draws on other cells"),
            id="formula {name}",
            only_in_workbooks=True,
        ),
    )
    NO_ERRORS = "no-errors", Traits(
        later("Shows no errors"),
        later("No cell of the file, sheet or column shows an error such as #REF! or #DIV/0!."),
        decided_by="errors:no_errors",
        form_shows=("sheet", "column"),
        cannot_follow=("command", "take", "query", "key", "row", "where"),
        forbids=True,
        holds_with_no_work=True,
        damaged_by="errors:with_an_error",
        pick=Pick(
            ("column", "sheet", "file"),
            label=later("{name} shows no error value"),
            target=later("{name} shows no error value"),
            expected=later("No cell shows an error such as #REF! or #DIV/0!"),
            id="{name} no errors",
            only_in_workbooks=True,
        ),
    )
    FORMAT = "format", Traits(
        later("Number format"),
        later("The figures are of this kind: number, date, currency or percent. It says nothing of their values."),
        decided_by="number_form:format_",
        target=later("{name} is in the format asked for"),
        expects=Expects.CHOICE,
        choices=FORMAT_NAMES,
        options=("decimals",),
        form_shows=("sheet", "column", "decimals"),
        cannot_follow=("command", "take", "query"),
        reads_form=True,
        damaged_by="number_form:with_plain_figures",
    )
    FEATURE = "feature", Traits(
        later("Workbook feature"),
        later("Such as: PivotTable, conditional formatting, data validation, filter, frozen panes, print area."),
        decided_by="features:feature",
        expects=Expects.CHOICE,
        choices=FEATURE_NAMES,
        form_shows=("sheet", "column"),
        cannot_follow=("command", "take", "query", "key", "where", "app"),
        reads_form=True,
        damaged_by="features:with_cells_only",
    )
    CHART = "chart", Traits(
        later("Has a chart"),
        later("There is a chart of this kind: any, bar, column, line, pie, area, scatter and so on."),
        decided_by="charts:chart",
        expects=Expects.CHART,
        options=("columns",),
        form_shows=("sheet",),
        cannot_follow=(*_WITHIN_A_TABLE, "app"),
        damaged_by="charts:without_charts",
    )
    PAGES = "pages", Traits(
        later("Number of pages"),
        later("The file has this many pages, or at least or at most so many."),
        decided_by="lengths:pages",
        unit="pages?|页",
        expects=Expects.COUNT,
        options=("min", "max"),
        form_shows=("min", "max"),
        cannot_follow=_WITHIN_A_FILE,
        damaged_by="lengths:with_other_pages",
    )
    SLIDES = "slides", Traits(
        later("Number of slides"),
        later("The deck shows this many slides, or at least or at most so many."),
        decided_by="lengths:slides",
        unit="slides?|张",
        expects=Expects.COUNT,
        options=("min", "max"),
        form_shows=("min", "max"),
        cannot_follow=_WITHIN_A_FILE,
        damaged_by="lengths:with_other_pages",
    )
    SHEETS = "sheets", Traits(
        later("Number of sheets"),
        later("The workbook shows this many sheets, or at least or at most so many."),
        decided_by="lengths:sheets",
        unit="(?:work)?sheets?|tabs?|[个张]工作表",
        counts_in_workbooks=True,
        expects=Expects.COUNT,
        options=("min", "max"),
        form_shows=("min", "max"),
        cannot_follow=_WITHIN_A_FILE,
        damaged_by="lengths:with_other_sheets",
    )
    WORDS = "words", Traits(
        later("Number of words"),
        later("The file, the section or each cell has at least or at most so many words, or Chinese characters."),
        decided_by="lengths:words",
        unit="words|字",
        expects=Expects.COUNT,
        options=("min", "max"),
        form_shows=("section", "min", "max"),
        cannot_follow=("take",),
        damaged_by="lengths:with_padding",
    )
    PATTERN = "pattern", Traits(
        later("Pattern"),
        later("A regular expression matches."),
        decided_by="values:pattern",
        expects=Expects.PATTERN,
        cannot_follow=(),
        guards_value=True,
    )
    LACKS_PATTERN = "lacks-pattern", Traits(
        later("Forbidden pattern"),
        later("A regular expression matches nowhere in the text."),
        decided_by="values:lacks_pattern",
        expects=Expects.PATTERN,
        cannot_follow=(),
        forbids=True,
        holds_with_no_work=True,
        damaged_by="values:with_a_match",
    )
    SUCCEEDS = "succeeds", Traits(
        later("Command succeeds"),
        later("A command, such as a test, ends without an error."),
        decided_by="presence:succeeds",
        form_shows=("command",),
        cannot_follow=(),
        needs_command=True,
    )
    HUMAN = "human", Traits(
        later("Judged by a person"),
        later("Someone must look at every answer, so use it sparingly."),
        decided_by=None,
        expects=Expects.SUBSTANCE,
    )
    # fmt: on


def traits_named(name: object) -> Traits:
    """The traits of a kind as a file names it. A name that is left out or mistyped stands for the judge."""
    return next((check for check in Check if check == name), Check.JUDGE).traits
