"""Starting a team's workspace, and joining one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files as package_files
from pathlib import Path

from studio.base.errors import BadInput, Refused
from studio.base.files import is_litter, replace, scratch_folder, write_atomic
from studio.base.places import shipped, studio_home
from studio.ladder.workspace import require_name
from studio.review.session import Session, now
from studio.review.sharing import exchange
from studio.review.sharing.folders import update_folders
from studio.review.sharing.review_folder import SETTINGS, SIGNERS
from studio.review.state.team import Team
from studio.review.store import remote
from studio.review.store.branches import CHARTERS, JOINS, MAIN, SHARED, UNSENT
from studio.review.store.git import Repository
from studio.review.store.records import Charter, JoinRequest, Member, seal
from studio.review.store.signing import load_key
from studio.review.team.members import allowed_signers

WORKFLOW = ".github/workflows/verify.yml"
# This file outranks any .gitattributes among a ladder's inputs, so plain git commands keep bytes exact too.
_EXACT_BYTES = "* -text -filter -ident -working-tree-encoding\n"


def init(folder: Path, handle: str, *, remote_url: str | None = None, home: Path | None = None) -> Session:
    """Make an empty workspace whose first maintainer is the caller. Run again, it finishes one cut short."""
    require_name(handle, "a handle")
    session = Session(folder, home or studio_home())
    if (session.root / ".git").exists():
        if not (session.local / "root").exists() or session.me != handle or not session.is_maintainer:
            raise Refused(f"{folder} already holds a workspace or a git repository.", "Choose a new folder.")
    else:
        with _new_repository(session.root) as repository:
            if remote_url:
                remote.require_empty(repository, remote.address(remote_url))
            _make_first_commit(repository, handle, session.home)
    with session.writing():
        _check_out(session)
        if remote_url:
            connect(session, remote_url)
        exchange.go_online(session)
    return session


def join(url: str, folder: Path, handle: str, *, home: Path | None = None) -> Session:
    """Get a team's workspace and ask to be admitted under a handle. It is safe to run again."""
    require_name(handle, "a handle")
    url = remote.address(url)
    session = Session(folder, home or studio_home())
    if not (session.root / ".git").exists():
        with _new_repository(session.root) as repository:
            _name_remote(repository, url)
            remote.fetch(repository)
            if not repository.refs(SHARED + MAIN):
                hint = "Check the address. A team starts with `studio init`."
                raise Refused(f"{remote.without_password(url)} holds no workspace yet.", hint)
            _require_own_handle(Session(repository.folder, session.home), handle)
    elif session.remote != url:
        raise Refused(f"{folder} already holds another workspace or git repository.", "Choose a new folder.")
    with session.writing():
        _check_out(session)
        ledger = exchange.go_online(session)
        _require_own_handle(session, handle)
        write_atomic(session.personal / "handle", handle + "\n")
        branch = f"join/{handle}"
        asked = any((each.by, each.key) == (handle, session.key.public) for each in ledger.join_requests)
        if not session.is_member and not asked:
            request, entry = session.sign(JoinRequest)
            exchange.queue(session, ledger, branch, {f"{JOINS}/{request.file_name}": entry}, "Ask to join")
        if error := exchange.send(session).get(branch):
            raise error
        update_folders(session)
    return session


def connect(session: Session, url: str) -> None:
    """Name the team repository: an empty one for a workspace that has none, or the new address of its own."""
    url = remote.address(url)
    if url != session.remote:
        if MAIN not in session.ledger().tips.shared:
            remote.require_empty(session.repository, url)
        _name_remote(session.repository, url)
        session.remote = url
    head = Path(url) / "HEAD"
    # Without this, a plain `git clone` of a new bare repository looks for `master` and checks out nothing.
    if head.is_file() and not Repository(Path(url), bare=True).refs("refs/heads/"):
        Repository(Path(url), bare=True).run("symbolic-ref", "HEAD", f"refs/heads/{MAIN}", check=False)


