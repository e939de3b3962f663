"""Changes to instruction files: worked out in full, and checked, before any is made."""

import difflib
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec import Struct

from retest.instructions.conflicts import without_conflicts
from retest.model.errors import RetestError
from retest.operations.project import Project
from retest.repo.files import WorkTree
from retest.system.text import decode, give_owner, write_atomically

_NEVER_EDITED = {".git", ".hg", ".svn", ".jj", ".retest"}


class Edit(Struct, frozen=True):
    """None stands for a file that is not there."""

    path: str
    before: bytes | None
    after: bytes | None
    mode: int | None = None  # for a file that is made anew

    def diff(self) -> Iterator[str]:
        sides = [(self.before, "a/"), (self.after, "b/")]
        texts = (decode(data or b"") for data, _ in sides)
        old, new = (text.removesuffix("\n").split("\n") if text else [] for text in texts)
        was, now = (
            "/dev/null" if data is None else side + self.path.lstrip("/") for data, side in sides
        )
        return difflib.unified_diff(old, new, was, now, n=2, lineterm="")

    def ensure_possible(self, root: Path) -> None:
        if content_of(root, self.path) != self.before:
            raise _changed(self.path)
        needed = () if self.before is None else (root / self.path, (root / self.path).parent)
        if not all(os.access(each, os.W_OK) for each in needed):
            raise RetestError(f"{self.path} or its folder is read-only, and was left as it is")

    def apply(self, root: Path) -> None:
        self.ensure_possible(root)
        if self.after is None:
            (root / self.path).unlink()
            return
        file = root / self.path
        write_atomically(file, self.after)
        if self.before is None:
            give_owner(file, like=file.parent)
            if self.mode is not None:
                file.chmod(self.mode & 0o666 | 0o600)


def diff_of(edits: Sequence[Edit]) -> str:
    return "".join(f"{line}\n" for edit in edits for line in edit.diff())


def ensure_editable(path: str) -> None:
    # Windows and macOS take `.GIT` and `.git.` for the same folder.
    parts = {part.casefold().rstrip(". ") for part in path.replace("\\", "/").split("/")}
    if folders := parts & _NEVER_EDITED:
        raise RetestError(f"{path} is in {folders.pop()}, where retest edits nothing")


def ensure_merged(path: str, data: bytes | None) -> None:
    _, line = without_conflicts(decode(data or b""))
    if line:
        cause = f"{path} has a merge conflict at line {line}, and was left as it is"
        raise RetestError(f"{cause}; finish the merge first")


def unedited(project: Project, path: str) -> Edit:
    ensure_editable(path)
    data = content_of(project.root, path)
    ensure_merged(path, data)
    if data is None or decode(data) != project.rulebook.documents[path].text:
        raise _changed(path)
    return Edit(path, data, data)


def content_of(root: Path, path: str) -> bytes | None:
    file = root / path
    if Path(os.path.realpath(file)) != file:  # it has become a link, to who knows where
        raise _changed(path)
    if os.path.exists(file) and not file.is_file():
        raise RetestError(f"{path} is not a regular file")
    return WorkTree(root, unconfined=True).read_bytes(str(file))


def _changed(path: str) -> RetestError:
    return RetestError(f"{path} changed while retest was reading it, and was left as it is")
