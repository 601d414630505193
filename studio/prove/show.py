"""A proof in words: what held, what is guarded, and what could not be tested."""

from collections import Counter
from collections.abc import Iterator

from studio.base.text import count, table
from studio.prove.proof import CriterionState, Guard, LevelProof, LinkState, Proof, Unproved

_LINKS = {LinkState.USED: "used by the solution", LinkState.UNUSED: "unused", LinkState.UNTESTED: "untested"}
_MARKS = {Guard.GUARDED: "✓", Guard.PARTLY: "!", Guard.UNGUARDED: "✗", Guard.UNKNOWN: "?"}


def proof_text(proof: Proof, *, details: bool = False) -> str:
    """A proof as `studio prove` prints it, less its findings. `details` are drawn from the whole coverage map."""
    lines = [proof.ladder, table(_summary_rows(proof))] if proof.levels else [proof.ladder]
    lines += [line for level in proof.levels if details for line in _detail_lines(level)]
    return "\n".join([*lines, *_unproved_lines(proof), ""])


def _summary_rows(proof: Proof) -> list[list[str]]:
    """A header, and one row a level."""
    rows = [["Level", "Criteria proved", "Damaged answers", "Parts guarded", "Links"]]
    for level in proof.levels:
        proved = sum(each.state is CriterionState.PROVED for each in level.criteria)
        guarded, parts = level.parts.get(Guard.GUARDED, 0), sum(level.parts.values())
        states = Counter(link.state for link in level.links)
        links = ", ".join(f"{states[state]} {words}" for state, words in _LINKS.items() if states[state])
        counts = f"{proved} of {len(level.criteria)}", f"{level.damaged:,}", f"{guarded:,} of {parts:,}"
        rows.append([str(level.number), *counts, links])
    return rows


def _unproved_lines(proof: Proof) -> Iterator[str]:
    """What could not be tested. The same gap at several levels is said once."""
    gaps: dict[tuple[str, str], list[Unproved]] = {}
    for each in proof.unproved:
        gaps.setdefault((each.what, each.why), []).append(each)
    for (what, why), same in gaps.items():
        levels, criteria = [str(each.level) for each in same], sum(len(each.criteria) for each in same)
        where = f"{'level' if len(levels) == 1 else 'levels'} {', '.join(levels)}"
        where += f"; {count(criteria, 'criterion', 'criteria')}" if criteria else ""
        yield f"? unproved ({where}): {what}.\n    {why}"


def _detail_lines(level: LevelProof) -> Iterator[str]:
    """Each claim that held, each link, and every part of the answer that is not fully guarded."""
    yield f"Level {level.number}"
    yield from (f"  ✓ {claim}" for claim in level.shown)
    yield from (
        f"  → {link.kind} from level {link.source}: {_LINKS[link.state]}. {link.detail}" for link in level.links
    )
    gaps = [part for part in level.coverage if part.guard is not Guard.GUARDED]
    yield f"  {count(level.parts.get(Guard.GUARDED, 0), 'part')} guarded" + (", and these are not:" if gaps else ".")
    for part in gaps:
        missed = f"; passes when: {', '.join(part.missed)}" if part.guard is Guard.PARTLY else ""
        yield f"    {_MARKS[part.guard]} {part.guard}  {part.label}{missed}"
