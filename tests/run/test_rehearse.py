from studio.ladder.read import read_ladder
from studio.run.agents.scripted import Idle, Reference
from studio.run.rehearse import rehearse


def test_rehearsals_share_a_grade_only_for_the_same_snapshots(ladder):
    known = {}

    def first_grade(agent):
        with rehearse(read_ladder(ladder), agent, known=known, last=1) as done:
            return done.climb.attempts[0].grade()

    first, idle, again = first_grade(Reference()), first_grade(Idle()), first_grade(Reference())
    assert (first.outcome, idle.outcome) == ("pass", "fail") and again is first
