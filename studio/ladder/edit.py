"""Starting and editing a ladder: every change is saved at once, keeps comments and order, and can be undone."""

import codecs
import copy
import re
import unicodedata
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable
from itertools import pairwise
from pathlib import Path
from typing import Any

from studio.base.errors import BadInput, Refused
from studio.base.files import list_folder, remove, replace, staging_path, write_atomic
from studio.base.language import later, t
from studio.ladder.finding import FieldPath
from studio.ladder.journal import Journal
from studio.ladder.ladder import Ladder
from studio.ladder.model import FORMAT, Criterion
from studio.ladder.policy import Policy
from studio.ladder.read import read_ladder, read_level
from studio.ladder.render import as_text, render, rewrite
from studio.ladder.validation import read_text
from studio.ladder.workspace import require_name
from studio.ladder.yamltext import MAX_BYTES, Flaw, parse_yaml, value_at

_SMALL_WORDS = frozenset(
    {"a", "an", "and", "are", "at", "for", "in", "is", "it", "its", "of", "on", "that", "the", "to"}
)


def fresh_id(text: str, taken: Collection[str]) -> str:
    """An id made from the first words of a text, such as a target, that is not among those taken."""
    # An id is never changed, and the figure that a target gives may be.
    subject = re.split(r" (?:is|are|equals?) [-$€£¥]*\d", text.casefold(), maxsplit=1)[0]
    words = [word for word in re.findall(r"[a-z0-9]+", subject) if word not in _SMALL_WORDS]
    stem = "-".join(words[:4])[:40].strip("-")
    if stem and not stem[0].isdigit() and stem not in taken:
        return stem
    stem = stem if stem[:1].isalpha() else "c"
    # The number at which bisection stops is free, and is the lowest such if those taken have no gaps.
    first = 1 if stem == "c" else 2
    numbers = range(first, len(taken) + 3)
    return f"{stem}-{first + bisect_left(numbers, True, key=lambda number: f'{stem}-{number}' not in taken)}"


