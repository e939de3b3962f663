"""What this user lets a project reach. It is kept outside the project, which can't grant it."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import msgspec

from retest.model.directive import digest
from retest.model.errors import RetestError
from retest.system.places import user_data
from retest.system.text import write_atomically
from retest.system.worktrees import in_main_worktree

VERSION = 1
_MEMORY = "memory:"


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
        self._folder = root
        self._root = _storable(str(root))

    @property
    def everything(self) -> bool:
        return os.environ.get("RETEST_TRUST") == "all"

    def grant_for(self, subject: str) -> Grant | None:
        return self._keeper_of(subject)._stored.grants.get(subject)

    def memory_places(self) -> dict[Path, str]:
        """Each place that was trusted as memory, oldest first, and the terms of its grant."""
        subjects = (each for each in self._of_repository._stored.grants if each.startswith(_MEMORY))
        grants = {Path(each.removeprefix(_MEMORY)): self.grant_for(each) for each in subjects}
        return {place: grant.terms for place, grant in grants.items() if grant}

    def allows_file(self, path: str) -> bool:
        """Whether a real path that sandboxes hide may be read and edited, or listed if a folder."""
        if self.everything or any(
            self.grant_for(file_subject(each)) or self.grant_for(memory_subject(each))
            for each in (path, *map(str, Path(path).parents))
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
        keeper = self._keeper_of(subject)
        keeper._stored = stored = keeper._read()
        stored.grants.pop(subject, None)
        if grant:
            stored.grants[subject] = grant
        write_atomically(keeper.file, msgspec.json.format(msgspec.json.encode(stored)))

    def revoke_within(self, path: str) -> None:
        """Revoke the grants of a path, and of all that is in it."""
        for subject in [*self._stored.grants]:
            if f"{subject}/".startswith(file_subject(f"{path}/")):
                self.update(subject, None)

    def clear(self) -> None:
        """Revoke every grant, even one that nothing asks for today."""
        self.file.unlink(missing_ok=True)
        self._stored = self._read()
        for place in self.memory_places():
            self.update(memory_subject(str(place)), None)

    @property
    def files(self) -> list[str]:
        """All that its answers come from."""
        return list(dict.fromkeys([str(self.file), str(self._of_repository.file)]))

    @property
    def file(self) -> Path:
        return user_data() / "trust" / f"{digest(self._root)}.json"

    def _keeper_of(self, subject: str) -> "Trust":
        """A repository's worktrees share its memory, and so the grant of it."""
        return self._of_repository if subject.startswith(_MEMORY) else self

    @cached_property
    def _of_repository(self) -> "Trust":
        main = in_main_worktree(self._folder)
        return self if main == self._folder else Trust(main)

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


def projects_that_trust(path: str) -> Iterator[Path]:
    """The one whose grants changed last comes first."""
    subjects = {file_subject(path), memory_subject(path)}
    found = []
    for file in (user_data() / "trust").glob("*.json"):
        with suppress(OSError, UnicodeDecodeError, msgspec.DecodeError):  # its project will say so
            stored = msgspec.json.decode(file.read_bytes(), type=_Grants)
            if not subjects.isdisjoint(stored.grants):
                found.append((file.stat().st_mtime, stored.project))
    return (Path(project) for _, project in sorted(found, reverse=True))


def memory_subject(path: str) -> str:
    return f"{_MEMORY}{_storable(path)}"


def file_subject(path: str) -> str:
    return f"file:{_storable(path)}"


def _storable(path: str) -> str:
    return path.encode(errors="backslashreplace").decode()
