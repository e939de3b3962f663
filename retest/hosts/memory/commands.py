"""The six commands, answered in the words that the model was trained on."""

import os
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from retest.hosts.memory.limits import (
    ensure_few_enough,
    ensure_fits,
    ensure_history_has_room,
    ensure_readable,
)
from retest.hosts.memory.remarks import for_review, remarks_on, with_remarks
from retest.hosts.memory.requests import (
    TOP,
    Create,
    Delete,
    Insert,
    Rename,
    Replace,
    View,
    inner_path,
    read_request,
)
from retest.hosts.memory.text import Text
from retest.instructions.note_files import NoteListing
from retest.model.errors import RetestError, StorageError
from retest.operations.decide.note_changes import NoteChanges, changing, store_noticed
from retest.operations.project.note_history import THE_MODEL, Maker

_LISTED_LEVELS = 2


class MemoryCommands:
    """Each method raises RetestError with what the model is to be told."""

    def __init__(self, folder: Path) -> None:
        self.root = Path(os.path.realpath(folder.expanduser()))
        self._turn = threading.Lock()  # fairer among threads than the folder's lock, which polls
        try:
            self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise StorageError(f"{folder} can't be made a folder: {error.strerror}") from None
        store_noticed(self.root)

    def answer(self, sent: object) -> str:
        match request := read_request(sent):
            case View():
                return self._view(request)
            case Create():
                return self._create(request)
            case Replace():
                return self._replace(request)
            case Insert():
                return self._insert(request)
            case Delete():
                return self._delete(request)
            case Rename():
                return self._rename(request)

    def clear(self) -> str:
        with self._changing(Maker("the application")) as changes:
            for path in changes.listing.notes:
                changes.remove(path, "the whole memory was cleared")
            changes.commit()
            self._remove_if_empty(changes.listing.folders)
        return "All memory cleared"

    def _view(self, request: View) -> str:
        path = inner_path(request.path)
        with self._changing() as changes:
            listing = changes.listing
        if not path or path in listing.folders:
            levels = f"up to {_LISTED_LEVELS} levels deep in {request.path}"
            head = f"Here're the files and directories {levels}, excluding hidden items:"
            return "\n".join([head, *_listed(listing, path, request.path)])
        data = _note_at(listing, path)
        lines = Text(data).shown(request.view_range)
        head = f"Here's the content of {request.path} with line numbers:"
        tested = remarks_on(self.root, path, data, "the model viewed it")
        return with_remarks(f"{head}\n{lines}", tested)

    def _create(self, request: Create) -> str:
        path, data = _below_the_top(request.path), Text().saved(request.file_text)
        with self._changing() as changes:
            if path in changes.listing.notes:
                remedy = "Edit it with str_replace or insert, or delete it first."
                raise RetestError(f"File {request.path} already exists. {remedy}")
            _write(changes, path, data, "create")
        return self._written(f"File created successfully at: {request.path}", changes, path, data)

    def _replace(self, request: Replace) -> str:
        path = _below_the_top(request.path)
        with self._changing() as changes:
            old = Text(_note_at(changes.listing, path))
            text, snippet = old.replaced(request.old_str, request.new_str or "", request.path)
            _write(changes, path, data := old.saved(text), "str_replace")
        head = "Here is the snippet showing the change (with line numbers):"
        done = f"The memory file has been edited. {head}\n{snippet}"
        return self._written(done, changes, path, data)

    def _insert(self, request: Insert) -> str:
        path = _below_the_top(request.path)
        with self._changing() as changes:
            old = Text(_note_at(changes.listing, path))
            data = old.saved(old.inserted(request.insert_line, request.insert_text))
            _write(changes, path, data, "insert")
        return self._written(f"The file {request.path} has been edited.", changes, path, data)

    def _delete(self, request: Delete) -> str:
        path = _below_the_top(request.path)
        with self._changing() as changes:
            notes, folders = _all_at(changes.listing, path)
            for note in notes:
                changes.remove(note, f"delete {TOP}/{path}")
            changes.commit()
            self._remove_if_empty(folders)
        done = f"Successfully deleted {request.path}"
        return with_remarks(done, [*for_review(changes), *self._left_behind(path)])

    def _rename(self, request: Rename) -> str:
        old, new = _below_the_top(request.old_path), _below_the_top(request.new_path)
        with self._changing() as changes:
            listing = changes.listing
            notes, folders = _all_at(listing, old)
            if new in listing.notes or new in listing.folders:
                raise RetestError(f"The destination {request.new_path} already exists")
            if _is_within(new, old):
                raise RetestError(f"{request.old_path} can't be moved into itself")
            ensure_history_has_room(changes)
            moved = {each: new + each.removeprefix(old) for each in (*folders, *notes)}
            for path in moved.values():
                changes.ensure_room_for(path)
            ensure_few_enough(listing, new, leaving=old)
            for note in notes:
                ensure_readable(changes, moved[note], listing.notes[note])
                changes.move(note, moved[note], f"rename {TOP}/{old} to {TOP}/{new}")
            changes.commit()
            for folder in folders:
                (self.root / moved[folder]).mkdir(parents=True, exist_ok=True)
            self._remove_if_empty(folders)
        done = f"Successfully renamed {request.old_path} to {request.new_path}"
        return with_remarks(done, self._left_behind(old))

    @contextmanager
    def _changing(self, maker: Maker = THE_MODEL) -> Iterator[NoteChanges]:
        with self._turn, changing(self.root, maker) as changes:
            yield changes

    def _written(self, done: str, changes: NoteChanges, path: str, data: bytes) -> str:
        tested = remarks_on(self.root, path, data, "the model wrote it")
        return with_remarks(done, [*for_review(changes), *tested])

    def _remove_if_empty(self, folders: Iterable[str]) -> None:
        for folder in sorted(folders, reverse=True):
            with suppress(OSError):
                (self.root / folder).rmdir()

    def _left_behind(self, path: str) -> list[str]:
        stays = f"{TOP}/{path} stays, with what was in it besides notes."
        return [stays] if (self.root / path).is_dir() else []


