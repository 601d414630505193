"""What is generated from the code is up to date, and the schemas agree with the reader."""

import json

import pytest
import yaml
from jsonschema import Draft202012Validator

from tests.support.ladders import EXAMPLES
from tools.generate import ROOT, SCHEMAS, generated


def validator(name):
    return Draft202012Validator(json.loads((ROOT / f"schemas/{name}.schema.json").read_text(encoding="utf-8")))


def test_nothing_has_drifted():
    files = generated()
    stale = [path for path, text in files.items() if (ROOT / path).read_text(encoding="utf-8") != text]
    assert stale == [], "Run `python -m tools.generate`."
    assert {f"schemas/{path.name}" for path in (ROOT / "schemas").iterdir()} <= set(files)


@pytest.mark.parametrize("name", SCHEMAS)
def test_each_schema_is_a_valid_one(name):
    assert Draft202012Validator(Draft202012Validator.META_SCHEMA).is_valid(validator(name).schema)


@pytest.mark.parametrize("name", ["ladder", "level", "rubric", "app", "calls"])
def test_the_examples_fit_the_schemas_as_an_editor_reads_them(name):
    paths = list(EXAMPLES.rglob(f"{name}.yaml"))
    assert paths
    for path in paths:
        data = json.loads(json.dumps(yaml.load(path.read_bytes(), yaml.CSafeLoader), default=str))
        assert [error.message for error in validator(name).iter_errors(data)] == [], path


def test_the_schemas_refuse_what_the_reader_refuses():
    assert not validator("ladder").is_valid({"format": 1, "title": "No other field"})
    assert not validator("rubric").is_valid({"sections": [{"criteria": [{"expectd": "1"}]}]})
    assert not validator("level").is_valid({"reuses": [{"kind": "memory"}]})
