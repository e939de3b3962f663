"""Each host, and where it keeps its settings."""

import os
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from retest.hosts.hook.firing import DEADLINE
from retest.model.errors import CannotTell
from retest.repo.settings_files import parse_settings
from retest.system.git import GitError, git
from retest.system.root import claude_home, codex_home
from retest.system.text import decode

CLAUDE_CODE, CURSOR, CODEX, GEMINI = "claude-code", "cursor", "codex", "gemini"
TIMEOUT = DEADLINE + 2  # seconds


class Host(NamedTuple):
    title: str
    settings_file: str  # the one that a team shares
    to_arm: str  # what a user must do before the host will run the hook
    timeout: int = TIMEOUT
    is_flat: bool = False  # its hooks are not put in groups
    takes_comments: bool = False


HOSTS = {
    CLAUDE_CODE: Host(
        "Claude Code",
        ".claude/settings.json",
        "Claude Code runs it once you trust the workspace. Cursor runs it too.",
    ),
    CURSOR: Host(
        "Cursor",
        ".cursor/hooks.json",
        "Cursor runs it once you trust the workspace.",
        is_flat=True,
        takes_comments=True,
    ),
    CODEX: Host(
        "Codex",
        ".codex/hooks.json",
        "Codex runs it only once you trust it in /hooks, and again after any edit.",
    ),
    GEMINI: Host(
        "Gemini CLI",
        ".gemini/settings.json",
        "Gemini CLI runs it once you trust the folder.",
        timeout=TIMEOUT * 1000,
        takes_comments=True,
    ),
}


def user_file(host: str) -> Path:
    gemini_home = f"{os.environ.get('GEMINI_CLI_HOME') or '~'}/.gemini"
    homes = {CLAUDE_CODE: claude_home(), CODEX: codex_home(), GEMINI: gemini_home}
    folder, name = os.path.split(HOSTS[host].settings_file)
    return Path(os.path.realpath(os.path.expanduser(homes.get(host, f"~/{folder}"))), name)


def personal_file(root: Path) -> Path | None:
    """The only file of a project's that Claude Code reads in every subfolder and worktree."""
    checkouts = checkouts_of(root)
    return checkouts.main / ".claude/settings.local.json" if checkouts else None


class Worktrees(NamedTuple):
    this: Path
    main: Path  # another, if this is a linked worktree


@cache
def checkouts_of(root: Path) -> Worktrees | None:
    try:
        top, common = (
            git(root, "rev-parse", each) for each in ("--show-toplevel", "--git-common-dir")
        )
    except GitError:
        return None
    folder = (root / common).resolve()
    return Worktrees(Path(top), folder.parent if folder.name == ".git" else Path(top))


def shown(file: Path, root: Path) -> str:
    return file.relative_to(root).as_posix() if file.is_relative_to(root) else str(file)


def values_in(file: Path) -> Any:
    """None if it can't be read."""
    try:
        return parse_settings(file.name, decode(file.read_bytes())) if file.is_file() else {}
    except (OSError, CannotTell):
        return None
