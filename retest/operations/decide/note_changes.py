"""Changes to the memory tool's folder, whether the model makes them or a person does.

Text is stored first, then the records, and last the files change, each all at once. So a crash
loses no version, and `NoteHistory` notices what did not come to pass.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from retest.instructions.note_files import why_no_note_at
from retest.model.decision import Decision
from retest.model.errors import RetestError, StorageError
from retest.operations.decide.edits import Edit
from retest.operations.project.note_history import SOMEONE_ELSE, Maker, NoteHistory
from retest.store.decisions import FILE, Logs
from retest.store.folder import edit_lock, share
from retest.store.versions import keep, recall, start_keeping

_PRIVATE = 0o600


class NoteChanges:
    """Nothing happens until `commit`, which `changing` calls if its block has not."""

    def __init__(self, root: Path, maker: Maker) -> None:
        self.root = root
        self.logs = Logs(root)
        self.history = NoteHistory(root, self.logs.decisions)
        self.listing = self.history.listing
        self.edits: list[Edit] = []
        self._present = self.history.present
        self._moves: list[tuple[str, str]] = []
        self._maker = maker
        self._is_committed = False

    def write(self, path: str, data: bytes, note: str) -> None:
        self.ensure_room_for(path)
        if data != self.listing.notes.get(path):
            self._put(self.history.write(path, data, note, self._maker), data)

    def remove(self, path: str, note: str) -> None:
        self.retire(self._present[path], note)

    def retire(self, id: str, note: str, by: str | None = None) -> Decision:
        """If it is in a file, the file goes."""
        if self._present.get(path := self.history.versions[id].path) == id:
            self.ensure_room_for(path)
            self.edits.append(Edit(path, self.listing.notes[path], None))
        return self.history.retire(id, by, note, self._maker)

    def move(self, old: str, new: str, note: str) -> None:
        self.ensure_room_for(new)
        self.history.rename(self._present[old], new, note, self._maker)
        self._moves.append((old, new))

    def restore(self, id: str, note: str) -> Decision:
        """In place of the version that stands for it, wherever that has been moved to."""
        versions = self.history.versions
        path = versions[self.history.heir_of(id) or id].path
        self.ensure_room_for(path)
        data = recall(self.root, versions[id].digest)
        decision = self.history.reinstate(id, path, note, self._maker)
        self._put(decision, data)
        return decision

    def ensure_room_for(self, path: str) -> None:
        """That nothing but plain folders leads there, and that nothing but a note is there."""
        if why := why_no_note_at(path):
            raise RetestError(f"{path[:200]!r} can't be a note: {why}")
        if path in self.listing.folders:
            raise RetestError(f"{path} is a folder")
        for step in (each.as_posix() for each in (*reversed(Path(path).parents[:-1]), Path(path))):
            if step in self.listing.others:
                raise RetestError(f"{step} is left alone: {self.listing.others[step]}")
            if step in self.listing.notes:
                if step != path:
                    raise RetestError(f"{step} is a file, so nothing can lie in it")
            elif step not in self.listing.folders and os.path.lexists(self.root / step):
                raise RetestError(f"{step} is already there under another spelling")

    def _put(self, decision: Decision, data: bytes) -> None:
        assert decision.file
        path = decision.file.path
        if path in self._present:
            self.history.retire(self._present[path], decision.directive, decision.note, self._maker)
        self.edits.append(Edit(path, self.listing.notes.get(path), data, _PRIVATE))

    def commit(self) -> None:
        if self._is_committed:
            return
        self._is_committed = True
        for edit in self.edits:
            edit.ensure_possible(self.root)
        found = (each.file.path for each in self.history.noticed if each.file)
        texts = [self.listing.notes.get(path) for path in found]
        texts += (data for edit in self.edits for data in (edit.before, edit.after))
        for data in (data for data in texts if data is not None):
            keep(self.root, data)
        if self.history.added:
            share(self.root, FILE)
            self.logs.shared.append(*self.history.added)
        for edit in self.edits:
            edit.apply(self.root)
        for old, new in self._moves:
            (self.root / new).parent.mkdir(parents=True, exist_ok=True)
            (self.root / old).rename(self.root / new)


@contextmanager
def changing(root: Path, maker: Maker) -> Iterator[NoteChanges]:
    """One writer runs at a time."""
    try:
        with edit_lock(root):
            changes = NoteChanges(root, maker)
            start_keeping(root)  # only now, so that a folder that can't be a memory is not marked
            yield changes
            changes.commit()
    except OSError as error:
        raise StorageError(f"the notes can't be changed: {error.strerror}") from None


def store_noticed(root: Path) -> None:
    """Keep the text of whatever was written by hand, before anything is decided about it."""
    with changing(root, SOMEONE_ELSE):
        pass
