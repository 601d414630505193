"""Remembering answers that were paid for.

Only whole, validated results are kept. Keeping raw replies would make a malformed one fail every retry.
"""

import hashlib
import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Generic

from studio import __version__
from studio.base.files import write_atomic
from studio.base.places import cache_folder
from studio.llm.tool import M


def cache_key(*parts: Any) -> str:
    """A key made of everything that an answer depends on, and of the product's version."""
    return hashlib.sha256(json.dumps([__version__, *parts], sort_keys=True, default=str).encode()).hexdigest()


class Cache(Generic[M]):
    """Values of one pydantic model under the user's home. One that cannot be read or written is simply not there."""

    def __init__(self, purpose: str, model: type[M], *, enabled: bool = True) -> None:
        self._folder = cache_folder(purpose) if enabled else None
        self._model = model

    def get(self, key: str) -> M | None:
        """The value under a key, if there is one."""
        with suppress(OSError, ValueError):
            if self._folder:
                return self._model.model_validate_json((self._folder / key[:2] / key).read_bytes())
        return None

    def put(self, key: str, value: M) -> None:
        """Keep a value."""
        with suppress(OSError):
            if self._folder:
                write_atomic(self._folder / key[:2] / key, value.model_dump_json(), mode=0o600, durable=False)

    def once(self, key: str, work_out: Callable[[], M]) -> M:
        """The value under a key, worked out and kept if it is not there yet."""
        value = self.get(key)
        if value is None:
            self.put(key, value := work_out())
        return value
