"""Text files as people really save them."""

import codecs
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

# UTF-32's marks come first, since one of them starts with one of UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (codecs.BOM_UTF8, "utf-8"),
)


def encoding_of(data: bytes) -> str:
    """The codec that the bytes were saved with. It keeps a byte-order mark as U+FEFF."""
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    start = data[:400]
    for zeros, encoding in ((start[1::2], "utf-16-le"), (start[::2], "utf-16-be")):
        if zeros.count(0) > len(zeros) / 2:
            return encoding
    # A UTF-8 file with one stray byte still has more good accents than bad ones.
    lenient = data.decode("utf-8", errors="replace")
    bad = lenient.count("\ufffd") - data.count("\ufffd".encode())
    good = len(lenient) - len(lenient.encode("ascii", errors="ignore")) - bad
    return "cp1252" if bad > good else "utf-8"


def decode(data: bytes) -> str:
    """The text, with no byte-order mark and with "\\n" line ends."""
    text = data.decode(encoding_of(data), errors="replace").removeprefix("\ufeff")
    return with_line_feeds(text)


def with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def write_atomically(path: Path, data: bytes) -> None:
    with replacing(path) as file:
        file.write(data)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Replace a file's content all at once. Its owner, mode, attributes and links stay."""
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".retest-") as scratch:
        draft = Path(scratch, "draft")
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if target.exists() and not _can_stand_in(draft, target) and os.access(target, os.W_OK):
            _copy_into(target, draft.replace(f"{target}{Path(scratch).name}"))
        else:
            draft.replace(target)


def give_owner(path: Path, *, like: Path) -> bool:
    """Give a file another's owner and group. False if this user may not."""
    now, wanted = path.stat(), like.stat()
    if (now.st_uid, now.st_gid) != (wanted.st_uid, wanted.st_gid):
        try:
            os.chown(path, wanted.st_uid, wanted.st_gid)
        except OSError:
            return False
    return True


def _can_stand_in(draft: Path, target: Path) -> bool:
    """Make the draft as like the file as may be. True if nothing but the text would change."""
    has_owner = give_owner(draft, like=target)
    shutil.copystat(target, draft)
    os.utime(draft)
    return has_owner and target.stat().st_nlink == 1


def _copy_into(target: Path, draft: Path) -> None:
    """The draft stays until the file is whole, so that a crash on the way loses no text."""
    old = target.read_bytes()
    try:
        _overwrite(target, draft.read_bytes())
    except BaseException:
        _overwrite(target, old)
        draft.unlink()
        raise
    draft.unlink()


def _overwrite(target: Path, data: bytes) -> None:
    with target.open("r+b") as file:
        file.write(data)
        file.truncate()
        os.fsync(file.fileno())
