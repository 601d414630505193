"""The engines that need Harbor: for its harnesses' adapters, and for its back ends."""

import json
import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from studio.base.errors import BadInput
from studio.harbor.harness import Harness
from studio.harbor.link import Link
from studio.harbor.remote import Backend, HarborSandbox
from studio.ladder.ladder import Ladder
from studio.llm.budget import Budget
from studio.run.agents.choose import HARNESSES, WITHOUT_CODE, client_for
from studio.run.environment.engine import ThisMachine, require_sockets
from studio.run.environment.local import local_environment
from studio.run.plan import Survey
from studio.run.protocol import Agent, Environment
from studio.run.storage.record import Contestant
from studio.run.storage.store import Store


class WithHarnesses(ThisMachine):
    """This machine, able to start other makers' agents too. `programs` holds theirs, unless the sandbox does."""

    def __init__(self, programs: Path | None = None) -> None:
        super().__init__()
        self._programs = programs

    def agent(self, contestant: Contestant, budget: Budget) -> Agent:
        if contestant.harness in HARNESSES and (client := client_for(contestant, budget)):
            return Harness(contestant, client, self._programs)
        return super().agent(contestant, budget)


class OnHarbor(WithHarnesses):
    """Runs each climb's commands in an environment of Harbor's. The protocol, apps, keys and grading stay here."""

    def __init__(self, backend: str, options: Sequence[str] = (), programs: Path | None = None) -> None:
        """Each of `options` is NAME=VALUE, as for Harbor's own --environment-kwarg."""
        super().__init__(programs)
        self._backend = Backend(backend, dict(map(_option, options)))

    def prepare(self, contestant: Contestant, survey: Survey, private: Sequence[Path]) -> str | None:
        require_sockets(contestant, survey)
        with closing(Link(os.environ)) as link:
            link.call("backend.check", backend=self._backend.name, options=self._backend.options)
        names = {HarborSandbox(self._backend, image, Path()).name for image in survey.images}
        return None if contestant.harness in WITHOUT_CODE else ", ".join(sorted(names))

    @contextmanager
    def environment(self, ladder: Ladder, store: Store, scratch: Path) -> Iterator[Environment]:
        scratch.mkdir(parents=True, exist_ok=True)
        with (
            tempfile.TemporaryDirectory(dir=scratch, ignore_cleanup_errors=True) as folder,
            closing(HarborSandbox(self._backend, ladder.meta.image, Path(folder))) as sandbox,
            local_environment(ladder, store, sandbox, scratch) as environment,
        ):
            yield environment


def _option(pair: str) -> tuple[str, Any]:
    name, equals, value = pair.partition("=")
    if not (name and equals):
        raise BadInput(f"'{pair}' is not NAME=VALUE.")
    try:
        return name, json.loads(value)
    except ValueError:
        return name, value
