"""What to do about a team repository that did not answer depends on what git said."""

import pytest

from studio.review.store.remote import Unreachable


@pytest.mark.parametrize(
    ("said", "remedy"),
    [
        ("fatal: unable to write loose object file: No space left on device", "Make room"),
        ("fatal: detected dubious ownership in repository at '/share/exam.git'", "safe.directory"),
        ("git@example.org: Permission denied (publickey).", "for access"),
        ("fatal: could not read Username for 'https://example.org': terminal prompts disabled", "sign in"),
        ("fatal: '/share/exam.git' does not appear to be a git repository", "Check the address"),
        ("ssh: Could not resolve hostname example.org", "when you are connected"),
    ],
)
def test_the_remedy_fits_the_cause(said, remedy):
    assert remedy in Unreachable(said).hint
