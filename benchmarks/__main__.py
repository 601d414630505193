"""Run every benchmark beside its peer, and print the results as Markdown tables. Exits 1 if a target is missed.

    python -m benchmarks [JOB…] [--quick] [--json FILE]

Install the peers first with .ci/install-peers, and keep the machine otherwise idle.
"""

import argparse
import compileall
import importlib
import json
import os
import platform
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path

from benchmarks.tables import cost, misses, name, tables
from benchmarks.timing import ROOT, commands_timed
from studio.cli.parser import command_modules


def jobs() -> list[str]:
    """The modules here that measure something."""
    paths = sorted(Path(__file__).parent.glob("[a-z]*.py"))
    return [path.stem for path in paths if "\ndef measure(" in path.read_text(encoding="utf-8")]


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__.partition("\n")[0])
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=f"some of: {', '.join(jobs())}")
    parser.add_argument("--quick", action="store_true", help="fewer runs, and not the largest sizes")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write every figure here")
    args = parser.parse_args()
    if unknown := set(args.jobs) - set(jobs()):
        parser.error(f"no such job: {', '.join(unknown)}")
    # An installed package has its bytecode, as the peers do, and a checkout may not.
    compileall.compile_dir(ROOT / "studio", quiet=1)
    print(f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}\n")
    timings = []
    for job in args.jobs or jobs():
        with tempfile.TemporaryDirectory(prefix=f"benchmark-{job}-", ignore_cleanup_errors=True) as scratch:
            for timing in importlib.import_module(f"benchmarks.{job}").measure(Path(scratch), args.quick):
                timings.append(timing)
                print(f"{name(timing)}: {cost(timing.ours)}", file=sys.stderr, flush=True)
                if args.json:
                    args.json.write_text(json.dumps(list(map(asdict, timings)), indent=1), encoding="utf-8")
    missed = list(misses(timings))
    # The workbench is timed in a terminal.
    untimed = [] if args.jobs else sorted(set(command_modules()) - commands_timed - {"open"})
    missed += [f"{command}: not timed" for command in untimed]
    print(tables(timings), "## Missed\n", "\n".join(f"- {each}" for each in missed) or "Nothing.", sep="\n")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
