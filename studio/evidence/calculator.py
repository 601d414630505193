"""Calculating a workbook's formulas with formualizer. It runs in a worker process."""

import re
from contextlib import suppress
from typing import Any

import formualizer

from studio.evidence import limits

Result = tuple[Any, str]
"""A value, or why there is none."""
Address = tuple[str, int, int]
"""A sheet, a row and a column, counted from 1 as the library does."""

_SURE_ERRORS = {"Div": "#DIV/0!", "Ref": "#REF!", "Na": "#N/A"}
"""The other errors may be the library's own shortcoming, so they are no result."""
_TEXT = re.compile(r""""[^"]*"|'[^']*'""")
_CALL = re.compile(r"([A-Za-z_][\w.]*)\(")
_OTHER_BOOK = re.compile(r"\[[^\]]*\][^!(),+*/&\[]*!")


def calculate(path: str, wanted: dict[str, list[tuple[int, int]]]) -> dict[str, list[Result]]:
    """The results at these rows and columns of each sheet."""
    addresses = [(sheet, r + 1, c + 1) for sheet in wanted for r, c in wanted[sheet]]
    try:
        results = _results(path, addresses)
    except MemoryError:
        raise
    except Exception as error:
        results = dict.fromkeys(addresses, (None, f"the workbook could not be calculated ({error})"))
    characters = sum(len(value) for value, _ in results.values() if isinstance(value, str))
    limits.require_size(characters, limits.TEXT_BYTES, "its text")
    return {sheet: [results[sheet, r + 1, c + 1] for r, c in wanted[sheet]] for sheet in wanted}


def _results(path: str, addresses: list[Address]) -> dict[Address, Result]:
    settings = formualizer.EvaluationConfig()
    settings.enable_parallel = False
    with open(path, "rb") as stream:
        book = formualizer.Workbook.from_bytes(stream.read(), config=formualizer.WorkbookConfig(eval_config=settings))
    beyond = _beyond_the_library({address: book.get_formula(*address) or "" for address in addresses})
    trials = []
    # IFERROR would turn a function that the library lacks into a wrong number. So such cells are given very
    # different values in turn, and a result that changes with them is not known.
    for stand_in in (1.5e9, -2.5e9, 0, "?") if beyond else (None,):
        for address in beyond:
            book.set_value(*address, stand_in)
        book.evaluate_all()
        trials.append([book.get_value(*address) for address in addresses])
    cause = next(iter(beyond.values()), "")
    return {
        address: (None, f"its formula {beyond[address]}")
        if address in beyond
        else _result(values[0])
        if all(value == values[0] for value in values)
        else (None, f"it depends on a formula that {cause}")
        for address, *values in zip(addresses, *trials, strict=True)
    }


def _beyond_the_library(formulas: dict[Address, str]) -> dict[Address, str]:
    calls = {address: set(_CALL.findall(_TEXT.sub("", formula).upper())) for address, formula in formulas.items()}
    unknown = set(filter(_is_unknown, set().union(*calls.values())))
    beyond = {address: "reads another workbook" for address, formula in formulas.items() if _OTHER_BOOK.search(formula)}
    return beyond | {
        at: f"uses {min(names & unknown)}, which cannot be calculated" for at, names in calls.items() if names & unknown
    }


def _is_unknown(function: str) -> bool:
    book = formualizer.Workbook()
    book.add_sheet("Probe")
    with suppress(formualizer.ExcelEvaluationError):
        book.set_formula("Probe", 1, 1, f"={function}(1)")
        value = book.evaluate_cell("Probe", 1, 1)
        return isinstance(value, dict) and value.get("kind") == "Name"
    return False


def _result(value: Any) -> Result:
    if not isinstance(value, dict):
        return value, ""
    kind = value.get("kind", "")
    if kind in _SURE_ERRORS:
        return _SURE_ERRORS[kind], ""
    return None, f"its formula could not be calculated ({value.get('message') or f'a {kind} error'})"
