"""Changes to the entries of `retest.toml` and `retest.local.toml`, and their undoing."""

import tomllib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import Any

import tomlkit
from msgspec import convert

from retest.config.editing import config_path, with_entries
from retest.instructions.cutting import swapped
from retest.model.config import LOCAL_FILE, SHARED_FILE
from retest.model.decision import Amendment, Cut, EntryChange, Swap
from retest.model.directive import Directive
from retest.model.errors import RetestError
from retest.operations.decide.edits import Edit, content_of, ensure_editable
from retest.system.text import decode, encoding_of

Keys = dict[str, Any]


class EntryFiles:
    """The files as they are, and the changes that are wanted in them. Nothing is written."""

    def __init__(self, root: Path, memory: Path | None = None) -> None:
        self._paths = {
            name: config_path(root, name).relative_to(root).as_posix()
            for name in (SHARED_FILE, LOCAL_FILE)
        }
        for name in (f"{memory}/{SHARED_FILE}", f"{memory}/{LOCAL_FILE}") if memory else ():
            self._paths[name] = config_path(root, name).as_posix()
        self._saved = {name: content_of(root, path) for name, path in self._paths.items()}
        self._tables = {name: _parsed(data, name) for name, data in self._saved.items()}
        self.changes: list[EntryChange] = []

    def keys_of(self, directive: Directive) -> Keys:
        """Of its entry, with the local file's over the shared one's."""
        tables = self._tables_of(directive.section, directive.id)
        return {key: value for table in tables.values() for key, value in table.items()}

    def add(self, directive: Directive, file: str, before: Keys, after: Keys) -> None:
        self._note(directive, file, before, after, is_new=True)

    def update(self, directive: Directive, wanted: Keys) -> None:
        """Each key changes in the file that gives it, and a new one joins the rule's words."""
        tables = self._tables_of(directive.section, directive.id)
        after = {file: dict(table) for file, table in tables.items()}
        for key, value in _difference(self.keys_of(directive), wanted).items():
            homes = [file for file, table in tables.items() if key in table]
            for file in homes if value is None or key in ("rule", "text") else homes[-1:]:
                after[file][key] = value
            if not homes:
                after[[*tables][-1 if key == "by_agent" else 0]][key] = value
        for file, table in tables.items():
            if after[file] != table:
                self._note(directive, file, table, after[file])

    def edits(self) -> list[Edit]:
        return self._edits(self.changes, undo=False)

    def layout(self) -> Iterator[Swap]:
        return (_lines_changed(edit) for edit in self.edits())

    def redoing(self, amendment: Amendment) -> list[Edit]:
        return self._edits(amendment.entries, undo=False)

    def undoing(self, amendment: Amendment) -> list[Edit]:
        """Old lines come back as they were spelt, but only if they mean what the entries say."""
        edits = {edit.path: edit for edit in self._edits(amendment.entries, undo=True)}
        for swap in amendment.layout:
            if (edit := edits.get(swap.old.path)) is None:
                continue
            exact = swapped(edit.before or b"", swap.old, swap.new, swap.old.text)
            with suppress(RetestError):
                if exact is not None and _meaning(exact) == _meaning(edit.after):
                    was_absent = swap.made_file and not exact
                    edits[edit.path] = Edit(edit.path, edit.before, None if was_absent else exact)
        return list(edits.values())

    def _edits(self, changes: Sequence[EntryChange], *, undo: bool) -> list[Edit]:
        edits = []
        for file, saved in self._saved.items():
            wanted: dict[tuple[str, str], Keys | None] = {
                (change.section, change.id): keys
                for change in changes
                if change.path == file and (keys := self._keys_to_set(change, undo)) != {}
            }
            if wanted:
                ensure_editable(self._paths[file])
                edits.append(
                    Edit(self._paths[file], saved, with_entries(saved or b"", file, wanted))
                )
        return edits

    def _keys_to_set(self, change: EntryChange, undo: bool) -> Keys | None:
        """None to remove the entry. A key that someone has edited since is left as it is."""
        before, after = (
            _parsed(side.encode(), "the decision") for side in (change.before, change.after)
        )
        now = self._tables_of(change.section, change.id).get(change.path)
        if now is None:
            return after if change.is_new and not undo else {}
        if undo and change.is_new and now == after:
            return None
        old, new = (after, before) if undo else (before, after)
        return {k: v for k, v in _difference(old, new).items() if now.get(k) == old.get(k)}

    def _tables_of(self, section: str, id: str) -> dict[str, Keys]:
        found = {file: tables.get(section, {}).get(id) for file, tables in self._tables.items()}
        return {file: table for file, table in found.items() if table is not None}

    def _note(
        self, directive: Directive, file: str, before: Keys, after: Keys, is_new: bool = False
    ) -> None:
        folder, _, name = file.rpartition("/")
        where = {"folder": folder, "file": name, "section": directive.section, "id": directive.id}
        sides = {"before": _as_toml(before), "after": _as_toml(after)}
        self.changes.append(convert(where | sides | {"is_new": is_new}, EntryChange))


def _difference(old: Keys, new: Keys) -> Keys:
    return {key: new.get(key) for key in old | new if old.get(key) != new.get(key)}


def _as_toml(keys: Keys) -> str:
    return tomlkit.dumps({key: value for key, value in keys.items() if value is not None})


def _parsed(data: bytes | None, name: str) -> Keys:
    try:
        return tomllib.loads(decode(data or b""))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise RetestError(f"{name} has TOML that can't be read: {error}") from None


def _meaning(data: bytes | None) -> Keys:
    return {name: tables for name, tables in _parsed(data, "it").items() if tables}


def _lines_changed(edit: Edit) -> Swap:
    """From the first line that differs to the last."""
    encoding = encoding_of(edit.after or b"")
    texts = ((data or b"").decode(encoding, "replace") for data in (edit.before, edit.after))
    old, new = (text.removeprefix("\ufeff").splitlines(keepends=True) for text in texts)
    head = _in_common(old, new)
    tail = _in_common(old[head:][::-1], new[head:][::-1])
    cut = {
        "path": edit.path,
        "line": head + 1,
        "text": "".join(old[head : len(old) - tail]),
        "encoding": encoding,
    }
    return Swap(convert(cut, Cut), "".join(new[head : len(new) - tail]), edit.before is None)


def _in_common(old: Sequence[str], new: Sequence[str]) -> int:
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(old, new, strict=False))))
