"""The one type in which the reader, the rules, the proofs and the audit say that something is wrong."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

FieldPath = tuple[str | int, ...]
"""A place inside a YAML file, such as ("sections", 0, "criteria", 2, "expected")."""


class Severity(StrEnum):
    """Errors are certainly broken and block; warnings are heuristics; notes only inform."""

    ERROR = "error"
    WARNING = "warning"
    NOTE = "note"


@dataclass(frozen=True, slots=True)
class Finding:
    """One defect, where it is and what to do about it."""

    rule: str
    severity: Severity
    ladder: str
    message: str
    hint: str = ""
    level: int | None = None
    criterion: str | None = None
    file: str | None = None
    """Relative to the ladder's folder, such as 'level-2/rubric.yaml'."""
    line: int | None = None
    field: FieldPath = ()
    set_aside: str | None = None
    """The author's reason for leaving this warning as it is."""

    def to_json(self) -> dict[str, Any]:
        """The finding as plain data."""
        data = {name: getattr(self, name) for name in self.__slots__}
        return {**data, "severity": self.severity.value, "field": list(self.field)}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Finding":
        """The reverse of `to_json`."""
        return cls(**{**data, "severity": Severity(data["severity"]), "field": tuple(data.get("field", ()))})

    @property
    def place(self) -> str:
        """Ladder, file and line, as a path that editors can open."""
        return self.ladder + (f"/{self.file}" if self.file else "") + (f":{self.line}" if self.line else "")


def errors_in(findings: Iterable[Finding]) -> list[Finding]:
    """The findings that block."""
    return [finding for finding in findings if finding.severity is Severity.ERROR]