def _write(changes: NoteChanges, path: str, data: bytes, command: str) -> None:
    changes.ensure_room_for(path)
    ensure_fits(changes, path, data)
    changes.write(path, data, f"{command} {TOP}/{path}")


def _below_the_top(path: str) -> str:
    if inner := inner_path(path):
        return inner
    raise RetestError(f"{TOP} itself can't be written, deleted or renamed; name a path in it.")


def _note_at(listing: NoteListing, path: str) -> bytes:
    if path in listing.notes:
        return listing.notes[path]
    if path in listing.folders:
        raise RetestError(f"The path {TOP}/{path} is a directory, not a file.")
    for other, why in listing.others.items():
        if _is_within(path, other):
            raise RetestError(f"{TOP}/{other} is left alone: {why}.")
    raise RetestError(f"The path {TOP}/{path} does not exist. Please provide a valid path.")


def _all_at(listing: NoteListing, path: str) -> tuple[list[str], list[str]]:
    """The notes and the folders that are at a path or under it."""
    if path not in listing.folders:
        _note_at(listing, path)
    notes = [each for each in listing.notes if _is_within(each, path)]
    return notes, sorted(each for each in listing.folders if _is_within(each, path))


def _is_within(path: str, top: str) -> bool:
    return f"{path}/".startswith(f"{top}/")


def _listed(listing: NoteListing, top: str, as_asked: str) -> Iterator[str]:
    """A folder's size is that of the notes in it."""
    sizes = dict.fromkeys(("", *listing.folders), 0)
    for path, data in listing.notes.items():
        names = path.split("/")
        for place in ("/".join(names[:depth]) for depth in range(len(names) + 1)):
            sizes[place] = sizes.get(place, 0) + len(data)
    yield f"{_size(sizes[top])}\t{as_asked}"
    start = f"{top}/" if top else ""
    for path in sorted(sizes, key=lambda path: path.split("/")):
        if path and path.startswith(start) and path.count("/", len(start)) < _LISTED_LEVELS:
            yield f"{_size(sizes[path])}\t{TOP}/{path}{'/' if path in listing.folders else ''}"


def _size(size: int) -> str:
    power = min(max(size.bit_length() - 1, 0) // 10, 3)
    scaled = size / 1024**power
    return f"{scaled:.{0 if scaled.is_integer() else 1}f}{'BKMG'[power]}"