class Editor(Journal):
    """The one way in which a ladder is changed. Files are named from its folder, as in 'level-2/rubric.yaml'.

    Values may be text, numbers, booleans, lists, dicts or models. A write to a file that changed on disk
    raises `OutsideEdit`; `reload` accepts the other version.
    """

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self._ladder = read_ladder(folder)
        self._stale: set[str] = set()
        self._last: tuple[str, dict[str, Any]] = "", {}
        """The text that was last saved and its data, which spares parsing it for the next change."""

    @property
    def ladder(self) -> Ladder:
        """The ladder as it now is. Levels that did not change are the same objects as before."""
        stale, self._stale = self._stale, set()
        numbers = {level.name: level.number for level in self._ladder.levels}
        if stale - numbers.keys():
            self._ladder = read_ladder(self.folder)
        else:
            for name in stale:
                self._ladder = self._ladder.with_level(read_level(self._ladder.path, numbers[name], self._ladder.id))
        return self._ladder

    def changed(self, file: str) -> None:
        self._stale.add(file.partition("/")[0])

    def get(self, file: str, path: FieldPath = ()) -> Any:
        """A value as it stands in a YAML file, or None."""
        return copy.deepcopy(value_at(self._read(file)[1], path))

    def set(self, file: str, path: FieldPath, value: Any) -> None:
        """Set a field, making what should hold it. None deletes it."""

        def change(data: dict[str, Any]) -> None:
            holder: Any = _holder(data, path)
            if value is not None:
                holder[path[-1]] = as_text(value)
            else:
                del holder[path[-1]]

        if value is not None or self.get(file, path) is not None:
            self.update(file, change)

    def delete(self, file: str, path: FieldPath) -> None:
        """Delete a field or a list's item, with its comments."""
        self.set(file, path, None)

    def insert(self, file: str, path: FieldPath, value: Any, index: int | None = None) -> None:
        """Put an item into the list at `path`, at the end unless an index is given."""

        def change(data: dict[str, Any]) -> None:
            items = _holder(data, (*path, 0))
            items.insert(len(items) if index is None else index, as_text(value))

        self.update(file, change)

    def move(self, file: str, source: FieldPath, target: FieldPath) -> None:
        """Move a list's item so that it ends up at `target`, in the same list or in another."""

        def change(data: dict[str, Any]) -> None:
            items = _holder(data, target)
            items.insert(target[-1], _holder(data, source).pop(source[-1]))

        self.update(file, change)

    def update(self, file: str, change: Callable[[dict[str, Any]], object]) -> None:
        """Change a YAML file's data in place, by any function. Many changes cost one write this way."""
        self.require_unchanged(file)
        text, old = self._read(file)
        new = as_text(old)
        try:
            change(new)
        except (LookupError, TypeError, AttributeError) as error:
            raise Refused(t("That field is no longer in {file}.", file=file), t("Open the ladder again.")) from error
        new = as_text(new)
        text = rewrite(text, old, new)
        if len(text.encode(errors="replace")) > MAX_BYTES:
            hint = t("Move data to the inputs.")
            raise Refused(t("{file} would be over {n} MB.", file=file, n=MAX_BYTES >> 20), hint)
        self.write(file, text)
        self._last = text, new

    def add_criteria(self, level: int, section_title: str, criteria: Iterable[Criterion]) -> list[str]:
        """Add criteria to the section of that title, which is made if need be. Returns their ids, made unique."""
        taken = {criterion.id for criterion in self.ladder.level(level).criteria}
        added = []
        for criterion in criteria:
            id = criterion.id if criterion.id and criterion.id not in taken else ""
            id = id or fresh_id(criterion.id or criterion.target, taken)
            taken.add(id)
            added.append(criterion.model_copy(update={"id": id}))

        def change(data: dict[str, Any]) -> None:
            sections = data.setdefault("sections", [])
            section = next((each for each in sections if each.get("title", "") == section_title), None)
            if section is None:
                sections.append(section := {"title": section_title})
            section.setdefault("criteria", []).extend(added)

        if added:
            self.update(f"level-{level}/rubric.yaml", change)
        return [criterion.id for criterion in added]

    def write(self, file: str, content: str | bytes) -> None:
        """Replace a whole file. Text is saved as UTF-8, with the line endings that the file had."""
        path = self.path(file)
        before = path.read_bytes() if path.is_file() and isinstance(content, str) else None
        if isinstance(content, str):
            newline = "\r\n" if before and b"\r\n" in before else "\n"
            mark = codecs.BOM_UTF8 if before and before.startswith(codecs.BOM_UTF8) else b""
            content = mark + content.replace("\r\n", "\n").replace("\n", newline).encode(errors="replace")
        if content != before:
            self.put(file, content)

    def add_file(self, source: Path, folder: str) -> list[str]:
        """Copy a file, or a folder with all that it holds, into a folder such as 'level-1/inputs'."""
        if source.is_dir():
            files = {f"{source.name}/{name}": path for name, path in list_folder(source.resolve()).files.items()}
        elif source.is_file():
            files = {source.name: source}
        else:
            hint = t("Check the path, or pick the file from the list.")
            raise BadInput(t("There is no file at {source}.", source=source), hint)
        named = {unicodedata.normalize("NFC", f"{folder}/{name}"): path for name, path in files.items()}
        spelled = {file.casefold(): file for file in self._seen}
        for file in named.keys() - self._seen.keys():
            if other := spelled.get(file.casefold()):
                message = t(
                    "There is a {other} already, and on Windows and macOS {file} is the same name.",
                    other=other,
                    file=file,
                )
                raise Refused(message, t("Remove that one first, or rename yours."))
        with self.step():
            for file, path in named.items():
                self.put(file, path)
        return list(named)

    def remove_file(self, file: str) -> None:
        """Remove a file, or a folder with all that it holds."""
        path = self.path(file)
        with self.step():
            for name in [f"{file}/{inner}" for inner in list_folder(path).files] if path.is_dir() else [file]:
                self.put(name, None)

    def _read(self, file: str) -> tuple[str, dict[str, Any]]:
        path = self.path(file)
        text = read_text(path) if path.exists() else ""
        if isinstance(text, Flaw):
            raise BadInput(f"{file}: {text.message}", text.hint)
        if text == self._last[0]:
            return self._last
        parsed = parse_yaml(text)
        if parsed.broken:
            raise parsed.flaws[0].error_in(file)
        if not isinstance(parsed.data or {}, dict):
            hint = t("Mend it in a text editor first.")
            raise BadInput(t("{file} does not hold names with values.", file=file), hint)
        return text, parsed.data or {}


def _holder(data: Any, path: FieldPath) -> Any:
    """The dict or list that holds the value at a path. Text in the way, such as prose evidence, is replaced."""
    for step, following in pairwise(path):
        kind = list if isinstance(following, int) else dict
        held = data.get(step) if isinstance(data, dict) else data[step]
        if not isinstance(held, kind):
            data[step] = kind()
        data = data[step]
    return data


def new_ladder(
    folder: Path,
    *,
    author: str,
    policy: Policy,
    title: str = "",
    domain: str = "",
    role: str = "",
    language: str = "en",
    summary: str = "",
) -> Path:
    """Make a ladder with empty levels, whole or not at all. The folder's name is its id."""
    require_name(folder.name, later("a ladder's id"))
    if folder.exists():
        raise Refused(t("There is already a ladder '{name}'.", name=folder.name), t("Choose another id."))
    meta = {
        "format": FORMAT,
        "title": title,
        "domain": domain,
        "role": role,
        "language": language,
        "authors": [author] if author else [],
        "summary": summary,
    }
    files = {"brief.md": "", "level.yaml": render({"title": "", "deliverables": []}), "rubric.yaml": "sections: []\n"}
    staging = staging_path(folder)
    try:
        write_atomic(staging / "ladder.yaml", render(meta))
        for number in range(1, policy.levels + 1):
            level = staging / f"level-{number}"
            for name, text in files.items():
                write_atomic(level / name, text, durable=False)
            (level / "inputs").mkdir()
            (level / "reference").mkdir()
        replace(staging, folder)
    finally:
        remove(staging)
    return folder
