"""The hook's log of the guards that fired. It holds ids and times, and nothing that an agent typed.

It is kept outside the project, where neither git nor `git clean` reaches it.
"""

import os
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from enum import StrEnum
from pathlib import Path

import msgspec
from msgspec.structs import replace

from retest.model.directive import digest
from retest.model.errors import StorageError
from retest.model.guard import Guard
from retest.system.locks import lock_in
from retest.system.places import user_data
from retest.system.text import write_atomically

VERSION = 1
LARGEST = 16 * 2**20  # bytes, past which the older half is dropped
_LONGEST_ID = 200
_RECENT = 16 * 2**10  # bytes in which a repeat is looked for


class Done(StrEnum):
    REFUSED = "refused"
    REMINDED = "reminded"
    LET_GO = "let-go"  # the end of this turn had been refused once already
    FAULT = "fault"  # the hook could not tell: of one rule if it names one, or else of any
    DROPPED = "dropped"  # no hit: what came before this was dropped to keep the log small


class Hit(msgspec.Struct, frozen=True, kw_only=True):
    version: int = VERSION
    time: float  # seconds since 1970
    done: Done
    directive: str = ""
    host: str = ""
    session: str = ""
    agent: str = ""  # a subagent's id
    turn: str = ""
    call: str = ""  # empty at the end of a turn, and where the host gives calls no id
    event: str = ""


class HitLog(msgspec.Struct, frozen=True):
    hits: list[Hit]  # oldest first
    whole_since: float  # 0 if nothing was ever dropped
    unread: int  # lines that are damaged, or from a later release


class _Armed(msgspec.Struct):
    version: int
    since: dict[str, float]


def append(root: str | Path, hits: Sequence[Hit]) -> None:
    """A call that two copies of the hook both saw is logged once."""
    file = _folder(root) / "log.jsonl"
    with lock_in(str(file.parent)):
        with file.open("a+b") as log:
            log.seek(max(log.tell() - _RECENT, 0))
            recent = log.read()
            known = {replace(hit, time=0) for hit in _hits_in(recent) if hit.call}
            new = [hit for hit in map(_clipped, hits) if replace(hit, time=0) not in known]
            is_torn = recent and not recent.endswith(b"\n")
            log.write((b"\n" if is_torn else b"") + _lines(new))
        if file.stat().st_size > LARGEST:
            kept = file.read_bytes()[-LARGEST // 2 :].partition(b"\n")[2]
            since = next(iter(_hits_in(kept[:_RECENT])), hits[0]).time
            write_atomically(file, _lines([Hit(time=since, done=Done.DROPPED)]) + kept)


def read(root: str | Path) -> HitLog:
    file = _folder(root) / "log.jsonl"
    try:
        data = file.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        data = b""
    except OSError as error:
        raise StorageError(f"{file} can't be read: {error.strerror}") from None
    rows = _hits_in(data)
    return HitLog(
        hits=[row for row in rows if row.done is not Done.DROPPED],
        whole_since=max((row.time for row in rows if row.done is Done.DROPPED), default=0),
        unread=len(data.splitlines()) - len(rows),
    )


def guard_key(directive: str, guard: Guard) -> str:
    """It changes when the guard is edited."""
    written = {key: value for key, value in msgspec.to_builtins(guard).items() if value}
    return f"{directive} {digest(written)[:12]}"


def armed_since(root: str | Path) -> dict[str, float]:
    """By `guard_key`, when each guard was first seen, of those that were live at the last look."""
    with suppress(OSError, ValueError):
        return msgspec.json.decode((_folder(root) / "armed.json").read_bytes(), type=_Armed).since
    return {}


def note_armed(root: str | Path, keys: Iterable[str]) -> None:
    """These are all the live guards. One that goes and comes back starts afresh."""
    before, now = armed_since(root), time.time()
    since = {key: before.get(key, now) for key in keys}
    if since != before:
        _folder(root).mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomically(_folder(root) / "armed.json", msgspec.json.encode(_Armed(VERSION, since)))


def _folder(root: str | Path) -> Path:
    return user_data() / "hits" / digest(os.fspath(root))


def _hits_in(data: bytes) -> list[Hit]:
    decode, hits = msgspec.json.Decoder(Hit).decode, []
    for line in data.splitlines():
        with suppress(ValueError, RecursionError):
            hits.append(decode(line))
    return [hit for hit in hits if hit.version <= VERSION]


def _lines(hits: Iterable[Hit]) -> bytes:
    return msgspec.json.Encoder().encode_lines(hits)


def _clipped(hit: Hit) -> Hit:
    """The ids that a payload gave may be any text."""
    given = {name: getattr(hit, name) for name in ("session", "agent", "turn", "call")}
    ids = {name: id[:_LONGEST_ID].encode(errors="replace").decode() for name, id in given.items()}
    return replace(hit, **ids)
