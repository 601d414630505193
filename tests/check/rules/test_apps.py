import pytest

DESK = {"apps/desk/tickets.csv": "id,status,due_date\n1,open,2026-03-31\n"}
RULES = "bad-app unknown-in-app"


def reading(evidence):
    return {**DESK, "level-1/rubric.yaml": f"id: a\nexpected: 1\nevidence: {{{evidence}}}\ncheck: number"}


@pytest.mark.parametrize(
    ("files", "words"),
    [
        (reading("app: dask, query: SELECT 1"), "Did you mean 'desk'?"),
        (reading("app: desk, query: SELECT owner FROM tickets"), "owner"),
        (reading("app: desk, sheet: orders, take: count"), "no table 'orders'"),
        (reading("app: desk, sheet: tickets, where: {state: open}, take: count"), "no column 'state'"),
        (
            {**reading("app: desk, query: SELECT 1"), "apps/desk/app.yaml": "from_level: 2"},
            "no app 'desk' at this level",
        ),
        ({"level-1/rubric.yaml": "evidence: {app: desk, query: SELECT 1}"}, "no app 'desk'"),
        ({**DESK, "level-2/brief.md": "Then use delete_ticket."}, "Did you mean 'delete_tickets'?"),
        ({**DESK, "level-2/calls.yaml": "calls: [{app: desk, operation: get_ticket}]"}, "mean 'desk get_tickets'?"),
        ({**DESK, "level-2/apps/desk/orders.csv": "id\n1\n"}, "no table 'orders'"),
        (
            {**DESK, "level-2/calls.yaml": "calls:\n  - {app: desk, operation: get_tickets, arguments: {ids: 9}}"},
            "no argument 'ids'",
        ),
    ],
)
def test_what_is_not_in_the_app_is_named(found, files, words):
    (finding,) = found(RULES, files)
    assert words in finding.message + finding.hint


def test_what_is_there_is_left_alone(found):
    files = reading("app: desk, sheet: Tickets, where: {Status: closed}, take: count")
    assert found(RULES, {**files, "level-1/brief.md": "Call update_tickets, use due_date, and see list_a.csv."}) == []


def test_an_apps_data_is_searched_for_answers_and_secrets(found):
    seed = {"level-1/apps/desk/tickets.csv": "id,status\n2,The answer is 48213.55 (pat.doe@gmail.com)\n"}
    rubric = {"level-1/rubric.yaml": "expected: 48213.55\nevidence: a.txt\ncheck: number"}
    findings = found("answer-in-inputs personal-data", {**DESK, **seed, **rubric})
    assert [(each.rule, each.file) for each in findings] == [
        (rule, *seed) for rule in ("answer-in-inputs", "personal-data")
    ]
