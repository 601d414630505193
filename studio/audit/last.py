"""An author's own rehearsal of the audit, kept in their home folder so that the editor can offer its fixes."""

import os
from pathlib import Path

from studio.audit.questions import read_questions
from studio.audit.record import Audit
from studio.base.progress import Progress, silent
from studio.ladder.policy import read_policy
from studio.ladder.read import read_ladder
from studio.ladder.workspace import find_workspace
from studio.llm.budget import Budget
from studio.llm.cache import Cache, cache_key


def last_audit(folder: Path) -> Audit | None:
    """The latest rehearsal on the ladder in a folder. The ladder may have changed since."""
    return Cache("audit/last", Audit).get(_key(folder))


class Rehearsal:
    """A working folder's audit. Making one runs `check` and `prove` and works out `estimate`, calling no model."""

    def __init__(
        self,
        folder: Path,
        progress: Progress = silent,
        *,
        model: str | None = None,
        refuter: str | None = None,
        budget: Budget | None = None,
    ) -> None:
        from studio.audit.audit import Auditor
        from studio.audit.known import already_found
        from studio.sandbox.find import find_sandbox

        self._ladder, root = read_ladder(folder), find_workspace(folder)
        self._ladder.require_readable()
        self._policy = read_policy(root)
        sandbox = find_sandbox(self._ladder.meta.image, hide=[self._ladder.path])
        self._auditor = Auditor(read_questions(root), model, refuter, budget=budget, sandbox=sandbox)
        self.known = already_found(self._ladder, self._policy, sandbox, progress)
        self.estimate = self._auditor.estimate(self._ladder, self.known)

    def run(self, progress: Progress = silent) -> Audit:
        """Audit the ladder, and keep the result for `last_audit`."""
        audit = self._auditor.audit(self._ladder, self._policy, self.known, progress)
        Cache("audit/last", Audit).put(_key(self._ladder.path), audit)
        return audit


def _key(folder: Path) -> str:
    return cache_key(os.path.realpath(folder))