def _require_own_handle(session: Session, handle: str) -> None:
    team = session.ledger().team
    if (owner := team.owner(session.key.public)) not in (None, handle):
        raise Refused(f"You are already in this team as {owner}.", f"Join with `--as {owner}`.")


def _name_remote(repository: Repository, url: str) -> None:
    repository.run("config", "remote.origin.url", url)
    repository.run("config", "remote.origin.fetch", f"+refs/heads/*:{SHARED}*")


@contextmanager
def _new_repository(root: Path) -> Iterator[Repository]:
    """A repository that takes its place in a folder only once it is whole, so that a kill leaves nothing half made."""
    if root.exists() and not root.is_dir():
        raise BadInput(f"{root} is a file.", "Name a folder.")
    if root.exists() and any(name != "ladders" and not is_litter(name) for name in os.listdir(root)):
        raise Refused(f"{root} is not empty.", "Choose a new folder, or one that holds only ladders/.")
    made = not root.exists()
    root.mkdir(parents=True, exist_ok=True)
    try:
        with scratch_folder(root) as scratch:
            repository = Repository(scratch)
            repository.run("init", "--quiet", "--template=", "--object-format=sha1", f"--initial-branch={MAIN}")
            repository.run("config", "--unset", "core.worktree", check=False)
            write_atomic(repository.git_folder / "info" / "attributes", _EXACT_BYTES, durable=False)
            write_atomic(repository.git_folder / "studio" / "new", "", durable=False)
            yield repository
            replace(repository.git_folder, root / ".git")
    finally:
        if made and not os.listdir(root):
            root.rmdir()


def _make_first_commit(repository: Repository, handle: str, home: Path) -> None:
    key = load_key(home)
    paths = [shipped("review") / name for name in SETTINGS]
    texts = {path.name: path.read_text(encoding="utf-8") for path in paths if path.exists()}
    founder = Member(handle=handle, keys=[key.public], maintainer=True)
    fields = {"workspace": None, "charter": None, "by": handle, "at": now(), "members": [founder], "files": texts}
    charter, signed = seal(Charter.model_validate({**fields, "summary": "Start the workspace"}), key)
    contents: dict[str, str | bytes] = {
        **{f"review/{name}": text for name, text in texts.items()},
        f"{CHARTERS}/{charter.file_name}": signed,
        SIGNERS: allowed_signers([Team().after(charter)]),
        WORKFLOW: (package_files("studio.review") / "templates" / "verify.yml").read_bytes(),
        ".gitattributes": "# A ladder's digest covers its exact bytes.\n* -text\n",
        ".gitignore": "/kept/\n/runs/\n",
    }
    first = repository.commit(
        [], {path: repository.file(data) for path, data in contents.items()}, charter.summary, handle
    )
    repository.set_refs({UNSENT + MAIN: first})
    write_atomic(repository.git_folder / "studio" / "root", first + "\n")


def _check_out(session: Session) -> None:
    """Give a new repository its branch, index and files. Ladders follow from the signed records, not from here."""
    new, repository = session.local / "new", session.repository
    if not new.exists():
        return
    tip = session.ledger().tips.latest(MAIN) or session.workspace
    for lock in ("index.lock", "config.lock", "HEAD.lock", f"refs/heads/{MAIN}.lock"):
        (repository.git_folder / lock).unlink(missing_ok=True)
    repository.set_refs({f"refs/heads/{MAIN}": tip})
    repository.run("config", f"branch.{MAIN}.remote", "origin")
    repository.run("config", f"branch.{MAIN}.merge", f"refs/heads/{MAIN}")
    repository.run("read-tree", tip)
    paths = repository.run("ls-files", "-z", "--", ":!ladders").out
    repository.run("-c", "core.symlinks=false", "checkout-index", "--force", "-u", "-z", "--stdin", stdin=paths)
    (session.root / "ladders").mkdir(exist_ok=True)
    update_folders(session)
    # What stays behind, such as a ladder with large files, must not look deleted to `git commit -a`.
    if absent := repository.run("ls-files", "-z", "--deleted").out:
        repository.run("update-index", "--skip-worktree", "-z", "--stdin", stdin=absent)
    new.unlink()
