"""Every version of every note in the memory tool's folder.

The files say what is there now, and the decisions say how it came to be. Where they disagree, after
an edit by hand or a crash, the files are right, and `noticed` has the records that make up the
difference. Readers only suppose those; the next writer stores them.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict, replace

from retest.instructions.front_matter import split_front_matter
from retest.instructions.note_files import list_notes
from retest.model.decision import Action, Decision, NoteVersion, retirements
from retest.model.directive import digest
from retest.model.ordering import placed_after
from retest.model.output import printable
from retest.store.lines import EARLIEST
from retest.store.versions import digest_of
from retest.system.stamps import new_id, now
from retest.system.text import decode

_LONGEST_OPENING = 300  # characters
_LONGEST_SLUG = 24
_TAKEN_OUT = (Action.WITHDRAW, Action.SUPERSEDE)


class Maker(Struct, frozen=True):
    """Whom a record is laid to."""

    who: str
    by_model: bool = False
    noticed: bool = False


THE_MODEL = Maker("the model", by_model=True)
SOMEONE_ELSE = Maker("someone else", noticed=True)


class NoteHistory:
    def __init__(self, root: Path, decisions: Iterable[Decision]) -> None:
        """`decisions` are oldest first."""
        self._root = root
        self._decisions: dict[str, list[Decision]] = defaultdict(list)
        self.listing = list_notes(root)
        self.versions: dict[str, NoteVersion] = {}  # by id, each where it was last
        self._openings: dict[str, str] = {}
        self._in_files: dict[str, None] = {}  # ids, in order
        self.added: list[Decision] = []  # not yet stored
        for decision in decisions:
            self._take(decision)
        self._notice()
        self.noticed = list(self.added)

    @property
    def present(self) -> dict[str, str]:
        """The id of the version in each file."""
        return {self.versions[id].path: id for id in self._in_files}

    def opening(self, id: str) -> str:
        return self._openings[id]

    def decisions_on(self, id: str) -> list[Decision]:
        return self._decisions[id]

    def heir_of(self, id: str) -> str | None:
        """The version in a file that has come to stand for this one, through any others."""
        seen = set()
        while id not in self._in_files:
            heirs = [each.by for each in retirements(self._decisions[id]) if each.by]
            if id in seen or not heirs:
                return None
            seen.add(id)
            id = heirs[-1]
        return id

    def write(self, path: str, data: bytes, note: str, maker: Maker) -> Decision:
        text = decode(data)
        lines = text.rstrip().count("\n") + 1
        version = NoteVersion(path=path, digest=digest_of(data), size=len(data), lines=lines)
        id = next(id for id in _ids_for(version) if id not in self.versions)
        self._openings[id] = _opening(path, text)
        time = self._time_of(path) if maker.noticed else None
        return self._record(id, Action.WRITE, note, version, maker, time)

    def retire(self, id: str, by: str | None, note: str, maker: Maker) -> Decision:
        action = Action.SUPERSEDE if by else Action.WITHDRAW
        time = self._decisions[by][-1].time if by and maker.noticed else None
        return self._record(id, action, note, self.versions[id], maker, time, by=by)

    def rename(self, id: str, path: str, note: str, maker: Maker) -> Decision:
        return self._record(id, Action.RENAME, note, replace(self.versions[id], path=path), maker)

    def reinstate(self, id: str, path: str, note: str, maker: Maker) -> Decision:
        undoes = tuple(each.id for each in retirements(self._decisions[id]))
        version = replace(self.versions[id], path=path)
        return self._record(id, Action.REINSTATE, note, version, maker, undoes=undoes)

    def add(self, decision: Decision) -> Decision:
        """After all that is known of its note, whatever the clock says."""
        known = (each.place for each in self._decisions[decision.directive])
        decision = replace(decision, placed=placed_after(known, decision.place) or decision.placed)
        self._take(decision)
        self.added.append(decision)
        return decision

    def _record(
        self,
        id: str,
        action: Action,
        note: str,
        version: NoteVersion,
        maker: Maker,
        time: datetime | None = None,
        **fields: Any,
    ) -> Decision:
        decision = Decision(
            id=new_id(),
            time=time or now(),
            directive=id,
            action=action,
            note=note,
            rule=self._openings[id],
            file=version,
            **asdict(maker),
            **fields,
        )
        return self.add(decision)

    def _take(self, decision: Decision) -> None:
        id = decision.directive
        self._decisions[id].append(decision)
        if decision.file:
            self.versions[id] = decision.file
            self._openings.setdefault(id, decision.rule)
            self._in_files.pop(id, None)
            if decision.action not in _TAKEN_OUT:
                self._in_files[id] = None

    def _notice(self) -> None:
        files = {path: digest_of(data) for path, data in self.listing.notes.items()}
        placed: dict[str, str] = {}
        for id in self._in_files:
            if files.get((version := self.versions[id]).path) == version.digest:
                placed.setdefault(version.path, id)
        # A file that has become unreadable is not known to have changed.
        astray = [
            id
            for id in self._in_files
            if placed.get(path := self.versions[id].path) != id and path not in self.listing.others
        ]
        for path in sorted(files.keys() - placed.keys()):
            placed[path] = self._account_for(path, files[path], astray)
        for id in astray:
            path = self.versions[id].path
            how = "with other text" if path in placed else "to be gone"
            self.retire(id, placed.get(path), f"{path} was found {how}", SOMEONE_ELSE)

    def _account_for(self, path: str, content: str, astray: list[str]) -> str:
        """The id of the version in a file that the records did not lead one to expect."""
        for id in astray:
            if self.versions[id].digest == content:
                astray.remove(id)
                self.rename(id, path, f"{self.versions[id].path} was found at {path}", SOMEONE_ELSE)
                return id
        for id, version in reversed(self.versions.items()):
            if (version.path, version.digest) == (path, content):
                self.reinstate(id, path, f"{path} was found with this text again", SOMEONE_ELSE)
                return id
        data, note = self.listing.notes[path], f"{path} was found with this text"
        return self.write(path, data, note, SOMEONE_ELSE).directive

    def _time_of(self, path: str) -> datetime:
        with suppress(OSError, ValueError, OverflowError):
            saved = datetime.fromtimestamp((self._root / path).stat().st_mtime, UTC)
            return min(max(saved, EARLIEST), now())
        return now()


def _ids_for(version: NoteVersion) -> Iterator[str]:
    """The same in every run, so that a file has its id before any record of it is stored."""
    stem = unicodedata.normalize("NFKD", Path(version.path).stem).encode("ascii", "ignore").decode()
    slug = "-".join(re.findall("[a-z0-9]+", stem.lower()))[:_LONGEST_SLUG].rstrip("-") or "note"
    return (f"{slug}-{digest([version.path, version.digest, n])[:6]}" for n in count())


def _opening(path: str, text: str) -> str:
    body = split_front_matter(path, text)[1].strip() or text
    words = " ".join(printable(body).split()).lstrip("#- ") or "(no words)"
    if len(words) <= _LONGEST_OPENING:
        return words
    return words[:_LONGEST_OPENING].rsplit(" ", 1)[0] + " …"
