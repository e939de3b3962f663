"""Finding the project. The hook runs this, so it imports next to nothing."""

import os

NOTES_MARK = ".retest/notes"  # git ignores it, so no clone's folder is taken for personal notes


def project_root(start: str) -> str:
    """The nearest folder upwards that is a project's top; failing that, `start`."""
    start = folder = os.path.realpath(start)
    while not is_top(folder):
        folder, name = os.path.split(folder)
        if not name:
            return start
    return folder


def is_kept_for_notes(folder: str) -> bool:
    """Whether it is marked as a folder of notes, or lies where a host keeps its memory."""
    return os.path.lexists(f"{folder}/{NOTES_MARK}") or is_a_hosts_memory(folder)


def is_top(folder: str) -> bool:
    """Whether it is a project's top."""
    marks = (f"{folder}/retest.toml", f"{folder}/.git")
    return any(map(os.path.lexists, marks)) or is_kept_for_notes(folder)


def has_used_retest(root: str) -> bool:
    names = ("retest.toml", "retest.local.toml", ".retest")
    return any(os.path.lexists(f"{root}/{name}") for name in names)


def is_a_hosts_memory(folder: str) -> bool:
    if not folder.endswith(("/memory", "/memories")):
        return False
    of_all_projects = os.path.dirname(os.path.dirname(folder))
    places = (f"{claude_home()}/projects", "~/.claude/projects", "~/.gemini/tmp")
    return of_all_projects in map(_real, places) or folder == _real(f"{codex_home()}/memories")


def claude_home() -> str:
    return os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude"


def codex_home() -> str:
    return os.environ.get("CODEX_HOME") or "~/.codex"


def _real(path: str) -> str:
    return os.path.realpath(os.path.expanduser(path))
