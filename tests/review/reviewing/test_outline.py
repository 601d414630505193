from studio.ladder.read import read_ladder
from studio.review.reviewing.outline import cited_sentences
from tests.support.ladders import small_ladder


def rubric(*sources):
    return "sections:\n  - criteria:\n" + "".join(f"      - source: {source}\n" for source in sources)


def test_each_sentence_knows_the_criteria_that_quote_it(tmp_path):
    files = {
        "level-1/brief.md": "Round to whole\ndollars. Never edit the daybook. Be brief.\n",
        "level-1/rubric.yaml": rubric("ROUND to whole dollars", "daybook. Be brief", "edit the day", "Check the stock"),
        "level-2/brief.md": "请核对库存。不要改动账簿。Be brief.\n",
        "level-2/rubric.yaml": rubric("Never … the daybook", "改动账簿", "be brief"),
    }
    briefs = cited_sentences(read_ladder(small_ladder(tmp_path / "a", levels=2, files=files)))
    assert [set(each.cited_by) for each in briefs[1]] == [{(1, 1)}, {(1, 2), (2, 1)}, {(1, 2)}]
    assert [each.cited_by for each in briefs[2]] == [[], [(2, 2)], [(2, 3)]]
