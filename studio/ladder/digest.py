"""The digest that names a ladder's exact content, wherever it is kept."""

import hashlib
import unicodedata
from collections.abc import Mapping
from pathlib import Path

from studio.base.files import list_folder, sha256_of


def digest_of_hashes(hashes: Mapping[str, str]) -> str:
    """SHA-256 over the sorted (NFC path, SHA-256 of the bytes) pairs, each written as path, NUL, hash, newline."""
    pairs = sorted(
        (unicodedata.normalize("NFC", path).encode(errors="surrogateescape"), sha) for path, sha in hashes.items()
    )
    return hashlib.sha256(b"".join(path + b"\0" + sha.encode() + b"\n" for path, sha in pairs)).hexdigest()


def digest_of_folder(folder: Path) -> str:
    """The digest of the ladder in a folder. Modes and empty folders do not count."""
    return digest_of_hashes({name: sha256_of(path) for name, path in list_folder(folder).files.items()})
