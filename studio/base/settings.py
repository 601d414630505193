"""A person's own settings. They never come from a workspace, which other people can write to."""

import json
import os

from studio.base.errors import BadInput
from studio.base.files import write_atomic
from studio.base.places import studio_home

FORMAT = 1

KNOWN = {
    "language": "The interface's language: en or zh.",
    "judge": "The model that decides judged criteria when --judge is not given.",
    "second_judge": "A model of another family that confirms the judge's verdicts.",
    "auditor": "The model that audits ladders when --model is not given.",
    "second_auditor": "The model that tries to refute the auditor's findings.",
    "assistant": "The model that suggests criteria while you write.",
    "api_base": "The address of a model server of your own.",
    "spending_cap": "The most, in US dollars, that one command may spend on models.",
    "sandbox": "Which sandbox to use: auto, bubblewrap, docker, podman or none.",
    "image": "The container image for ladders that name none.",
    "workspace": "The workspace that `studio` opens when started outside one.",
}


def stored_settings() -> dict[str, str]:
    """What the settings file holds."""
    path = studio_home() / "settings.json"
    try:
        document = json.loads(path.read_bytes())
        if document.get("format", FORMAT) > FORMAT:
            raise BadInput(f"{path} was written by a newer Ladder Studio.", "Update Ladder Studio.")
        return {str(name): str(value) for name, value in document["settings"].items()}
    except FileNotFoundError:
        return {}
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise BadInput(f"{path} is not a settings file: {error}.", "Mend it or delete it.") from error


def setting(name: str) -> str | None:
    """One setting: the environment's STUDIO_<NAME> if set, else the stored value."""
    return os.environ.get(f"STUDIO_{name.upper()}") or stored_settings().get(name)


def interface_language() -> str:
    """The language in which this person reads findings and screens."""
    return (setting("language") or "en").lower()


def save_setting(name: str, value: str | None) -> None:
    """Store a setting, or forget it."""
    settings = {key: text for key, text in {**stored_settings(), name: value}.items() if text}
    document = json.dumps({"format": FORMAT, "settings": settings}, indent=2)
    write_atomic(studio_home() / "settings.json", document + "\n", mode=0o600)
