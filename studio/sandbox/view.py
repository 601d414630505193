"""What a bubblewrap sandbox shows of this machine: the system's programs and this Python, read-only."""

import os
import site
import sys
import sysconfig
from collections.abc import Iterable
from pathlib import Path

from studio.ladder.workspace import find_workspace

_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64")
_SYSTEM_SETTINGS = ("/etc/alternatives", "/etc/ld.so.cache", "/etc/fonts")
_PYTHON = "/studio/python"
_COMMANDS = "/studio/commands"
_PACKAGES = "/studio/packages"
_LIBRARIES = "/studio/lib"
_OURS = Path(__file__).resolve().parent.parent


def machine_view(hide: Iterable[Path]) -> tuple[list[str], dict[str, str]]:
    """bubblewrap's arguments, and the variables that go with them. Folders in `hide` appear nowhere."""
    shown: dict[str, Path] = {}
    links: dict[str, str] = {}
    for name in (*_SYSTEM, *_SYSTEM_SETTINGS):
        if name in _SYSTEM and os.path.islink(name):
            links[name] = os.readlink(name)
        elif os.path.exists(name):
            shown[name] = Path(name)
    shown |= {f"/etc/{name}": _OURS / "sandbox" / "etc" / name for name in ("passwd", "group", "hosts")}
    env = {"PATH": f"{_COMMANDS}:/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin", "USER": "agent"}
    python = _show_python(shown, env)
    links |= {f"{_COMMANDS}/python3": python, f"{_COMMANDS}/python": python}
    arguments = [word for inside, outside in shown.items() for word in ("--ro-bind", str(outside), inside)]
    arguments += [word for inside, target in links.items() for word in ("--symlink", target, inside)]
    arguments += [word for inside in _masks(shown, hide) for word in ("--tmpfs", inside, "--remount-ro", inside)]
    return arguments, env


def _show_python(shown: dict[str, Path], env: dict[str, str]) -> str:
    """Show this interpreter and its libraries under neutral names, since they often live in a home or a checkout."""
    packages = Path(sysconfig.get_path("purelib"))
    if packages.is_dir():
        shown[_PACKAGES] = packages
        env["PYTHONPATH"] = _PACKAGES
    program = Path(getattr(sys, "_base_executable", sys.executable)).resolve()
    prefix = Path(sys.base_prefix).resolve()
    if prefix.is_relative_to("/usr") and program.is_relative_to("/usr"):
        return str(program)
    shown[f"{_PYTHON}/bin/python3"] = program
    shown |= {f"{_PYTHON}/{name}": prefix / name for name in {"lib", sys.platlibdir} if (prefix / name).is_dir()}
    shared = prefix / "lib" / str(sysconfig.get_config_var("INSTSONAME"))
    if ".so" in shared.name and shared.is_file():
        shown[f"{_LIBRARIES}/{shared.name}"] = shared
        env["LD_LIBRARY_PATH"] = _LIBRARIES
    return f"{_PYTHON}/bin/python3"


def _masks(shown: dict[str, Path], hide: Iterable[Path]) -> list[str]:
    """The places inside where something private would show through a system folder."""
    # Our own package ships the example ladders, answers included, and a checkout holds more.
    private = [*hide, Path.home(), _OURS]
    private += [_OURS.parent] if (_OURS.parent / "pyproject.toml").exists() else []
    private += [root] if (root := find_workspace()) else []
    private += map(Path, site.getsitepackages([sys.base_prefix]) if f"{_PYTHON}/bin/python3" in shown else [])
    folders = {path.resolve() for path in private if path.is_dir()}
    masks = {
        Path(inside) / folder.relative_to(real)
        for inside, real in ((inside, outside.resolve()) for inside, outside in shown.items())
        for folder in folders
        if real in folder.parents
    }
    return sorted(str(mask) for mask in masks if masks.isdisjoint(mask.parents))
