"""No text of the interface lacks its Chinese, and no catalogue holds text that is gone."""

import ast
import string
import tomllib
from collections import Counter
from pathlib import Path

import pytest

import studio.tui
from studio.tui.fields import specs
from studio.tui.shell.words import chinese

TUI = Path(studio.tui.__file__).parent
PACKAGES = sorted(path.parent.name for path in TUI.glob("*/__init__.py"))
# Where the English stands in each call: positions, then keywords.
CALLS = {"t": ((0,), ()), "later": ((0,), ()), "tn": ((2,), ()), "action": ((0, 2), ("label", "help"))}
ERRORS = dict.fromkeys(("BadInput", "Refused"), ((0, 1), ()))


def english_in(paths, calls=CALLS):
    for path in paths:
        for call in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(call, ast.Call) and isinstance(call.func, ast.Name) and call.func.id in calls:
                positions, keywords = calls[call.func.id]
                given = [each for at, each in enumerate(call.args) if at in positions]
                for node in given + [each.value for each in call.keywords if each.arg in keywords]:
                    assert not isinstance(node, ast.JoinedStr), f"{path}:{node.lineno}: use {{names}}, not an f-string"
                    options = [node.body, node.orelse] if isinstance(node, ast.IfExp) else [node]
                    yield from (each.value for each in options if isinstance(each, ast.Constant) and each.value)


def english_of(package):
    yield from english_in([*(TUI / package).rglob("*.py"), *(TUI.glob("*.py") if package == "shell" else ())])
    # An error's dialog looks its text up too.
    if package == "editing":
        yield from english_in([TUI.parent / "author" / "drafting" / "changes.py"], ERRORS)
    # A field's help is written once, on its model.
    for spec in specs.ALL if package == "fields" else ():
        texts = [spec.info.description, *(spec.info.json_schema_extra or {}).values()]
        yield from (text for text in texts if any(map(str.isalpha, text)))


LIVE = {text for package in PACKAGES for text in english_of(package)}


def names_in(text):
    return {name for _, name, _, _ in string.Formatter().parse(text) if name}


@pytest.mark.parametrize("package", PACKAGES)
def test_every_text_has_its_chinese(package):
    missing = [text for text in dict.fromkeys(english_of(package)) if text not in chinese()]
    assert not missing, f"Add to {package}/zh.toml:\n" + "\n".join(f'"{text}" = ""' for text in missing)


@pytest.mark.parametrize("package", [name for name in PACKAGES if (TUI / name / "zh.toml").exists()])
def test_a_catalogue_holds_only_live_text_with_the_same_names(package):
    catalogue = tomllib.loads((TUI / package / "zh.toml").read_text(encoding="utf-8"))
    assert not set(catalogue) - LIVE
    assert [english for english, text in catalogue.items() if not text or names_in(text) != names_in(english)] == []


def test_no_text_is_in_two_catalogues():
    texts = [text for path in TUI.glob("*/zh.toml") for text in tomllib.loads(path.read_text(encoding="utf-8"))]
    assert [text for text, times in Counter(texts).items() if times > 1] == []
