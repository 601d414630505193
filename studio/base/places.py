"""Where a person's own files and the package's shipped files are."""

from pathlib import Path


def studio_home() -> Path:
    """The folder of this person's keys, settings and recovery files. Two homes are two people."""
    return Path.home() / ".ladder-studio"


def cache_folder(purpose: str) -> Path:
    """A folder of things that can always be deleted. It may not exist yet."""
    return studio_home() / "cache" / purpose


def shipped(name: str) -> Path:
    """The package's `ladders`, `review` or `schemas` folder, in a wheel or in a checkout."""
    package = Path(__file__).parent.parent
    installed = package / "shipped" / name
    return installed if installed.is_dir() else package.parent / name
