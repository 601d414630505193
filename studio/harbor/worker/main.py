"""Reads [number, job, arguments] lines, and answers each with [number, result, error] as soon as it is done."""

import asyncio
import json
import os
import sys
from importlib import import_module
from typing import Any

_ERROR_CHARACTERS = 500


async def serve() -> None:
    answers = open(os.dup(1), "w", encoding="utf-8")  # noqa: SIM115
    # Whatever Harbor prints must not be taken for an answer.
    os.dup2(2, 1)
    requests = open(os.dup(0), "rb")  # noqa: SIM115
    # Nor may a program that it starts read our requests.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    async def answer(number: int, job: str, arguments: dict[str, Any]) -> None:
        module, _, name = job.partition(".")
        try:
            line = json.dumps([number, await getattr(import_module(module), name)(**arguments), None])
        except (Exception, SystemExit) as error:
            text = " ".join(str(error).split()) or type(error).__name__
            ending = text if len(text) <= _ERROR_CHARACTERS else f"…{text[-_ERROR_CHARACTERS:]}"
            line = json.dumps([number, None, ending])
        print(line, file=answers, flush=True)

    tasks: set[asyncio.Task[None]] = set()
    while line := await asyncio.to_thread(requests.readline):
        tasks.add(task := asyncio.create_task(answer(*json.loads(line))))
        task.add_done_callback(tasks.discard)
    for task in tasks:
        task.cancel()
    if "backend" in sys.modules:
        await sys.modules["backend"].stop()


if __name__ == "__main__":
    asyncio.run(serve())
