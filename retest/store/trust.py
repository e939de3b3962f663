"""What this user lets a project reach. It is kept outside the project, which can't grant it."""

import os
from functools import cached_property
from pathlib import Path

import msgspec

from retest.model.directive import digest
from retest.model.errors import RetestError
from retest.system.places import user_data
from retest.system.text import write_atomically

VERSION = 1


class Grant(msgspec.Struct, frozen=True):
    terms: str  # a digest of what was shown to the user
    code: str | None = None  # a digest of the project's code, if the grant binds it
    modes: str | None = None  # and of its files' modes, which the first release did not bind


class _Grants(msgspec.Struct):
    version: int
    project: str
    grants: dict[str, Grant] = {}


class Trust:
    def __init__(self, root: Path) -> None:
        self._root = _storable(str(root))

    @property
    def everything(self) -> bool:
        return os.environ.get("RETEST_TRUST") == "all"

    def grant_for(self, subject: str) -> Grant | None:
        return self._stored.grants.get(subject)

    def allows_file(self, path: str) -> bool:
        """Whether a real path that sandboxes hide may be read and edited, or listed if a folder."""
        if self.everything or any(
            self.grant_for(file_subject(str(each))) for each in (path, *Path(path).parents)
        ):
            return True
        # A folder that holds a trusted file may be listed, unless it holds far more than that.
        is_wide = any(Path(each).is_relative_to(path) for each in (self._root, Path.home()))
        within = (
            subject
            for subject in self._stored.grants
            if subject.startswith(file_subject(f"{path}/"))
        )
        return not is_wide and any(map(self.grant_for, within))

    def update(self, subject: str, grant: Grant | None) -> None:
        """Store a grant, or with None revoke one."""
        self._stored = stored = self._read()
        stored.grants.pop(subject, None)
        if grant:
            stored.grants[subject] = grant
        write_atomically(self.file, msgspec.json.format(msgspec.json.encode(stored)))

    def clear(self) -> None:
        """Revoke every grant, even one that nothing asks for today."""
        self.file.unlink(missing_ok=True)
        self._stored = self._read()

    @property
    def file(self) -> Path:
        return user_data() / "trust" / f"{digest(self._root)}.json"

    @cached_property
    def _stored(self) -> _Grants:
        return self._read()

    def _read(self) -> _Grants:
        try:
            stored = msgspec.json.decode(self.file.read_bytes(), type=_Grants)
        except (FileNotFoundError, NotADirectoryError):
            return _Grants(VERSION, self._root)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            remedy = "remove it, and run `retest trust` again"
            raise RetestError(f"{self.file} is damaged ({error}); {remedy}") from None
        if stored.version > VERSION:
            raise RetestError(f"{self.file} is from a newer retest; upgrade retest")
        return stored


class NoTrust(Trust):
    """Allows nothing, whatever was granted and whatever the environment says."""

    @property
    def everything(self) -> bool:
        return False

    def grant_for(self, subject: str) -> Grant | None:
        return None


def file_subject(path: str) -> str:
    return f"file:{_storable(path)}"


def _storable(path: str) -> str:
    return path.encode(errors="backslashreplace").decode()
