"""What the model is refused, and what it is told to do instead."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from retest.config.loading import load_config
from retest.derive.advice.host_files import HostFile
from retest.derive.advice.index import line_length
from retest.derive.advice.limits import INDEX_BYTES, INDEX_LINES, loaded_index
from retest.instructions.forms import Form, form_of
from retest.instructions.note_files import NoteListing
from retest.instructions.parsed import parsed
from retest.model.document import Document, Shape
from retest.model.errors import CannotTell, RetestError
from retest.model.units import format_size
from retest.operations.decide.note_changes import NoteChanges
from retest.repo.files import WorkTree
from retest.store.decisions import LARGEST_LOG
from retest.system.text import decode

LARGEST_NOTE = 256 * 2**10  # bytes
LARGEST_MEMORY = 16 * 2**20
MOST_NOTES = 2_000  # files and folders
LARGEST_HISTORY = 2**30
FULLEST_LOG = LARGEST_LOG * 3 // 4  # the rest is for deletions, and for people's decisions


def ensure_fits(changes: NoteChanges, path: str, data: bytes) -> None:
    notes = changes.listing.notes
    growth = len(data) - len(notes.get(path, b""))
    if growth > 0 and len(data) > LARGEST_NOTE:
        cause = f"a note may have {format_size(LARGEST_NOTE)}, and this has {len(data):,} bytes"
        raise _refusal(cause, "Shorten it, or split it by topic.")
    if growth > 0 and sum(map(len, notes.values())) + growth > LARGEST_MEMORY:
        cause = f"all the notes together may have {format_size(LARGEST_MEMORY)}"
        raise _refusal(cause, "Delete or shorten some first.")
    ensure_few_enough(changes.listing, path)
    ensure_history_has_room(changes)
    ensure_readable(changes, path, data)


def ensure_few_enough(listing: NoteListing, path: str, leaving: str | None = None) -> None:
    """The folders on the way to a path count too."""
    before = {*listing.notes, *listing.folders}
    after = before.union([path], map(str, PurePosixPath(path).parents[:-1])) - {leaving}
    if len(after) > max(len(before), MOST_NOTES):
        cause = f"the memory may have {MOST_NOTES:,} files and folders"
        raise _refusal(cause, "Delete or merge some first.")


def ensure_history_has_room(changes: NoteChanges) -> None:
    sizes = {version.digest: version.size for version in changes.history.versions.values()}
    log = changes.logs.shared.path
    if sum(sizes.values()) > LARGEST_HISTORY or (log.exists() and log.stat().st_size > FULLEST_LOG):
        raise _refusal(
            "the memory's history is full", "Ask the user to archive its .retest folder."
        )


def ensure_readable(changes: NoteChanges, path: str, data: bytes) -> None:
    """That retest can read it and, if it is an index, that a host would load all of it."""
    try:
        document = parsed(changes.root, path, decode(data)).document
    except CannotTell as fault:
        raise _refusal(str(fault), "Make it plainer.") from None
    if form_of(path) is not Form.MEMORY_INDEX:
        return
    before = decode(changes.listing.notes.get(path, b""))
    budget = load_config(WorkTree(changes.root)).audit.index_line
    for line, length in _new_lines(document, before):
        if length > budget:
            cause = f"line {line} of the index would have {length:,} characters"
            raise _refusal(
                f"{cause}, over the budget of {budget:,}",
                "Put the detail in a note of its own, and keep this line to a link and a few words "
                "on when that note matters.",
            )
    _, unloaded = loaded_index(HostFile(path, Form.MEMORY_INDEX, document))
    grows = len(document.text) > len(before) or document.text.count("\n") > before.count("\n")
    if unloaded and grows:
        limit = f"{INDEX_LINES} lines or {INDEX_BYTES // 1024} KB"
        raise _refusal(
            f"the index would pass its budget of {limit} at line {unloaded}, where hosts stop",
            "First remove or merge stale lines, or move detail into notes of their own.",
        )


def _new_lines(document: Document, before: str) -> Iterator[tuple[int, int]]:
    """The number and length of each. A list item is one line, however it is wrapped."""
    old, new = set(before.split("\n")), document.text.split("\n")
    for block in document.blocks:
        lines = new[block.line - 1 : block.end_line]
        if block.shape is Shape.ITEM:
            if not old.issuperset(lines):
                yield block.line, line_length(block)
            continue
        for number, line in enumerate(lines, block.line):
            if line not in old:
                yield number, len(" ".join(line.split()))


def _refusal(cause: str, remedy: str) -> RetestError:
    return RetestError(f"Nothing was changed: {cause}. {remedy}")
