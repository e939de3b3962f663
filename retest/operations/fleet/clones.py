"""A repository's files on a worker: its own folder, or a clone that is kept between runs."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from retest.model.config import LOCAL_FILE
from retest.model.errors import RetestError
from retest.operations.fleet.members import Member
from retest.store.folder import FOLDER
from retest.system.git import GitError, git, git_online, head
from retest.system.locks import lock_in
from retest.system.places import user_cache

_TIP = "refs/retest/tip"  # the server's HEAD, whichever branch that is today
_DEFAULT_BRANCH = re.compile(r"^ref: refs/heads/(\S+)\tHEAD$", re.MULTILINE)


def folder_of(member: Member) -> Path:
    if member.needs_a_clone:
        return user_cache() / "clones" / member.key / member.short_name
    return Path(member.address)


@contextmanager
def checked_out(member: Member, commit: str | None) -> Iterator[Path]:
    """A clone is brought up to date, unless it is at this commit. A folder is left as it is."""
    folder = folder_of(member)
    if not member.needs_a_clone:
        if not folder.is_dir():
            remedy = "list a folder that the workers have, or a git URL"
            raise RetestError(f"there is no folder {folder}; {remedy}")
        yield folder
        return
    # Other workers and other runs may share this disk.
    with lock_in(str(folder.with_name(".lock"))):
        try:
            if not _is_a_clone(folder):
                _clone(member, folder)
            elif not commit or head(folder) != commit:
                _update(member, folder)
        except GitError as error:
            raise RetestError(str(error)) from None
        yield folder


def _is_a_clone(folder: Path) -> bool:
    """If it has lost its `.git`, git would go to work on whatever repository is around it."""
    with suppress(GitError):
        return folder.is_dir() and git(folder, "rev-parse", "--git-dir") == ".git"
    return False


def _clone(member: Member, folder: Path) -> None:
    """It takes its place only once it is whole."""
    draft = folder.with_name(".draft")
    shutil.rmtree(draft, ignore_errors=True)
    arguments = ("clone", "--quiet", "--no-checkout", "--origin=origin", "--", member.address)
    git_online(folder.parent, *arguments, str(draft), login=member.login)
    if not head(draft):
        raise RetestError("its default branch has no commits")
    git(draft, "checkout", "--quiet", "--force")
    shutil.rmtree(folder, ignore_errors=True)
    draft.rename(folder)


def _update(member: Member, folder: Path) -> None:
    """To be like a fresh clone, since a check may look at branches and tags too."""
    # Nobody else is using the clone, so these were left by a git that was killed.
    for lock in (*folder.glob(".git/*.lock"), *folder.glob(".git/refs/**/*.lock")):
        lock.unlink()
    refs = (f"+HEAD:{_TIP}", "+refs/heads/*:refs/remotes/origin/*", "+refs/tags/*:refs/tags/*")
    server = ("--", member.address)
    git_online(folder, "fetch", "--quiet", "--prune", *server, *refs, login=member.login)
    listing = git_online(folder, "ls-remote", "--symref", *server, "HEAD", login=member.login)
    git(folder, "checkout", "--quiet", "--force", "--detach", _TIP)
    for old in git(folder, "for-each-ref", "--format=%(refname)", "refs/heads").split():
        git(folder, "update-ref", "-d", old)
    if default := _DEFAULT_BRANCH.search(listing):
        git(folder, "update-ref", f"refs/heads/{default[1]}", _TIP)
        git(folder, "symbolic-ref", "HEAD", f"refs/heads/{default[1]}")
        git(folder, "symbolic-ref", "refs/remotes/origin/HEAD", f"refs/remotes/origin/{default[1]}")
    # Ignored files stay: they may be packages that were installed for the checks.
    git(folder, "clean", "--quiet", "-fd", f"--exclude=/{FOLDER}", f"--exclude=/{LOCAL_FILE}")
