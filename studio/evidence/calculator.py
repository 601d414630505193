"""Calculating a workbook's formulas with formualizer. It runs in a worker process."""

from typing import Any

import formualizer

from studio.evidence import limits

Result = tuple[Any, str]
"""A value, or why there is none."""

_SURE_ERRORS = {"Div": "#DIV/0!", "Ref": "#REF!", "Na": "#N/A", "Circ": "#REF!"}


def calculate(path: str, wanted: dict[str, list[tuple[int, int]]]) -> dict[str, list[Result]]:
    """The results at these rows and columns of each sheet."""
    settings = formualizer.EvaluationConfig()
    settings.enable_parallel = False
    try:
        with open(path, "rb") as stream:
            book = formualizer.Workbook.from_bytes(
                stream.read(), config=formualizer.WorkbookConfig(eval_config=settings)
            )
        book.evaluate_all()
        results = {sheet: [_result(book.get_value(sheet, r + 1, c + 1)) for r, c in wanted[sheet]] for sheet in wanted}
    except MemoryError:
        raise
    except Exception as error:
        return {
            sheet: [(None, f"the workbook could not be calculated ({error})")] * len(wanted[sheet]) for sheet in wanted
        }
    characters = sum(len(value) for each in results.values() for value, _ in each if isinstance(value, str))
    limits.require_size(characters, limits.TEXT_BYTES, "its text")
    return results


def _result(value: Any) -> Result:
    if not isinstance(value, dict):
        return value, ""
    kind = value.get("kind", "")
    if kind in _SURE_ERRORS:
        return _SURE_ERRORS[kind], ""
    return None, f"its formula could not be calculated ({value.get('message') or kind})"
