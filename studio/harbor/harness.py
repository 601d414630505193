"""Claude Code, Codex, Hermes-Agent and OpenClaw as agents. Each reaches one model, through the relay."""

import os
import tempfile
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from studio.base.errors import BadInput, Unfinished
from studio.base.files import copy_tree, list_folder
from studio.base.text import shorten
from studio.harbor.link import HarborError, Link, harbor_python
from studio.llm.client import Client
from studio.run.local import HOME
from studio.run.protocol import Environment, Task, Work
from studio.run.record import Contestant
from studio.run.relay.server import relaying
from studio.run.transcript import output_of, said

PROGRAM = {"claude-code": "claude", "codex": "codex", "hermes": "hermes", "openclaw": "openclaw"}
MAX_LOG_BYTES = 512 << 20
_INSIDE = "/studio/harness"
_KEPT = ".harness"
_OUTPUT_CHARACTERS = 4000


class Harness:
    """See `protocol.Agent`. Its conversation is the session's id, and the steps that transcripts already hold."""

    def __init__(self, contestant: Contestant, client: Client, programs: Path | None) -> None:
        self.contestant, self._client = contestant, client
        name, anthropic = contestant.harness, client.endpoint.anthropic
        if name == ("codex" if anthropic else "claude-code"):
            api = "OpenAI's Responses API" if anthropic else "Anthropic's Messages API"
            hint = f"Name a model as {'openai' if anthropic else 'anthropic'}/NAME."
            raise BadInput(f"{name} speaks only {api}, and {contestant.model} does not.", hint)
        if programs and not (programs / "bin" / PROGRAM[name]).exists():
            raise BadInput(f"There is no {programs / 'bin' / PROGRAM[name]}.", "Install the harness there first.")
        harbor_python()
        self._mounts = {_INSIDE: programs} if programs else {}
        self._named = {"harness": name, "model": f"{'anthropic' if anthropic else 'openai'}/{client.endpoint.name}"}

    def work(self, task: Task, environment: Environment) -> Work:
        before, program = task.conversation or {}, PROGRAM[self.contestant.harness]
        apps = bool(environment.apps and environment.apps.unlocked)
        # An adapter takes keys and logins from its variables and its home, so it is given none of ours.
        with (
            tempfile.TemporaryDirectory(prefix="studio-") as scratch,
            closing(Link({"HOME": scratch, "PATH": os.defpath})) as link,
        ):
            with relaying(self._client) as relay:
                turn = {"env": relay.env, "kept": f"{HOME}/{_KEPT}", "apps": apps, "session": before.get("session")}
                script = link.call("adapters.script", **self._named, **turn)
                result = environment.execute(
                    relay.command(["bash", "-c", f'PATH="{_INSIDE}/bin:$PATH"\n{script}']),
                    seconds=task.seconds,
                    stdin=task.news if before else task.prompt,
                    read_only={**relay.mounts, **self._mounts},
                    stop=task.stop,
                )
            output = output_of(result, _OUTPUT_CHARACTERS)
            if not relay.usage.calls and not result.exceeded:
                hint = f"Check --model, and that {program} is in --programs or in the sandbox's image."
                raise Unfinished(f"{program} ended without a reply from its model: {shorten(output[-600:], 600)}", hint)
            session = self._session(link, environment.home, Path(scratch, "logs"))
        steps = [step for step in session.get("steps", ()) if step["source"] == "agent"]
        # A harness that began a new session, or logs one turn at a time, has no steps to skip.
        marks = [str(step.get("tool_calls") or step["message"])[:200] for step in steps]
        seen = before.get("seen", 0) if marks[:1] == before.get("first") else 0
        fresh = steps[seen:] or [said("agent", output)]
        kept = {"session": session.get("session_id"), "seen": len(steps), "first": marks[:1]} if steps else before
        about = said("system", f"{self.contestant.harness} {session.get('agent', {}).get('version', '')}".strip())
        message = fresh[-1]["message"] if result.ok and steps[seen:] else "" if result.ok else output
        stopped = result.exceeded or (None if result.ok else "error")
        return Work(str(message), [about, *fresh], relay.usage, kept or None, stopped)

    def _session(self, link: Link, home: Path, copy: Path) -> dict[str, Any]:
        """The logs are the agent's to write, so Harbor reads a copy without links, and may find nothing."""
        files = list_folder(home / _KEPT).files
        logs = {name: path for name, path in files.items() if name.endswith((".jsonl", ".txt"))}
        with suppress(HarborError, OSError):
            if sum(path.stat().st_size for path in logs.values()) <= MAX_LOG_BYTES:
                copy_tree(logs, copy)
                return link.call("adapters.transcript", **self._named, folder=str(copy)) or {}
        return {}
