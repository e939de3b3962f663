"""Writing to `retest.toml`, with its comments, layout, encoding and line ends kept."""

import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import Table

from retest.config.entries import read_entry, section_for
from retest.model.check import Check
from retest.model.config import LOCAL_FILE, SHARED_FILE
from retest.model.errors import RetestError
from retest.store.folder import edit_lock
from retest.system.ignoring import ignore_here
from retest.system.text import decode, encoding_of, write_atomically

Keys = Mapping[str, Any]


def entry_text(id: str, keys: Mapping[str, Any]) -> str:
    """One entry, as it would stand in the file."""
    entries = tomlkit.table(is_super_table=True)
    entries[id] = _filled(tomlkit.table(), keys)
    return tomlkit.dumps({section_for(keys): entries})


def check_text(check: Check) -> str:
    """The keys of a check, and then the table of each service that they name."""
    text = tomlkit.dumps(_filled(tomlkit.table(), check.written()))
    tables = {each.name: _filled(tomlkit.table(), each.written()) for each in check.services}
    return f"{text}\n{tomlkit.dumps({'service': tables})}" if tables else text


def save_entry(root: Path, id: str, keys: Mapping[str, Any], file: str = SHARED_FILE) -> None:
    """Add an entry, or set these keys of the one with this id. A bad result is refused.

    A key whose value is None is removed.
    """
    with _editing(root, file) as document:
        claims = document.get("claim")
        section = "claim" if isinstance(claims, dict) and id in claims else section_for(keys)
        entries = document.setdefault(section, tomlkit.table(is_super_table=True))
        if not isinstance(entries, dict) or not isinstance(entries.get(id, {}), dict):
            raise RetestError(f"{file}: [{section}.{id}] must be a table")
        if id in entries:
            _filled(entries[id], keys)
        else:
            entries[id] = _new_entry(document, section, keys)
        # Its services may be in the other file, and were looked up when it was drafted.
        read_entry(id, entries[id].unwrap() | {"services": []}, file, section)


def save_settings(root: Path, values: Mapping[str, Any]) -> None:
    with _editing(root, SHARED_FILE) as document:
        _filled(document.setdefault("retest", tomlkit.table()), values)


def with_entries(saved: bytes, file: str, entries: Mapping[tuple[str, str], Keys | None]) -> bytes:
    """A file's content with these keys set, by section and id. None removes a key or an entry."""
    with _refusing(file):
        document = tomlkit.parse(decode(saved))
        for (section, id), keys in entries.items():
            tables = document.setdefault(section, tomlkit.table(is_super_table=True))
            if keys is None:
                del tables[id]
            elif id in tables:
                _filled(tables[id], keys)
            else:
                tables[id] = _new_entry(document, section, keys)
        return _as_saved(document, saved)


def config_path(root: Path, name: str) -> Path:
    """The real path of a configuration file, if it may be edited."""
    file = (root / name).resolve()
    if not file.is_relative_to((root / name).parent.resolve()):
        raise RetestError(f"{name} links outside the project; edit {file} by hand")
    return file


@contextmanager
def _editing(root: Path, name: str) -> Iterator[tomlkit.TOMLDocument]:
    file = config_path(root, name)
    # The caller holds its project's lock, but several worktrees share a memory folder.
    lock = edit_lock(file.parent) if Path(name).is_absolute() else nullcontext()
    with lock, _refusing(name):
        saved = file.read_bytes() if file.exists() else b""
        document = tomlkit.parse(decode(saved))
        yield document
        if name == LOCAL_FILE and not saved:
            ignore_here(root, name)
        write_atomically(file, _as_saved(document, saved))


@contextmanager
def _refusing(name: str) -> Iterator[None]:
    try:
        yield
    except (TOMLKitError, tomllib.TOMLDecodeError, UnicodeEncodeError) as error:
        raise RetestError(f"{name} was left as it is, since it can't be edited: {error}") from None


def _as_saved(document: tomlkit.TOMLDocument, saved: bytes) -> bytes:
    encoding = encoding_of(saved)
    old, text = saved.decode(encoding, errors="replace"), tomlkit.dumps(document)
    tomllib.loads(text)
    text = text.replace("\n", "\r\n") if "\r\n" in old else text
    return (("\ufeff" if old.startswith("\ufeff") else "") + text).encode(encoding)


def _new_entry(document: tomlkit.TOMLDocument, section: str, keys: Keys) -> Table:
    table = _filled(tomlkit.table(), keys)
    if [*document][-1] != section:  # tomlkit would leave no line before the next section
        table.add(tomlkit.nl())
    return table


def _filled(table: Table, keys: Mapping[str, Any]) -> Table:
    for key, value in keys.items():
        if value is not None:
            table[key] = _item(value)
        elif key in table:
            del table[key]
    return table


def _item(value: Any) -> Any:
    """Probes and violations go inline, as the manual writes them."""
    if isinstance(value, Mapping):
        if not value:
            return tomlkit.inline_table()
        pairs = (f"{tomlkit.key(k).as_string()} = {_item(v).as_string()}" for k, v in value.items())
        return tomlkit.value("{ " + ", ".join(pairs) + " }")
    if isinstance(value, list | tuple):
        items = tomlkit.array()
        items.extend(map(_item, value))
        return items.multiline(len(value) > 1 and any(isinstance(v, Mapping) for v in value))
    if isinstance(value, str) and set(value) & set('\\"') and "'" not in value:
        return tomlkit.string(value, literal=value.isprintable())
    return tomlkit.item(value)
