"""Print a script that completes commands and options in your shell.

Save it once, and load that file from your shell's profile, as with `source ~/.studio-completion` in ~/.bashrc.

Example:
  studio completion bash > ~/.studio-completion
"""

import argparse

from studio.cli.parser import build_parser, command_modules
from studio.cli.reply import Reply


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shell", choices=["bash", "zsh", "fish", "tcsh", "powershell"], help="the shell that you use")


def run(args: argparse.Namespace) -> Reply:
    import shtab

    script = shtab.complete(build_parser(command_modules()), args.shell)
    return Reply({"script": script}, script)
