"""Why evidence could not be had. The first family is the submission's fault; the second never is."""

from studio.base.errors import StudioError


class EvidenceError(StudioError):
    """Evidence could not be had. The message is the reason that a verdict gives."""


class Faulty(EvidenceError):
    """The files fall short, so a criterion that needs them is unmet."""


class Missing(Faulty):
    """There is no such file."""


class NotFound(Faulty):
    """The file was read, and nothing is at the place named."""


class Corrupt(Faulty):
    """The file is damaged, is not what its name says, or is a link or a pipe that is never opened."""


class TooLarge(Corrupt):
    """The file is past one of the stated limits."""


class QueryFailed(Faulty):
    """SQL could not run on these files, or ran away."""


class Undecided(EvidenceError):
    """We cannot tell, so a criterion that needs it is unknown."""


class Unsupported(Undecided):
    """A format or a formula that we cannot read."""


class NeedsEyes(Unsupported):
    """A picture or a scanned page, which only a person or a model that sees can read."""


class NeedsOffice(Unsupported):
    """Only LibreOffice can tell, and it cannot be run here."""


class Ambiguous(Undecided):
    """The files can be read in two ways, and only a person or the judge can say which is meant."""


class BadCriterion(Undecided):
    """The criterion itself makes no sense as written."""


class OnlyDetails(Faulty):
    """Where one row is wanted there are very many. The one that sums them up may stand under other headers."""
