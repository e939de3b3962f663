"""Answers kept between runs, in the user's cache folder. Losing one costs only time."""

import hashlib
import logging
import os
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec

from retest.model.units import DAY
from retest.system.places import user_cache

KEPT_FOR = 30 * DAY

T = TypeVar("T")

log = logging.getLogger(__name__)


class Kept(Generic[T]):
    """The latest answer to one question about a project, and a digest of all that it came from."""

    def __init__(self, root: Path, question: str, kind: Any, inputs: object) -> None:
        self._kind = kind
        self._inputs = content_digest((_this_program(), inputs)).encode()
        folder = _folder(root, user_cache())
        self._file = folder and folder / content_digest((root, question))

    def get(self) -> T | None:
        with suppress(OSError, ValueError):  # absent or damaged
            data = self._file.read_bytes() if self._file else b""
            if data.startswith(self._inputs):
                answer: T = msgspec.msgpack.decode(data[len(self._inputs) :], type=self._kind)
                return answer
        return None

    def put(self, answer: T) -> T:
        if self._file:
            draft = self._file.with_name(os.urandom(8).hex())
            try:
                _prepare(self._file.parent)
                draft.write_bytes(self._inputs + msgspec.msgpack.encode(answer))
                draft.replace(self._file)
            except (OSError, ValueError, OverflowError) as error:
                log.info("an answer could not be kept: %s", error)
        return answer

    def or_else(self, work_out: Callable[[], T]) -> T:
        answer = self.get()
        return self.put(work_out()) if answer is None else answer


def content_digest(value: object) -> str:
    """Of bytes, or of anything whose `repr` is the same in every run."""
    data = value if isinstance(value, bytes) else repr(value).encode()
    return hashlib.sha256(data).hexdigest()[:32]


@cache
def _folder(root: Path, caches: Path) -> Path | None:
    """None if it is inside the project, where its files could have come by `git pull`."""
    folder = Path(os.path.realpath(caches / "answers"))
    return None if folder.is_relative_to(root) else folder


def _prepare(folder: Path) -> None:
    """Make the folder and, once a day, clear out what is old."""
    cleared = folder / "cleared"
    if not cleared.exists() or abs(time.time() - cleared.stat().st_mtime) > DAY:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        cleared.touch()
        for file in folder.iterdir():
            if time.time() - file.stat().st_mtime > KEPT_FOR:
                file.unlink(missing_ok=True)


@cache
def _this_program() -> str:
    """It changes with any file of retest's, and when a package is installed beside msgspec."""
    stamps = [Path(msgspec.__file__).parent.parent.stat().st_mtime_ns]
    for here, folders, names in os.walk(Path(__file__).parent.parent):
        folders[:] = sorted(set(folders) - {"__pycache__"})
        stamps += (os.stat(f"{here}/{name}").st_ctime_ns for name in sorted(names))
    return content_digest(stamps)
