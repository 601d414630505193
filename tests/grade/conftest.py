"""A way to state a criterion, some files and the verdict that they must get."""

import pytest

from tests.support.documents import try_criterion


@pytest.fixture
def expect(tmp_path):
    """Asserts a verdict, and gives the grade. 'person', 'judge', 'author' and 'sandbox' are kinds of unknown."""

    def check(verdict, criterion, submission, **options):
        grade = try_criterion(tmp_path, criterion, submission, **options)
        assert (grade.waits or grade.verdict) == verdict, grade.reason
        return grade

    return check
