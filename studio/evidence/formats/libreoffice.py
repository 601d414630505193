"""The one way in which LibreOffice is run: to lay a file out as PDF, or to calculate a workbook."""

import os
import re
import shutil
import subprocess
import sys
import threading
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import Literal
from zipfile import ZipFile, is_zipfile

from studio.base.cache import in_cached_folder
from studio.base.files import scratch_folder, sha256_of, write_atomic
from studio.base.language import language, later, t
from studio.evidence import limits
from studio.evidence.addresses import address
from studio.evidence.errors import NeedsOffice, Unsupported
from studio.evidence.formats.archive import open_member, open_zip
from studio.sandbox.find import find_sandbox
from studio.sandbox.sandbox import WORK, Limits, SandboxError

Conversion = Literal["pdf", "sheets", "xlsx"]
"""'sheets' is a PDF in which each sheet of a workbook is one page, however large."""

_FILTERS = {
    "pdf": "pdf",
    "sheets": 'pdf:calc_pdf_Export:{"SinglePageSheets":{"type":"boolean","value":"true"}}',
    "xlsx": "xlsx",
}
_SETTINGS = {
    "Office.Common/Security/Scripting": {
        "DisableMacrosExecution": "true",
        "DisableActiveContent": "true",
        "BlockUntrustedRefererLinks": "true",
        "MacroSecurityLevel": "3",
    },
    "Office.Calc/Content/Update": {"Link": "1"},
    "Office.Common/Misc": {"UseOpenCL": "false"},
    "Setup/L10N": {"ooSetupSystemLocale": "en-US"},
    # Without this, a new profile makes it start twice.
    "Setup/Office": {"ooSetupInstCompleted": "true"},
}
"""No macro runs, no link is followed, and the computer's own region changes no result."""
_RECALCULATING = {"Office.Calc/Formula/Load": {"OOXMLRecalcMode": "0", "ODFRecalcMode": "0"}}
_OFF_THE_PATH = ("/Applications/LibreOffice.app/Contents/MacOS", r"C:\Program Files\LibreOffice\program")
_INSTALL = {
    "darwin": "brew install --cask libreoffice",
    "win32": "winget install TheDocumentFoundation.LibreOffice",
    "linux": "sudo apt-get install --no-install-recommends libreoffice-calc libreoffice-writer libreoffice-impress "
    "fonts-liberation2 fonts-crosextra-carlito fonts-crosextra-caladea fonts-noto-cjk",
}
_ROOT_PREFIX = re.compile(rb"<(\w+):(?:Types|Relationships)\b")
_END_OF_CELLS = re.compile(rb"</(\w+:)?sheetData>")
_NOT_FOUND = 127
_ABSENT = later("LibreOffice is not installed")

_turns: defaultdict[Path, threading.Lock] = defaultdict(threading.Lock)
_failed: dict[tuple[Path, str], str] = {}
"""Why a conversion failed, by language, so that a level's criteria do not each wait for it to fail again."""


def office_program() -> str | None:
    """LibreOffice's program on this computer, if it is installed."""
    found = shutil.which("soffice") or shutil.which("soffice", path=os.pathsep.join(_OFF_THE_PATH))
    return found and os.path.realpath(found)


def install_hint() -> str:
    """How to get it."""
    return t("Install LibreOffice: `{command}`.", command=_INSTALL.get(sys.platform, _INSTALL["linux"]))


def converted(
    path: Path,
    name: str,
    to: Conversion,
    *,
    recalculate: bool = False,
    trusted: bool = False,
    corners: Mapping[str, tuple[int, int]] | None = None,
) -> Path:
    """A file as LibreOffice saves it in another form, kept in the cache by its content. `name` gives its format.

    It runs in the sandbox. Only a `trusted` file, which no agent made, is converted where there is none.
    `corners` are a workbook's `far_corners`, as far as which its sheets are drawn.
    Raises `NeedsOffice` if it cannot be run, and `Unsupported` if it fails. Their messages are clauses.
    """
    program, suffix = office_program(), PurePosixPath(name).suffix.casefold()
    settings = _profile(_SETTINGS | (_RECALCULATING if recalculate else {}))

    def fill(folder: Path) -> Path:
        result = folder / f"file.{_FILTERS[to].partition(':')[0]}"
        with _turns[result]:
            if (result, language()) in _failed:
                raise Unsupported(_failed[result, language()])
            if not result.is_file():
                with scratch_folder() as work:
                    _copy_plainly(path, work / f"file{suffix}", corners or {})
                    write_atomic(work / "profile/user/registrymodifications.xcu", settings, durable=False)
                    ending = _run(program, work, [_FILTERS[to], "--outdir", "out", f"file{suffix}"], trusted)
                    made = work / "out" / result.name
                    if ending or made.resolve() != work.resolve() / "out" / result.name or not made.is_file():
                        _failed[result, language()] = ending or t("LibreOffice could not open it")
                        raise Unsupported(_failed[result, language()])
                    write_atomic(result, made, durable=False)
        return result

    version = program and [program, os.stat(program).st_mtime]
    return in_cached_folder(["office", sha256_of(path), suffix, _FILTERS[to], settings, version, corners], fill)


