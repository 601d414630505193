"""Criteria that run a command, in a real sandbox."""

import pytest

from studio.evidence import limits
from studio.sandbox.find import find_sandbox
from tests.support.needs import need

RUNS = "check: succeeds, expected: x, evidence: {command: python3 /checks/test.py}"
CHECKS = {"level-1/checks/test.py": "exec(open('add.py').read())\nassert add(2, 3) == 5, 'add is wrong'\n"}
RIGHT, WRONG = {"add.py": "def add(a, b): return a + b"}, {"add.py": "def add(a, b): return a - b"}


@pytest.fixture
def run(expect):
    sandbox = find_sandbox()
    need(sandbox, "needs a sandbox")
    return lambda *args, **options: expect(*args, **{"reference": RIGHT, "files": CHECKS, **options}, sandbox=sandbox)


def test_hidden_tests_decide(run):
    run("met", RUNS, RIGHT)
    assert "add is wrong" in run("unmet", RUNS, WRONG).reason
    run("unmet", RUNS, {})


def test_a_command_that_fails_on_the_reference_too_is_unknown(run):
    broken = {"level-1/checks/test.py": "import a_module_that_is_not_there\n"}
    assert "fails on the reference too" in run("author", RUNS, WRONG, files=broken).reason
    run("author", "check: lacks, expected: FAIL, evidence: {command: python3 /checks/test.py}", RIGHT, files=broken)


def test_output_is_evidence(run):
    lines = "check: number, expected: 0, evidence: {command: grep -c TODO add.py}"
    run("met", lines, RIGHT)
    run("unmet", lines, {"add.py": "# TODO"})
    run("unmet", lines, {})
    script = {"go": "#!/bin/sh\necho ready"}
    run("met", "check: contains, expected: ready, evidence: {command: ./go}", script, reference=script)
    run(
        "unmet",
        "check: contains, expected: ready, evidence: {command: ./go}",
        {"go": script["go"] + "; exit 1"},
        reference=script,
    )


def test_a_command_works_on_a_copy_and_cannot_change_the_checks(run, tmp_path):
    run("met", "check: succeeds, expected: x, evidence: {command: 'rm add.py && ! touch /checks/new'}", RIGHT)
    assert list(tmp_path.glob("*/work/add.py"))


def test_a_submission_that_hangs_is_unmet(run, monkeypatch):
    monkeypatch.setattr(limits, "COMMAND_SECONDS", 3)
    assert "limit on time" in run("unmet", RUNS, {"add.py": "import time; time.sleep(600)"}).reason


def test_without_a_sandbox_nothing_is_run(expect):
    expect("sandbox", RUNS, RIGHT, reference=RIGHT, files=CHECKS)
