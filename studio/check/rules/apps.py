"""Rules about a ladder's apps: their definitions, the reference's calls, and whatever names a part of one."""

import os
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from studio.check.rule import Hit, Place, Rule, Words, closest, some
from studio.check.scope import Scope
from studio.evidence.errors import EvidenceError
from studio.evidence.folder import APP, Folder
from studio.evidence.values.normal import best_closeness
from studio.ladder.finding import Severity
from studio.ladder.ladder import Ladder
from studio.ladder.model import Locator, listed
from studio.ladder.read import level_of

if TYPE_CHECKING:
    from studio.apps.app import App
    from studio.apps.operations import Operation

_DESK = {"apps/desk/tickets.csv": "id,status\n1,open"}
_COUNT = "expected: 1\nevidence: {{app: desk, query: SELECT count(*) FROM {}}}\ncheck: number"

BAD_APP = Rule(
    "bad-app",
    Severity.ERROR,
    Words("An app's definition, its data or the list of calls cannot be read.", "应用的定义、数据或调用记录无法读取。"),
    Words(
        "The level cannot be run, and later levels have no state to start from.",
        "这一级无法运行，后面各级也没有可用的起始状态。",
    ),
    Words("Mend the file that is named.", "请修正所指的文件。"),
    bad={**_DESK, "level-2/apps/desk/requests.csv": "id,status\n2,open"},
    good={**_DESK, "level-2/apps/desk/tickets.csv": "id,status\n2,open"},
    tunable=False,
)
UNKNOWN_IN_APP = Rule(
    "unknown-in-app",
    Severity.ERROR,
    Words(
        "Something names an app, a table, a column or an operation that is not there.",
        "提到的应用、数据表、列或操作并不存在。",
    ),
    Words(
        "A criterion or a call that uses it always fails. In a brief, where a word may only look like an operation, it "
        "is a warning.",
        "用到它的评分项或调用必定失败。任务说明里的词可能只是看起来像操作名，所以只作警告。",
    ),
    Words("Correct the name, or add it to the app.", "请改正名称，或在应用中添加它。"),
    bad={**_DESK, "level-1/rubric.yaml": _COUNT.format("requests")},
    good={**_DESK, "level-1/rubric.yaml": _COUNT.format("tickets")},
)

_OPERATION = re.compile(r"(?<![\w./-])[a-z]+(?:_+[a-z0-9]+)+(?![\w/-]|\.\w)", re.A)
_CALLED = re.compile(r"(?:\b(?:call|calling|operation|run|use|using)|调用|操作)\W{0,3}(?:the )?\W{0,2}$", re.I)


def check(ladder: Ladder, scopes: list[Scope]) -> Iterator[Hit]:
    """What is wrong with the apps, and with what refers to them. Making the reference's calls is left to `prove`."""
    places = [
        (ladder.path, "apps"),
        *((level.path, name) for level in ladder.levels for name in ("apps", "calls.yaml")),
    ]
    if not any(os.path.exists(os.path.join(*place)) for place in places):
        for scope in scopes:
            yield from _evidence(scope, {})
        return
    from studio.apps.define import load_apps
    from studio.apps.errors import BadApp
    from studio.apps.operations import operations_of
    from studio.apps.state import reference_databases

    try:
        apps = load_apps(ladder)
        # Level 0 is the seed alone: the tables are made, and no call is.
        reference_databases(ladder, 0, done=True)
        operations = [each for app in apps.values() for each in operations_of(app).values()]
        for scope in scopes:
            offered = [each for each in operations if apps[each.app].spec.from_level <= scope.level.number]
            yield from _calls(scope, offered)
            yield from _named_in_brief(scope, apps, offered)
            yield from _evidence(scope, apps)
    except BadApp as error:
        place = Place(error.file, level=level_of(error.file), line=error.line)
        hint = Words(error.hint) if error.hint else None
        yield BAD_APP.hit(place, error.cause, f"{BAD_APP.summary.zh}（{error.cause}）", hint)


