"""Harbor's adapters for four harnesses, changed so that each keeps its memory in the agent's home.

An adapter is run against an environment that only writes down its commands. They then run as one script, in
whichever sandbox the run uses, so an adapter never holds a real key or reaches a machine.
"""

import json
import logging
import re
import shlex
import tempfile
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from harbor.agents.factory import AgentFactory
from harbor.environments.base import ExecResult
from harbor.models.agent.context import AgentContext
from harbor.models.agent.name import AgentName
from harbor.models.task.config import MCPServerConfig

_PROMPT = "THE_PROMPT_GOES_HERE"
_LOGS = "/logs/agent"


@dataclass(frozen=True)
class _Changes:
    options: dict[str, Any] = field(default_factory=dict)
    edits: dict[str, str] = field(default_factory=dict)
    """Patterns in the adapter's commands and their replacements. Each must be found, or Harbor has changed."""


def _changes(harness: str, kept: str, anthropic: bool, resume: bool) -> _Changes:
    api = {"model_api_format": "anthropic_messages" if anthropic else "openai_chat_completions"}
    if harness == "codex":
        # Codex's own provider would first try WebSockets, which the relay does not pass.
        provider = {"name": "relay", "env_key": "OPENAI_API_KEY", "wire_api": "responses"}
        config = {"model_provider": "relay", "model_providers": {"relay": provider}, "features": {"memories": True}}
        # Its home and its logs become one folder, which is then neither copied nor deleted.
        edits = {r"(?s).*cp -R \"\$CODEX_HOME/sessions\".*": "true", r"rm -rf /tmp/codex-secrets \S+": "true"}
        edits |= {r"rm -rf \"\$CODEX_HOME/sessions\"\ncp -R .*": ""} if resume else {}
        edits |= {r"chown -R \S+ \S+": "true", "/installed-agent/codex-home": kept}
        return _Changes({"config": config, "disable_web_search": True}, edits)
    if harness == "hermes":
        edits = {"/tmp/hermes": f"{kept}/home", r"(memory|user_profile)_enabled: false": r"\1_enabled: true"}
        # A filter by source finds only sessions that have ended, and this one is to go on.
        named = f"--session-id \"$(sed -n 's/^session_id: //p' {_LOGS}/hermes.txt | tail -n 1)\""
        edits |= {"--source oneshot": named} | ({"--resume latest": "--continue"} if resume else {})
        return _Changes(api, edits)
    if harness == "openclaw":
        # Its notes would otherwise lie among the deliverables, and be left behind with each ladder's files.
        config = {"agents": {"defaults": {"workspace": f"{kept}/workspace", "cwd": "/work"}}}
        edits = {r"\. ~/\.nvm/nvm\.sh && nvm use 24 && ": "", r"--workspace \.": f"--workspace {kept}/workspace"}
        # A log line after the JSON result would hide it from the adapter.
        edits |= {"2>&1 </dev/null": "</dev/null"}
        return _Changes({**api, "openclaw_config": config, "disable_web_search": True}, edits)
    return _Changes({"disable_web_search": True})


class _Recorder:
    """As much of an environment as an adapter's `run` uses."""

    default_user = None

    def __init__(self) -> None:
        self.commands: list[str] = []

    async def exec(self, command: str, env: dict[str, str] | None = None, **options: Any) -> Any:
        exports = "".join(f"export {name}={shlex.quote(value)}\n" for name, value in (env or {}).items())
        self.commands.append(exports + command)
        # The one answer that an adapter insists on. It goes into a `chown` that is edited out.
        return ExecResult(stdout="CODEX_RUNTIME_ID 0 0", return_code=0)

    async def upload_file(self, source_path: Path, target_path: str) -> None:
        self.commands.append(_writing(Path(source_path), target_path))


def _writing(source: Path, target: str) -> str:
    return f"printf %s {shlex.quote(source.read_text(encoding='utf-8'))} > {shlex.quote(target)}"


def _adapter(harness: str, folder: str, model: str, **options: Any) -> Any:
    return AgentFactory.create_agent_from_name(
        AgentName(harness),
        logs_dir=Path(folder),
        model_name=model,
        logger=logging.getLogger("adapter"),
        environment_logs_dir=PurePosixPath(_LOGS),
        **options,
    )


async def script(harness: str, model: str, env: dict[str, str], kept: str, apps: bool, resume: bool) -> str:
    """A bash script for one turn, which takes the prompt on stdin. With `resume`, it carries the last session on."""
    anthropic, recorder = "ANTHROPIC_BASE_URL" in env, _Recorder()
    changes = _changes(harness, kept, anthropic, resume)
    servers = [MCPServerConfig(name="apps", transport="stdio", command="app", args=["--mcp"])] if apps else []
    with tempfile.TemporaryDirectory() as folder:
        adapter = _adapter(harness, folder, model, extra_env=env, mcp_servers=servers, **changes.options)
        # OpenClaw's adapter cannot resume, but the program carries on its main session unasked.
        turn = adapter.resume if resume and adapter.capabilities.resume else adapter.run
        await turn(_PROMPT, recorder, AgentContext())
        # An adapter may count on its log folder being mounted.
        commands = [_writing(path, f"{_LOGS}/{path.name}") for path in Path(folder).glob("*.json")] + recorder.commands
    for pattern, replacement in changes.edits.items():
        if not any(re.search(pattern, command) for command in commands):
            raise ValueError(f"This version's {harness} adapter is not one whose memory we can keep. Use Harbor 0.26.")
        commands = [re.sub(pattern, replacement, command) for command in commands]
    main = next(at for at, command in enumerate(commands) if _PROMPT in command)
    steps = [f"(\n{each}\n)".replace(_LOGS, kept).replace(_PROMPT, '"$prompt"') for each in commands]
    return "\n".join(
        [
            f"prompt=$(cat); mkdir -p {kept}; set -o pipefail",
            *(f"{step} >&2 || exit" for step in steps[:main]),
            f"{steps[main]} | tail -c 4000; status=$?",
            *(f"{step} >/dev/null" for step in steps[main + 1 :]),
            "exit $status",
        ]
    )


async def transcript(harness: str, model: str, folder: str) -> dict[str, Any]:
    """The harness's whole session in ATIF, from a copy of its logs."""
    adapter, path = _adapter(harness, folder, model), Path(folder, "trajectory.json")
    path.unlink(missing_ok=True)
    adapter.populate_context_post_run(AgentContext())
    return dict(json.loads(path.read_bytes())) if path.exists() else {}
