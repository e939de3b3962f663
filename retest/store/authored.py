"""What agents have said of each piece of text, so that none is asked about twice."""

from collections import defaultdict
from collections.abc import Iterable
from enum import StrEnum
from functools import cached_property
from pathlib import Path

from retest.store.folder import FOLDER, append_line, prepare_folder, read_text, share, stored_path

FILE = "authored.txt"
PERSONAL_FILE = "authored.local.txt"
LARGEST = 16 * 2**20
_HEADER = (
    "# What agents said of each line of the instructions, by its digest. Delete one to ask again."
)


class LineRemark(StrEnum):
    CHECKED = "checked"
    # Why it has no check.
    TASTE = "taste"
    OUTSIDE = "outside"
    IRREVERSIBLE = "irreversible"
    FILLER = "filler"
    # The admission test that it fails, whether or not it has a check.
    DERIVABLE = "derivable"
    TRANSIENT = "transient"
    CHANGES_NOTHING = "changes-nothing"


UNTESTABLE = (LineRemark.TASTE, LineRemark.OUTSIDE, LineRemark.IRREVERSIBLE, LineRemark.FILLER)
NEEDLESS = (LineRemark.DERIVABLE, LineRemark.TRANSIENT, LineRemark.CHANGES_NOTHING)


class Authored:
    """A line that can't be read is passed over: at worst, its text is asked about again."""

    def __init__(self, root: Path) -> None:
        self._root = root

    def remarks_on(self, digest: str) -> set[LineRemark]:
        return self._remarks.get(digest, set())

    def add(self, digests: Iterable[str], remark: LineRemark, *, personal: bool) -> None:
        """The caller holds the edit lock."""
        new = [each for each in dict.fromkeys(digests) if remark not in self.remarks_on(each)]
        if not new:
            return
        path = stored_path(self._root, PERSONAL_FILE if personal else FILE)
        prepare_folder(self._root) if personal else share(self._root, FILE)
        if not path.exists():
            append_line(path, _HEADER)
        append_line(path, "\n".join(f"{digest} {remark}" for digest in new))
        for digest in new:
            self._remarks[digest].add(remark)

    @cached_property
    def _remarks(self) -> defaultdict[str, set[LineRemark]]:
        known, remarks = set(LineRemark), defaultdict(set)
        for line in f"{self._text(FILE)}\n{self._text(PERSONAL_FILE)}".split("\n"):
            match line.split():
                case [digest, remark] if remark in known:
                    remarks[digest].add(LineRemark(remark))
        return remarks

    def _text(self, name: str) -> str:
        return read_text(stored_path(self._root, name), f"{FOLDER}/{name}", LARGEST)
