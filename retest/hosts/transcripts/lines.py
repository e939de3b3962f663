"""A transcript's lines, in bounded memory however long one is."""

import json
from collections.abc import Iterator
from typing import IO

from retest.hosts.transcripts.events import Entry

LONGEST_LINE = 4 * 2**20  # bytes. In a longer line, each text is cut to:
LONGEST_TEXT = 2**18


def opened(path: str) -> IO[bytes]:
    if not path.endswith(".zst"):
        return open(path, "rb")
    from retest.hosts.transcripts.compressed import decompressed

    return decompressed(path)


def rows_in(file: IO[bytes]) -> Iterator[tuple[bytes, bool]]:
    """Each line from where the file stands, and whether it was cut."""
    while row := file.readline(LONGEST_LINE):
        if len(row) < LONGEST_LINE or row.endswith(b"\n"):
            yield row, False
        else:
            yield _abridged(_pieces(row, file)), True


def parsed(row: bytes) -> Entry | None:
    try:
        entry = json.loads(row.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        return None
    return entry if isinstance(entry, dict) and isinstance(entry.get("type"), str) else None


def _pieces(start: bytes, file: IO[bytes]) -> Iterator[bytes]:
    yield from (start[at : at + LONGEST_TEXT] for at in range(0, len(start), LONGEST_TEXT))
    while piece := file.readline(LONGEST_TEXT):
        yield piece
        if piece.endswith(b"\n"):
            return


def _abridged(pieces: Iterator[bytes]) -> bytes:
    """The same JSON with only the start of each text. It is not JSON if even that is too long."""
    kept, held = bytearray(), b""
    start, is_text = 0, False  # of the stretch since the last quote
    for piece in pieces:
        if len(kept) > LONGEST_LINE:
            continue
        # Respelt, so that every quote that is left opens or closes a text.
        plain = (held + piece).replace(b"\\\\", b"\\u005c").replace(b'\\"', b"\\u0022")
        held = b"\\" if plain.endswith(b"\\") else b""
        for number, part in enumerate(plain.removesuffix(held).split(b'"')):
            if number:
                if is_text and len(kept) - start == LONGEST_TEXT:
                    _drop_last_escape(kept)
                kept += b'"'
                start, is_text = len(kept), not is_text
            kept += part[: start + LONGEST_TEXT - len(kept)] if is_text else part
    return bytes(kept)


def _drop_last_escape(kept: bytearray) -> None:
    """The cut may have gone through it."""
    if (at := kept.rfind(b"\\", -6)) >= 0:
        del kept[at:]
