"""The files whose content no check may see, and what a sandbox shows in their place."""

import os
import re
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from retest.system.git import GitError, git_paths, in_repository
from retest.system.platforms import is_windows

_URL_USER = re.compile(
    rb"(?i)(?<=://)[^\s/@\"]*:[^\s/\"]*@|(?:(?<=http://)|(?<=https://))[^\s/\"]+@"
)
SECRET_WORDS = "token|pass(?!ive)|secret|auth(?!or)|api[_-]?key|extraheader|cookie|helper"
_SECRET_SETTING = re.compile(
    rb"(?im)^([ \t]*(?:\[[^\]\n]*\][ \t]*)?)[^\s=\[]*"
    rb"(?:%s)[^\s=]*[ \t]*[=:](?:\\\r?\n|.)*" % SECRET_WORDS.encode()
)
_INCLUDE = re.compile(rb'(?im)^[ \t]*(?:\[[^\]\n]*\][ \t]*)?path[ \t]*=[ \t]*"?([^"#;\r\n\0]+)')
_SAMPLES = (".example", ".sample", ".template")
_KEY_FILES = ("credentials", "credentials.toml", ".git-credentials", ".netrc", ".env")
_SETTINGS_FILES = (
    *("config", "config.toml", "config.worktree", ".git/config"),
    *("pip.conf", ".condarc", ".npmrc", "etc/npmrc", "local/etc/npmrc"),
)

# By path from the folder searched.
Replacements = dict[Path, bytes]


def scrubbed(settings: bytes) -> bytes:
    """INI-like text without its secret settings, or the credentials in its URLs."""
    return without_logins(_SECRET_SETTING.sub(rb"\1", settings))


def without_logins(text: bytes) -> bytes:
    return _URL_USER.sub(b"", text)


def in_toolchain(folder: Path) -> Replacements:
    """Credentials at the top of a toolchain's folder, or of git's."""
    found = {Path(name): b"" for name in _KEY_FILES if os.path.isfile(folder / name)}
    return _where_they_really_are(folder, found | settings_with_secrets(folder))


def in_git_folder(folder: Path) -> Replacements:
    """The same, with those of its submodules and linked work trees."""
    found = in_toolchain(folder)
    for inner in (*_git_folders(folder / "modules"), *_git_folders(folder / "worktrees")):
        found |= _under(inner.relative_to(folder), in_git_folder(inner))
    return found


def may_hide(path: str) -> bool:
    """Whether its name alone could put a path among those of `in_project`."""
    return any(part.startswith(".env") or part == ".git" for part in path.casefold().split("/"))


def identity(file: Path) -> tuple[int, int] | None:
    """The same for each of a file's names."""
    with suppress(OSError):
        status = os.stat(file)
        return status.st_dev, status.st_ino
    return None


def in_project(root: Path) -> Replacements:
    """`.env*` files that git does not track, and git's credentials, in nested repositories too."""
    paths = _find_env_files_and_repositories(root)
    repositories = {path.parent for path in paths if path.name == ".git"}
    suspects = {file: b"" for path in paths if path.name != ".git" for file in _files(root, path)}
    found: Replacements = {}
    for folder in repositories:
        git_folder = root / folder / ".git"
        found |= _under(folder / ".git", in_git_folder(git_folder))
        suspects |= _where_they_really_are(root, settings_with_secrets(git_folder))
    by_repository: dict[Path, list[Path]] = {}
    for path in suspects.keys() - found.keys():
        nearest = next((folder for folder in path.parents if folder in repositories), Path())
        by_repository.setdefault(nearest, []).append(path.relative_to(nearest))
    for folder, files in by_repository.items():
        found |= {folder / file: suspects[folder / file] for file in _private(root / folder, files)}
    return _where_they_really_are(root, found)


def settings_with_secrets(folder: Path) -> Replacements:
    """A folder's settings files and those that they include, by absolute path."""
    waiting, seen, found = [folder / name for name in _SETTINGS_FILES], set(), {}
    while waiting:
        file = waiting.pop()
        if os.path.isfile(file) and (real := file.resolve()) not in seen:
            seen.add(real)
            with suppress(OSError):
                text = real.read_bytes()
                waiting += (file.parent / os.fsdecode(p.strip()) for p in _INCLUDE.findall(text))
                if (clean := scrubbed(text)) != text:
                    found[real] = clean
    return found


def _find_env_files_and_repositories(root: Path) -> list[Path]:
    if is_windows():  # whose `find` is another program
        return list(_walk_for_them(root))
    # Several times as quick as os.walk, and this is the one cost that grows with the project.
    tests = ["-name", ".git", "-prune", "-print0", "-o", "-name", ".env*", "-print0"]
    listed = subprocess.run(["find", ".", *tests], cwd=root, capture_output=True).stdout
    return [Path(os.fsdecode(name)) for name in listed.split(b"\0")[:-1]]


def _walk_for_them(root: Path) -> Iterator[Path]:
    for here, folders, files in os.walk(root):
        yield from (Path(here, n).relative_to(root) for n in (*folders, *files) if may_hide(n))
        folders[:] = set(folders) - {".git"}


def _files(root: Path, path: Path) -> Iterator[Path]:
    """The file itself, or a folder's files. `.env` is also a common name for a Python's folder."""
    if os.path.isfile(root / path):
        yield path
    elif not os.path.islink(root / path):
        for here, folders, names in os.walk(root / path):
            if "pyvenv.cfg" in names or "conda-meta" in folders:
                folders.clear()
            else:
                files = (Path(here, name) for name in names)
                yield from (file.relative_to(root) for file in files if os.path.isfile(file))


def _private(repository: Path, files: list[Path]) -> set[Path]:
    """Not only the ignored ones: whoever can push a probe can push a `.gitignore` too."""
    private = {file for file in files if file.suffix not in _SAMPLES}
    with suppress(GitError):
        if in_repository(repository):
            tracked = set(git_paths(repository, "ls-files", "-z", "--cached"))
            asked = b"".join(b"./" + os.fsencode(file) + b"\0" for file in files)
            ignored = git_paths(repository, "check-ignore", "-z", "--stdin", stdin=asked, no=[1])
            return {file for file in private if file.as_posix() not in tracked}.union(
                map(Path, ignored)
            )
    return private


def _git_folders(parent: Path) -> Iterator[Path]:
    for here, folders, files in os.walk(parent):
        if "HEAD" in files:
            folders.clear()
            yield Path(here)


def _under(folder: Path, found: Replacements) -> Replacements:
    return {folder / path: content for path, content in found.items()}


def _where_they_really_are(folder: Path, found: Replacements) -> Replacements:
    """Hiding a symlink would leave its target to be read. A target outside is hidden already."""
    top = folder.resolve() if found else folder
    real = {(top / path).resolve(): content for path, content in found.items()}
    return {path.relative_to(top): text for path, text in real.items() if path.is_relative_to(top)}
