"""Building the argument parser from the command modules, importing only those that are needed."""

import argparse
import importlib
import os
from collections.abc import Iterable
from typing import NoReturn

from studio import __version__
from studio.base.errors import BadInput
from studio.cli import commands


class Parser(argparse.ArgumentParser):
    """Raises wrong usage as our own error, so that --json can report it too."""

    def error(self, message: str) -> NoReturn:
        raise BadInput(f"{message[:1].upper()}{message[1:]}.", f"See `{self.prog} --help`.")


def command_modules() -> dict[str, str]:
    """Each command's name and the module that implements it."""
    stems = sorted(name[:-3] for name in os.listdir(commands.__path__[0]) if name.endswith(".py") and name[0] != "_")
    return {stem.rstrip("_").replace("_", "-"): f"{commands.__name__}.{stem}" for stem in stems}


def build_parser(names: Iterable[str]) -> Parser:
    """A parser that knows the named commands."""
    parser = Parser(
        prog="studio",
        description="Write, prove, review and run five-level benchmark tasks. With no command, opens the workbench.",
        epilog="New here? Try `studio demo`. Every command has --help, with an example.",
    )
    parser.add_argument("--version", action="version", version=f"Ladder Studio {__version__}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND")
    modules = command_modules()
    for name in names:
        module = importlib.import_module(modules[name])
        description, _, example = (module.__doc__ or "").partition("\nExample")
        command = subparsers.add_parser(
            name,
            help=description.partition("\n")[0],
            description=description,
            epilog=example and f"Example{example}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        module.arguments(command)
        command.set_defaults(run_command=module.run, json=False, yes=False)
        _add_shared_options(command)
    return parser


def _add_shared_options(parser: argparse.ArgumentParser) -> None:
    """Give a command, and each of its own subcommands, --json and --yes."""
    shared = (("--json", "print one JSON document"), ("--yes", "confirm without asking"))
    for flag, help in shared:
        parser.add_argument(flag, action="store_true", default=argparse.SUPPRESS, help=help)
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for inner in set(action.choices.values()):
                _add_shared_options(inner)