def _copy_plainly(path: Path, target: Path, corners: Mapping[str, tuple[int, int]]) -> None:
    """Copy a file. LibreOffice refuses one whose lists of parts have prefixes, as Python's XML library saves them."""
    if not is_zipfile(path):
        shutil.copyfile(path, target)
        return
    with open_zip(path) as given, ZipFile(target, "w") as copy:
        for name in dict.fromkeys(given.namelist()):
            with open_member(given, name, limits.PART_BYTES) as part, copy.open(name, "w") as sink:
                if name.endswith((".rels", "[Content_Types].xml")):
                    xml = part.read(limits.TREE_BYTES)
                    if prefix := _ROOT_PREFIX.search(xml, 0, 500):
                        xml = re.sub(rb"(</?)%b:|(xmlns):%b(?==)" % (prefix[1], prefix[1]), rb"\1\2", xml)
                    sink.write(xml)
                elif name in corners:
                    sink.write(_with_space_at(part.read(), *corners[name]))
                else:
                    shutil.copyfileobj(part, sink)


def _with_space_at(xml: bytes, row: int, column: int) -> bytes:
    """A sheet's XML, with one more cell that shows nothing."""

    def added(end: re.Match[bytes]) -> bytes:
        cell = f'<c r="{address(row, column)}" t="inlineStr"><is><t xml:space="preserve"> </t></is></c>'
        tags = f'<row r="{row + 1}">{cell}</row>'.encode()
        return re.sub(rb"</?", lambda opening: opening[0] + (end[1] or b""), tags) + end[0]

    return _END_OF_CELLS.sub(added, xml, count=1)


def _profile(settings: dict[str, dict[str, str]]) -> str:
    items = (
        f'<item oor:path="/org.openoffice.{group}"><prop oor:name="{name}"><value>{value}</value></prop></item>'
        for group, values in settings.items()
        for name, value in values.items()
    )
    return f'<oor:items xmlns:oor="http://openoffice.org/2001/registry">{"".join(items)}</oor:items>'


def _run(program: str | None, work: Path, conversion: list[str], trusted: bool) -> str:
    """Convert the file in a folder. Gives the limit at which it was stopped, as a clause, if it was."""
    arguments = ["--headless", "--norestore", "--nolockcheck", "--convert-to", *conversion]
    sandbox = find_sandbox()
    if sandbox and (program or sandbox.name != "bubblewrap"):
        # Bubblewrap shows this computer's programs, and a container has only its image's.
        own = program if sandbox.name == "bubblewrap" else None
        needed = [Path(own).parent.parent, Path("/etc/libreoffice"), Path("/var/cache/fontconfig")] if own else []
        command = [own or "soffice", f"-env:UserInstallation=file://{WORK}/profile", *arguments]
        allowed = Limits(limits.OFFICE_SECONDS, limits.OFFICE_BYTES >> 20, file_mb=limits.UNPACKED_BYTES >> 20)
        shown = {str(folder): folder for folder in needed if folder.is_dir()}
        try:
            result = sandbox.run(command, work, read_only=shown, limits=allowed)
        except SandboxError as error:
            raise NeedsOffice(error.message, error.hint) from None
        if result.status != _NOT_FOUND:
            return t("LibreOffice {ending}", ending=result.ending) if result.exceeded else ""
    if not program:
        raise NeedsOffice(t(_ABSENT), install_hint())
    if not trusted:
        reason = t("LibreOffice opens an agent's file only in a sandbox, and no sandbox here has it")
        raise NeedsOffice(reason, t("See `studio doctor`."))
    return _run_here([program, f"-env:UserInstallation={(work / 'profile').as_uri()}", *arguments], work)


def _run_here(command: list[str], work: Path) -> str:
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, cwd=work, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True) as office:
        try:
            office.wait(limits.OFFICE_SECONDS)
        except subprocess.TimeoutExpired:
            return t("LibreOffice {ending}", ending=t("was stopped at the limit on time"))
        finally:
            # What was started is only a launcher, whose child does the work.
            if office.poll() is None and sys.platform == "win32":
                subprocess.run(["taskkill", "/T", "/F", "/PID", str(office.pid)], capture_output=True, check=False)
            elif office.poll() is None:
                os.killpg(office.pid, 9)
    return ""
