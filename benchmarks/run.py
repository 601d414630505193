"""`studio run --agent solve` against Harbor's oracle, both on bubblewrap, with the same one-line scripts."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

from benchmarks.timing import STUDIO, Cost, Timing, peer_program, time_process
from studio.base.files import remove, write_atomic

LEVELS = range(1, 6)
PEER = "harbor run -a oracle"


def _write(folder: Path, files: dict[str, str]) -> Path:
    for name, text in files.items():
        write_atomic(folder / name, text, mode=0o777 if name.endswith(".sh") else 0o666, durable=False)
    return folder


def _script(index: int, level: int) -> str:
    return f"#!/bin/bash\necho {index * 10 + level} > answer-{level}.txt\n"


def _ladder(folder: Path, index: int) -> Path:
    files = {"ladder.yaml": "format: 1\ntitle: T\ndomain: business\nrole: R\nlanguage: en\nauthors: [a]\nsummary: S\n"}
    for n in LEVELS:
        criterion = f"{{id: a, target: T, expected: {index * 10 + n}, evidence: answer-{n}.txt, check: contains}}"
        files |= {
            f"level-{n}/brief.md": "Write the number.\n",
            f"level-{n}/level.yaml": f"title: T\ndeliverables: [answer-{n}.txt]\n",
            f"level-{n}/rubric.yaml": f"sections: [{{title: S, criteria: [{criterion}]}}]\n",
            f"level-{n}/reference/answer-{n}.txt": f"{index * 10 + n}\n",
            f"level-{n}/solve.sh": _script(index, n),
        }
    return _write(folder, files)


def _task(folder: Path, index: int) -> Path:
    steps = "".join(f'\n[[steps]]\nname = "level-{n}"\nmin_reward = 1.0\n' for n in LEVELS)
    files = {"task.toml": f'[environment]\nworkdir = "/work"\n{steps}', "environment/Dockerfile": "FROM scratch\n"}
    for n in LEVELS:
        check = f"grep -cx {index * 10 + n} answer-{n}.txt > /logs/verifier/reward.txt"
        files |= {
            f"steps/level-{n}/instruction.md": "Write the number.\n",
            f"steps/level-{n}/solution/solve.sh": _script(index, n),
            f"steps/level-{n}/tests/test.sh": f"#!/bin/bash\n{check}\n",
        }
    return _write(folder, files)


def _ours(scratch: Path, ladders: list[Path], runs: int) -> Cost:
    out = scratch / "run"
    argv = [*STUDIO, "run", *ladders, "--agent", "solve", "--out", out]
    cost = time_process(argv, home=scratch, runs=runs, before=lambda: remove(out), env={"STUDIO_SANDBOX": "bubblewrap"})
    from studio.run.results.score import completion
    from studio.run.storage.folder import read_run

    if completion(read_run(out)) != (1, 1):
        raise RuntimeError("The solve scripts did not clear their ladders.")
    return cost


def _harbor(scratch: Path, tasks: Path, count: int, runs: int) -> Cost | None:
    if not (harbor := peer_program("harbor")):
        return None
    jobs = scratch / "jobs"
    argv = [harbor, "run", "-p", tasks, "-a", "oracle", "-e", "harbor_on_bubblewrap:Bubblewrap", "-o", jobs, "-q", "-y"]
    # A folder of its own, so that none of our other modules can stand in for one of Harbor's.
    shutil.copy(Path(__file__).with_name("harbor_on_bubblewrap.py"), scratch)
    cost = time_process(argv, home=scratch, runs=runs, before=lambda: remove(jobs), env={"PYTHONPATH": str(scratch)})
    results = [json.loads(path.read_bytes()) for path in jobs.glob("*/*/result.json")]
    steps = [step["verifier_result"] for result in results for step in result["step_results"] or ()]
    if [step and step["rewards"]["reward"] for step in steps] != [1] * count * len(LEVELS):
        raise RuntimeError(f"Harbor's oracle did not clear its tasks. See {jobs}.")
    return cost


def measure(scratch: Path, quick: bool) -> list[Timing]:
    count, runs = 20, 1 if quick else 5
    ladders = [_ladder(scratch / "ladders" / f"ladder-{index}", index) for index in range(count)]
    tasks = [_task(scratch / "tasks" / f"task-{index}", index) for index in range(count)]
    one, many = _ours(scratch, ladders[:1], runs), _ours(scratch, ladders, runs)
    trial = _harbor(scratch, tasks[0], 1, runs)
    each = replace(many, seconds=many.seconds / count, cpu_seconds=(many.cpu_seconds or 0) / count)
    return [
        Timing(f"run: five sandboxed levels, per ladder over {count}", each, f"{PEER}, one trial", trial, 1 / 4),
        Timing("run: one ladder", one, PEER, trial, 1 / 2),
        Timing(f"run: {count} ladders", many, PEER, _harbor(scratch, scratch / "tasks", count, runs), 1 / 2),
    ]
