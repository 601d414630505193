import pytest

from studio.author.picking.answer import AnswerFile, ReferenceAnswer
from studio.author.picking.offers import offers_at
from studio.author.picking.places import Places
from studio.evidence.addresses import parse_address
from studio.evidence.document import Spot
from studio.evidence.folder import Folder
from tests.support.answers import editor_with
from tests.support.ladders import write_files


class Picker:
    """One file of an answer, to pick from and to hold other answers against."""

    def __init__(self, folder, name, content, **options):
        self.folder, self.name = folder, name
        self.editor = editor_with(folder / "close", {name: content}, **options)
        self.answer = ReferenceAnswer(self.editor.ladder, 1)
        self.places = Places(self.answer, AnswerFile(name))

    def spot(self, cell):
        sheet, _, cell = cell.rpartition("!")
        return Spot(self.name, sheet or self.places.document.sheets[0].name, *parse_address(cell))

    def offers(self, where):
        offers = offers_at(self.places, self.spot(where) if isinstance(where, str) else where)
        return [offer for offer in offers if offer.criteria]

    def pick(self, where, kind=None):
        return next(offer for offer in self.offers(where) if kind in (None, offer.kind)).criteria

    def verdicts(self, criteria, content):
        other = write_files(self.folder / f"other-{hash(content)}", {self.name: content})
        return [self.answer.grader.criterion(criterion, Folder.at(other)).verdict.value for criterion in criteria]


@pytest.fixture
def picker(tmp_path):
    return lambda name, content, **options: Picker(tmp_path, name, content, **options)
