"""The errors that a user may see, each tied to the command line's exit status."""


class StudioError(Exception):
    """Says what happened (`message`) and what to do about it (`hint`), in the user's words."""

    status = 1

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message, hint)
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        return f"{self.message} {self.hint}".strip()


class Refused(StudioError):
    """The work falls short, or the step is not allowed."""


class BadInput(StudioError):
    """Wrong usage, or an argument that cannot be read."""

    status = 2


class Unfinished(StudioError):
    """The job could not finish: a model, a remote or a sandbox was out of reach."""

    status = 3


class Cancelled(Unfinished):
    """The user stopped a long job."""

    def __init__(self, message: str = "Stopped before the end.", hint: str = "") -> None:
        super().__init__(message, hint)


def describe_os_error(error: OSError) -> str:
    """Name the file and the cause of a failed read or write."""
    cause = error.strerror or str(error)
    # What is being saved has a passing name, which the user would look for in vain.
    place = str(error.filename).partition(".saving-")[0]
    return f"{place}: {cause}." if error.filename else f"{cause}."
