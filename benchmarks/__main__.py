"""Run every benchmark beside its peer, and print the results as a Markdown table.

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

from benchmarks.timing import ROOT, Timing


def jobs() -> list[str]:
    """The modules here that measure something."""
    paths = sorted(Path(__file__).parent.glob("[a-z]*.py"))
    return [path.stem for path in paths if "\ndef measure(" in path.read_text(encoding="utf-8")]


def seconds(value: float) -> str:
    return f"{value * 1000:.0f} ms" if value < 0.1 else f"{value:.2f} s" if value < 10 else f"{value:.1f} s"


def row(timing: Timing) -> str:
    ours, peer = timing.ours, timing.peer
    if timing.most_ratio is not None:
        target = f"ratio ≤ {timing.most_ratio:.2g}"
    else:
        target = "" if timing.most_seconds is None else f"≤ {timing.most_seconds:g} s"
    cells = [
        timing.job,
        seconds(ours.seconds),
        f"{ours.peak_mb:.0f} MB" if ours.peak_mb else "",
        timing.peer_name and f"{timing.peer_name}: {seconds(peer.seconds) if peer else 'not installed'}",
        f"{ours.seconds / peer.seconds:.2f}" if peer else "",
        target + {True: ": met", False: ": **missed**", None: ""}[timing.met],
    ]
    return f"| {' | '.join(cells)} |"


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
    print("| Job | Time | Peak memory | Peer | Ratio | Target |\n|---|---|---|---|---|---|", flush=True)
    timings = []
    for job in args.jobs or jobs():
        with tempfile.TemporaryDirectory(prefix=f"benchmark-{job}-", ignore_cleanup_errors=True) as scratch:
            for timing in importlib.import_module(f"benchmarks.{job}").measure(Path(scratch), args.quick):
                timings.append(timing)
                print(row(timing), flush=True)
    if args.json:
        args.json.write_text(json.dumps([asdict(timing) for timing in timings], indent=1), encoding="utf-8")
    return 1 if any(timing.met is False for timing in timings) else 0


if __name__ == "__main__":
    sys.exit(main())
