"""One environment on any of Harbor's back ends, with its network off."""

import os
import tempfile
from pathlib import Path
from typing import Any

from harbor.environments.factory import EnvironmentFactory
from harbor.models.task.config import EnvironmentConfig, NetworkPolicy
from harbor.models.trial import config, paths

_NO_NETWORK = "services:\n  main:\n    network_mode: none\n    init: true\n    pids_limit: 4096\n"
_COMPOSED = ("docker", "podman")
"""Harbor's own way of shutting their network needs another image, and leaves a proxy running beside the agent."""
_started: list[Any] = []
_folder = tempfile.TemporaryDirectory(prefix="studio-harbor-")
"""Not the run's scratch folder, which may be gone before the environment has been stopped."""


def _config(backend: str, options: dict[str, Any], **more: Any) -> Any:
    if ":" not in backend and backend not in (names := EnvironmentFactory.registered_names()):
        raise ValueError(f"There is no back end '{backend}'. They are: {', '.join(names)}.")
    return config.EnvironmentConfig(**{"import_path" if ":" in backend else "type": backend}, kwargs=options, **more)


async def check(backend: str, options: dict[str, Any]) -> None:
    """Fail now if the back end lacks a library, a program or a key."""
    chosen = _config(backend, options)
    EnvironmentFactory.validate_options(chosen)
    EnvironmentFactory.run_preflight(chosen.type, chosen.import_path, options)


async def start(backend: str, options: dict[str, Any], image: str, memory_mb: int) -> None:
    """A back end that cannot shut the network refuses."""
    folder = _folder.name
    trial, compose = paths.TrialPaths(Path(folder, "trial")), Path(folder, "no-network.yaml")
    trial.mkdir()
    Path(folder, "environment").mkdir()
    compose.write_text(_NO_NETWORK, encoding="utf-8")
    environment = EnvironmentFactory.create_environment_from_config(
        config=_config(backend, options, extra_docker_compose=[compose] if backend in _COMPOSED else []),
        environment_dir=Path(folder, "environment"),
        environment_name="ladder",
        session_id=f"ladder-{os.urandom(6).hex()}",
        trial_paths=trial,
        task_env_config=EnvironmentConfig(docker_image=image, memory_mb=memory_mb, workdir="/"),
        network_policy=NetworkPolicy(network_mode="public" if backend in _COMPOSED else "no-network"),
    )
    _started.append((environment, backend))
    await environment.start(force_build=False)


async def execute(command: str, seconds: int) -> str:
    """What a command printed, run as root."""
    result = await _started[0][0].exec(command, timeout_sec=seconds, user="root")
    return f"{result.stdout or ''}\n{result.stderr or ''}"


async def upload(source: str, target: str) -> None:
    """Copy a file in."""
    await _started[0][0].upload_file(Path(source), target)


async def download(source: str, target: str) -> None:
    """Copy a file out."""
    await _started[0][0].download_file(source, Path(target))


async def stop() -> None:
    """Remove the environment. On this machine, Harbor's `delete` could take the user's image with it."""
    for environment, backend in _started:
        await environment.stop(delete=backend not in _COMPOSED)