def _evidence(scope: Scope, apps: dict[str, "App"]) -> Iterator[Hit]:
    unlocked = [name for name, app in apps.items() if app.spec.from_level <= scope.level.number]
    for entry in scope.entries:
        for field, locator in (("evidence", entry.locator), ("expected_from", entry.criterion.expected_from)):
            if not locator or isinstance(locator, str) or not locator.app:
                continue
            if locator.app not in unlocked:
                yield UNKNOWN_IN_APP.hit(
                    entry.at(field, "app"),
                    f"The agent has no app '{locator.app}' at this level.",
                    f"在这一级，智能体没有“{locator.app}”这个应用。",
                    closest(locator.app, unlocked),
                )
            elif why := _not_found(scope, apps[locator.app], locator):
                yield UNKNOWN_IN_APP.hit(entry.at(field), why, f"在应用“{locator.app}”中找不到要读取的内容（{why}）")


def _not_found(scope: Scope, app: "App", locator: Locator) -> str:
    """Why a locator's table, column or query makes no sense in its app. Whether a row is there is for `prove`."""
    from studio.apps.state import reference_databases
    from studio.evidence.query import run_query

    if locator.query:
        folder = Folder({}, reference_databases(scope.ladder, 0, done=True))
        try:
            run_query(folder, APP + app.name, locator.query)
        except EvidenceError as error:
            return error.message
        return ""
    wanted = listed(locator.sheet)
    tables = [table for table in app.tables.values() if not wanted or best_closeness(wanted, table.name)]
    if not tables:
        return f"{app.name} has no table '{some(wanted, 1)}'; it has {some(app.tables, 8)}."
    columns = [name for table in tables for name in table.columns]
    for names in (listed(locator.column), *([header] for header in (*(locator.row or ()), *(locator.where or ())))):
        if names and not any(best_closeness(names, column) for column in columns):
            return f"{app.name} has no column '{names[0]}' there; it has {some(columns, 12)}."
    return ""


def _calls(scope: Scope, offered: list["Operation"]) -> Iterator[Hit]:
    from studio.apps.calls import numbered_calls

    arguments = {f"{each.app} {each.name}": each.schema["properties"] for each in offered}
    for line, call in numbered_calls(scope.level):
        name, place = f"{call.app} {call.operation}", scope.file("calls.yaml", line)
        if name not in arguments:
            said = f"The agent has no operation '{name}' at this level.", f"在这一级，智能体没有“{name}”这个操作。"
            yield UNKNOWN_IN_APP.hit(place, *said, closest(name, arguments))
        elif unknown := next((each for each in call.arguments if each not in arguments[name]), None):
            said = f"'{name}' takes no argument '{unknown}'.", f"“{name}”没有“{unknown}”这个参数。"
            yield UNKNOWN_IN_APP.hit(place, *said, closest(unknown, arguments[name]))


def _named_in_brief(scope: Scope, apps: dict[str, "App"], offered: list["Operation"]) -> Iterator[Hit]:
    names = {name for each in offered for name in (each.name, each.tool_name)}
    nouns = {name for each in offered for name in each.schema["properties"]}
    nouns |= {name for app in apps.values() for table in app.tables.values() for name in (table.name, *table.columns)}
    verbs = {each.name.partition("_")[0] for each in offered}
    brief = scope.level.brief
    for found in _OPERATION.finditer(brief):
        word = found.group()
        called = _CALLED.search(brief, max(0, found.start() - 20), found.start()) or brief.startswith(
            " operation", found.end() + (brief[found.end() : found.end() + 1] == "`")
        )
        if word not in names and word not in nouns and (called or word.partition("_")[0] in verbs):
            yield UNKNOWN_IN_APP.hit(
                scope.brief(found.start()),
                f"No app has an operation '{word}' at this level.",
                f"在这一级，没有哪个应用提供“{word}”这个操作。",
                closest(word, names),
                sure=False,
            )
