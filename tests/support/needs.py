"""Skipping a test whose tool is missing. In CI, which installs every tool, that is a failure."""

import os

import pytest


def need(present, reason):
    if not present:
        (pytest.fail if os.environ.get("LADDER_TESTS_NO_SKIP") else pytest.skip)(reason)
