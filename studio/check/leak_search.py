"""Searching inputs and earlier deliverables for every level's answers, in one pass over the files."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from studio.check.answers import ANSWER_CUES, CALLS_IT_THE_ANSWER, NAMED_AS_ANSWERS, Answer
from studio.check.contents import BATCH_CHARACTERS, Batch, File
from studio.check.doubts import untold
from studio.check.originals import Originals, repositories
from studio.check.rule import Hit, Words
from studio.check.rules.leaks import given_away
from studio.check.scope import Scope
from studio.check.sieve import is_record, lines_holding, sieve
from studio.check.words import fold, has_digit, spaced, tokens

_MOST_LINES = 300
"""How many lines of a hidden text, or of a file that is named like a key, are compared with answers that are words."""
_KINDS = {
    "hidden sheet": "隐藏工作表",
    "hidden row or column": "隐藏行列",
    "comment": "批注",
    "speaker notes": "演讲者备注",
    "hidden text": "隐藏文字",
    "deleted text": "已删除的文字",
    "text box": "文本框",
    "defined name": "定义的名称",
    "document property": "文档属性",
}
_POINTS_AT = {
    "hidden": ("hidden", "隐藏"),
    "comment": ("comment", "批注"),
    "speaker": ("speaker", "slide notes", "备注"),
}


class _Sighting(NamedTuple):
    file: File
    where: Words
    offset: int | None
    answer: Answer
    only_if_unseen: bool = False
    """Whether it is harmless if the value is also in plain sight."""


class LeakSearch:
    """Is shown the inputs level by level, and says what the agent can see and should not."""

    def __init__(self, scopes: list[Scope], answers: list[Answer], originals: Originals) -> None:
        self._originals = originals
        self._scopes = scopes
        self._worded = [answer for answer in answers if not answer.spellings]
        self._numbers: dict[bytes, list[Answer]] = {}
        for answer in answers:
            for spelling in answer.spellings:
                self._numbers.setdefault(spelling, []).append(answer)
        self._spellings = frozenset(self._numbers)
        self._in_sight: dict[Answer, int] = {}
        self._sightings: list[_Sighting] = []
        self._hits: list[Hit] = []

    def read_inputs(self, batch: Batch) -> None:
        """Search some of a level's inputs."""
        names = fold("\n".join(file.label for file in batch.files))
        folded = batch.folded
        present = len(folded) > 2 * BATCH_CHARACTERS or not self._spellings.isdisjoint(sieve(folded))
        cued, named = any(cue in folded for cue in ANSWER_CUES), NAMED_AS_ANSWERS.search(names)
        telling = named or not self._spellings.isdisjoint(sieve(names.replace(".", " .") + names))
        self._hits += repositories(batch)
        for file in batch.files:
            if copy := self._originals.copied_in(file):
                self._hits.append(copy)
                continue
            key_file = bool(named and NAMED_AS_ANSWERS.search(fold(file.label)))
            if present or cued or key_file:
                self._in_text(file, key_file)
            if key_file:
                self._rows(file, Words(file.label, f"{file.label} "), file.content.text)
            for kind, place, text in file.content.hidden:
                self._in_hiding(file, kind, place, text)
            if telling:
                self._in_name(file)

    def hits(self) -> Iterator[Hit]:
        """Everything found, once all files have been shown."""
        for file in self._originals.deliverables:
            if copy := self._originals.copied_in(file):
                self._hits.append(copy)
            else:
                self._in_output(file)
        yield from self._hits
        grouped: dict[tuple[str, Words], list[_Sighting]] = {}
        for each in self._sightings:
            if not each.only_if_unseen or self._in_sight.get(each.answer, 100) > each.answer.entry.level:
                grouped.setdefault((each.file.file, each.where), []).append(each)
        for first, *others in grouped.values():
            yield from given_away(first.file.at(first.offset), first.where, (each.answer for each in (first, *others)))

    def _numbered(self, text: str, *, rounded: bool = False) -> Iterator[tuple[int, str, Answer]]:
        """Each answer that is a number in a text, with its line and that line's offset."""
        for offset, line, spellings in lines_holding(text, self._spellings, rounded=rounded):
            for answer in dict.fromkeys(each for spelling in sorted(spellings) for each in self._numbers[spelling]):
                yield offset, line, answer

    def _in_text(self, file: File, key_file: bool) -> None:
        text, level, where = file.content.text, file.level or 1, Words(file.label, f"{file.label} ")
        for offset, line, answer in self._numbered(text):
            self._in_sight.setdefault(answer, level)
            if self._shows(file, line, answer, key_file):
                self._sightings.append(_Sighting(file, where, offset, answer))
        folded = fold(text) if self._worded else ""
        if key_file:
            lines = _first_lines(folded)
        else:
            cues = islice(CALLS_IT_THE_ANSWER.finditer(folded), 20) if any(cue in folded for cue in ANSWER_CUES) else ()
            lines = [folded[cue.start() : cue.start() + 300].partition("\n")[0] for cue in cues]
        for answer in self._worded if lines else ():
            if (
                answer.entry.level >= level
                and not answer.looked_up_in(file.label)
                and any(map(answer.worded_in, lines))
            ):
                self._sightings.append(_Sighting(file, where, None, answer))

    def _shows(self, file: File, line: str, answer: Answer, key_file: bool) -> bool:
        """Whether a number in plain sight is the answer given away, and not data."""
        if key_file or CALLS_IT_THE_ANSWER.search(line):
            plain = (
                answer.rare or answer.labels(line) or answer.announced_in(line) or (key_file and _alone(answer, line))
            )
            return plain and not (key_file and answer.looked_up_in(file.label))
        if answer.looked_up_in(file.label):
            return False
        if is_record(line):
            return answer.rare and answer.names_result(line) and not self._pointed_at(file, answer)
        if not answer.rare:
            near = answer.entry.level >= (file.level or 1) and len(answer.text) >= 3
            return near and answer.worked_out and answer.labels(line) and not self._pointed_at(file, answer)
        return answer.worked_out + answer.labels(line) + (not self._pointed_at(file, answer)) >= 2

    def _pointed_at(self, file: File, answer: Answer) -> bool:
        """Whether a brief or the criterion speaks of the file, as they would of a source."""
        scope = self._scopes[max(file.level or 1, answer.entry.level) - 1]
        words = [word for word in tokens(file.label.rpartition("/")[2].rpartition(".")[0]) if not has_digit(word)]
        name = " ".join(words).removesuffix("s")
        return not untold(scope, [name or file.label]) or name in spaced(answer.entry.criterion.target)

    def _in_hiding(self, file: File, kind: str, place: str, text: str) -> None:
        named = f" ({place})" if place else ""
        where = Words(f"{file.label}, in its {kind}{named},", f"{file.label} 的{_KINDS.get(kind, kind)}{named}")
        key_sheet = NAMED_AS_ANSWERS.search(fold(place)) is not None
        pointers = [*_POINTS_AT.get(kind.split()[0], ()), *([place] if kind == "hidden sheet" else [])]
        for _, line, answer in self._numbered(text, rounded=True):
            called = key_sheet or CALLS_IT_THE_ANSWER.search(line) is not None
            labelled = answer.labels(line) and not is_record(line)
            meant = answer.looked_up_in(file.label) or not untold(self._scopes[answer.entry.level - 1], pointers)
            telling = answer.rare or (kind != "document property" and _alone(answer, line))
            if (called and (telling or labelled)) or (labelled and answer.worked_out and len(answer.text) > 1):
                self._sightings.append(_Sighting(file, where, None, answer))
            elif telling and len(answer.text) > 2 and (answer.worked_out or not meant):
                self._sightings.append(_Sighting(file, where, None, answer, only_if_unseen=True))
        lines = _first_lines(text) if self._worded else []
        for line in lines:
            called = key_sheet or CALLS_IT_THE_ANSWER.search(line) is not None
            for answer in self._worded:
                if answer.worded_in(line) and (called or not answer.entry.typed or answer.touches(line)):
                    self._sightings.append(_Sighting(file, where, None, answer))
        if "\n" in text:
            self._rows(file, where, text)

    def _rows(self, file: File, where: Words, text: str) -> None:
        """Look for a whole table, unless the file has already shown a value."""
        if not self._sightings or self._sightings[-1].file is not file:
            self._hits += filter(None, [self._originals.rows_in(file, where, text)])

    def _in_name(self, file: File) -> None:
        name = fold(file.label.rpartition(".")[0] or file.label)
        called = NAMED_AS_ANSWERS.search(name) is not None
        found = [a for _, _, a in self._numbered(name) if a.rare and (called or a.worked_out or "." in a.text)]
        found += [answer for answer in self._worded if called and answer.worded_in(name)]
        where = Words(f"The name of {file.label}", f"{file.label} 的文件名")
        self._sightings += [_Sighting(file, where, None, answer) for answer in found]

    def _in_output(self, file: File) -> None:
        """An earlier deliverable may well carry a value upward, but not a result that only a later level asks for."""
        level, where = file.level or 0, Words(f"Your own {file.name}", f"你的答案 {file.name} ")
        held = self._spellings.intersection(sieve(fold(file.content.text[:BATCH_CHARACTERS])))
        if not any(answer.rare and answer.entry.level > level for each in held for answer in self._numbers[each]):
            return
        seen = list(self._numbered(file.content.text))
        carried = {answer.spellings for _, _, answer in seen if answer.entry.level <= level}
        for offset, line, answer in seen:
            fresh = answer.entry.level > level and answer.rare and answer.spellings not in carried
            result = answer.worked_out and answer.labels(line) and not is_record(line)
            if fresh and result and not answer.looked_up_in(file.name):
                self._sightings.append(_Sighting(file, where, offset, answer))


def _alone(answer: Answer, line: str) -> bool:
    """Whether a short number is the only one on its line, and so hardly there by chance."""
    return len(answer.text) > 1 and sum(map(has_digit, tokens(line))) == 1 and not is_record(line)


def _first_lines(text: str) -> list[str]:
    return [fold(line[:2000]) for line in text.split("\n", _MOST_LINES)[:_MOST_LINES] if len(line) > 2]
