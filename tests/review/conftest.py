"""Teams at each stage, made once and copied for every test. Their ladders have two levels, which is quicker."""

import os

import pytest

from studio.review.publishing.promote import promote
from studio.review.reviewing.verdict import give_verdict
from tests.support.team import Crew


@pytest.fixture(autouse=True)
def no_sandbox(home, monkeypatch):
    monkeypatch.setenv("STUDIO_SANDBOX", "none")


@pytest.fixture(scope="session")
def stages(tmp_path_factory):
    """Maria maintains; Ana wrote `stall`; Bo and Cy review it."""
    folder = tmp_path_factory.mktemp("stages")
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("STUDIO_", "GIT_", "XDG_CONFIG"))]:
            patch.delenv(name)
        for name, value in {"HOME": str(folder), "USERPROFILE": str(folder), "STUDIO_SANDBOX": "none"}.items():
            patch.setenv(name, value)
        crew = Crew.found(folder / "working")
        crew.set_policy(levels=2)
        for name in ("ana", "bo", "cy"):
            crew.case(by=name)
        made = {"founded": crew.copy(folder / "founded")}
        crew.submit()
        made["submitted"] = crew.copy(folder / "submitted")
        crew.assign()
        made["in review"] = crew.copy(folder / "in-review")
        for name in ("bo", "cy"):
            give_verdict(crew[name], "stall", approve=True)
        made["approved"] = crew.copy(folder / "approved")
        promote(crew.maria, "stall")
    return {**made, "published": crew}


@pytest.fixture
def crew(stages, tmp_path):
    return stages["founded"].copy(tmp_path / "the team 团队")


@pytest.fixture
def in_review(stages, tmp_path):
    return stages["in review"].copy(tmp_path / "team")


@pytest.fixture
def approved(stages, tmp_path):
    return stages["approved"].copy(tmp_path / "team")


@pytest.fixture
def published(stages, tmp_path):
    return stages["published"].copy(tmp_path / "team")


@pytest.fixture
def command(studio, monkeypatch):
    """Runs `studio …` as the person whose session is given, and checks the exit status."""

    def run(session, *args, status=0):
        monkeypatch.setenv("HOME", str(session.home.parent))
        monkeypatch.setenv("USERPROFILE", str(session.home.parent))
        monkeypatch.chdir(session.root)
        ran = studio(*args)
        assert ran.status == status, ran.out + ran.err
        return ran

    return run
