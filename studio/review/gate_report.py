"""The first gate's report: making it, reading it back, and telling how the gate went."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Literal

from pydantic import Field, ValidationError

from studio.audit.record import Audit
from studio.base.errors import Refused
from studio.base.language import language, t
from studio.base.progress import Progress
from studio.base.retell import retell
from studio.ladder.finding import Finding, errors_in
from studio.ladder.ladder import Ladder
from studio.ladder.model import Model
from studio.ladder.workspace import ladder_folders
from studio.prove.proof import Proof
from studio.review.session import Session
from studio.review.state.problem import RESTORE
from studio.review.store.records import Gate, GateResult
from studio.sandbox.find import find_sandbox
from studio.sandbox.sandbox import Sandbox

if TYPE_CHECKING:
    from studio.grade.verdict import Judge


class GateReport(Model):
    """The findings of `check`, the proof, the pilot and the audit. A part that did not run is None."""

    format: Literal[1, 2] = 2
    checked: list[Finding] = Field(default_factory=list)
    proof: Proof | None = None
    piloted: list[Finding] | None = None
    audit: Audit | None = None

    @property
    def findings(self) -> list[Finding]:
        """Everything that was found, in the order of the parts."""
        return [
            *self.checked,
            *(self.proof.findings if self.proof else []),
            *(self.piloted or []),
            *(self.audit.findings if self.audit else []),
        ]

    def retold(self) -> "GateReport":
        """The report in the reader's language. What the auditor or the author wrote stays as it is."""
        if language() == "en":
            return self
        proof = self.proof and _retold_proof(self.proof)
        checked, piloted = (
            list(map(_retold_finding, self.checked)),
            self.piloted and list(map(_retold_finding, self.piloted)),
        )
        return GateReport(checked=checked, proof=proof, piloted=piloted, audit=self.audit)


def _retold_finding(finding: Finding) -> Finding:
    return replace(finding, message=retell(finding.message), hint=retell(finding.hint))


def _retold_proof(proof: Proof) -> Proof:
    levels = []
    for level in proof.levels:
        words = {
            "shown": [retell(claim) for claim in level.shown],
            "criteria": _retold(level.criteria, "detail"),
            "links": _retold(level.links, "detail"),
            "coverage": _retold(level.coverage, "label"),
        }
        levels.append(level.model_copy(update=words))
    findings, unproved = [_retold_finding(each) for each in proof.findings], _retold(proof.unproved, "what", "why")
    return proof.model_copy(update={"findings": findings, "unproved": unproved, "levels": levels})


def _retold(items: Sequence[Model], *fields: str) -> list[Model]:
    return [each.model_copy(update={name: retell(getattr(each, name)) for name in fields}) for each in items]


def read_report(session: Session, gate: Gate) -> GateReport:
    """The report that a gate signed, as it is stored. A person is shown it `retold`."""
    [(_, report)] = read_reports(session, [gate])
    return report


def read_reports(session: Session, gates: Sequence[Gate]) -> Iterator[tuple[Gate, GateReport]]:
    """`read_report` for many gates, in no set order, at the cost of one look at the branches."""
    intact = session.ledger().reports(*(gate.ladder for gate in gates))
    by_blob: dict[str, list[Gate]] = {}
    for gate in gates:
        if gate.report not in intact:
            message = t("The first gate's report on {ladder} is missing or was changed.", ladder=gate.ladder)
            raise Refused(message, t(RESTORE))
        by_blob.setdefault(intact[gate.report].entry.id, []).append(gate)
    for blob, data in session.repository.read_each(by_blob):
        try:
            report = GateReport.model_validate_json(data)
        except ValidationError as error:
            message = t("The report on {ladder} is damaged or in a newer format.", ladder=by_blob[blob][0].ladder)
            raise Refused(message, t("Update Ladder Studio.")) from error
        yield from ((gate, report) for gate in by_blob[blob])


def sandbox_for(session: Session, ladder: Ladder) -> Sandbox | None:
    """Where a ladder's code may run, out of sight of the workspace and the signing key."""
    return find_sandbox(ladder.meta.image, hide=[session.root, session.home])


def examine(
    session: Session,
    ladder: Ladder,
    progress: Progress,
    *,
    judge: "Judge | None" = None,
    compare: bool = True,
    remembering: bool = False,
) -> GateReport:
    """Run `check` and, if that finds no error, `prove`, under the signed policy. `compare` looks for near-copies.

    Only an author's own rehearsal is `remembering` what their last proof worked out.
    """
    from studio.author.holding import disagreements_in
    from studio.check.copies import find_twins
    from studio.check.ladder import check_ladder
    from studio.prove.prove import prove_ladder

    progress(t("Checking {id}", id=ladder.id), 0, 0)
    others = [folder for folder in ladder_folders(session.root) if folder.name != ladder.id]
    twins = find_twins([ladder.path], [*others, ladder.path], f"gate sketches {session.root}") if compare else {}
    checked = check_ladder(ladder, session.policy, twin=twins.get(ladder.path))
    if errors_in(checked):
        return GateReport(checked=checked)
    checked += disagreements_in(ladder, session.policy, progress)
    sandbox = sandbox_for(session, ladder)
    proof = prove_ladder(
        ladder, session.policy, sandbox=sandbox, judge=judge, progress=progress, remembering=remembering
    )
    return GateReport(checked=checked, proof=proof)


def gate_summary(gate: Gate) -> str:
    """The first gate in a line. What did not run, or was waived, never reads as passed."""
    check, proof, audit = map(result_name, (gate.check, gate.proof, gate.audit))
    if gate.audit is GateResult.WAIVED:
        audit = t("waived by {handle}: {why}", handle=gate.by, why=gate.waiver)
    elif gate.model:
        audit += f" ({gate.model})"
    words = t("check {check}; proof {proof}; audit {audit}", check=check, proof=proof, audit=audit)
    if gate.attempts is None:
        return t("{results}; not piloted", results=words)
    return t(
        "{results}; pilot {pilot} ({agent})", results=words, pilot=result_name(gate.pilot), agent=gate.attempts.agent
    )


def result_name(result: GateResult) -> str:
    """How one part of the first gate went, in words."""
    longer = {
        GateResult.PARTIAL: t("partly run"),
        GateResult.NOT_RUN: t("not run"),
        GateResult.DISPUTED: t("disputed by the author"),
    }
    return longer.get(result) or t(result.value)
