"""The least that Harbor needs to run a task under bubblewrap. It is imported by Harbor's own Python, for timing."""

import asyncio
import shutil
import tempfile
from pathlib import Path

from harbor.environments.base import BaseEnvironment, ExecResult

SYSTEM = ("/usr", "/bin", "/lib", "/lib64", "/etc/alternatives")


class Bubblewrap(BaseEnvironment):
    """The task's root is a temporary folder, with this machine's programs bound into it."""

    @staticmethod
    def type():
        return "bubblewrap"

    def _validate_definition(self):
        """There is no image to define."""

    def _outside(self, path):
        return self.root / str(path).lstrip("/")

    async def start(self, force_build):
        self.root = Path(tempfile.mkdtemp())
        for name in ("work", "tmp", "logs/agent", "logs/verifier", "logs/artifacts"):
            self._outside(name).mkdir(parents=True)

    async def stop(self, delete):
        shutil.rmtree(self.root)

    async def upload_file(self, source_path, target_path):
        shutil.copy(source_path, self._outside(target_path))

    async def upload_dir(self, source_dir, target_dir):
        shutil.copytree(source_dir, self._outside(target_dir), dirs_exist_ok=True)

    async def download_file(self, source_path, target_path):
        shutil.copy(self._outside(source_path), target_path)

    async def download_dir(self, source_dir, target_dir):
        shutil.copytree(self._outside(source_dir), target_dir, dirs_exist_ok=True)

    async def exec(self, command, cwd=None, env=None, timeout_sec=None, user=None):
        binds = [word for path in SYSTEM for word in ("--ro-bind-try", path, path)]
        process = await asyncio.create_subprocess_exec(
            *("bwrap", "--unshare-all", "--bind", self.root, "/", *binds, "--proc", "/proc", "--dev", "/dev"),
            *("--chdir", cwd or "/work", "bash", "-c", command),
            env={"PATH": "/usr/bin:/bin", **(env or {})},
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.PIPE,
        )
        out, err = await process.communicate()
        return ExecResult(stdout=out.decode(), stderr=err.decode(), return_code=process.returncode)
