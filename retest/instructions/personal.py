"""Personal memory: what an agent or its user keeps on this machine, and so says about it."""

import os
from functools import cache
from itertools import chain
from pathlib import Path

from retest.instructions.forms import TEXT_ENDINGS, Form, form_of
from retest.instructions.memory import is_memory_folder
from retest.model.config import LOCAL_FILE, SHARED_FILE
from retest.model.document import About, Document
from retest.system.root import claude_home, codex_home, is_kept_for_notes
from retest.system.worktrees import top_of


def is_personal(document: Document) -> bool:
    """Whether "here" in it is this machine. A committed `.claude/memory/` is not personal."""
    return document.about is not About.PROJECT


def has_known_base(document: Document) -> bool:
    """Whether its relative paths, tasks, packages and branches are those of the open project."""
    return document.about is not About.MACHINE


def about(root: Path, path: str) -> About:
    """What a file speaks of, when `root` is the open project. `path` is its real name."""
    file, is_outside = root / path, os.path.isabs(path)
    # A user-level file may be a link into the repository that is open, which then shares it.
    if is_user_level(file) and (is_outside or not os.path.lexists(root / ".git")):
        return About.MACHINE
    if is_outside:
        return About.BOTH if notes_folder_of(file) else About.PROJECT
    inner = (str(root / folder) for folder in Path(path).parents[:-1])
    is_note = is_notes_project(root) or any(map(is_kept_for_notes, inner))
    return About.MACHINE if is_note else About.PROJECT


def is_notes_project(root: Path) -> bool:
    """Whether a project is nothing but a folder of notes, so that each text file is one."""
    if is_kept_for_notes(str(root)):
        return True
    return top_of(root) is None and is_notes_folder(root)


def notes_folder_of(file: Path) -> Path | None:
    """The folder of notes that a real path outside the project lies in."""
    kept = (folder for folder in file.parents if is_kept_for_notes(str(folder)))
    return next(chain(kept, filter(is_notes_folder, file.parents[:3])), None)


def is_notes_folder(folder: Path) -> bool:
    """By its mark, its place or its name, or as an index with only notes beside it."""
    return is_kept_for_notes(str(folder)) or is_memory_folder(folder) or _is_indexed(folder)


def _is_indexed(folder: Path) -> bool:
    if not os.path.isfile(folder / "MEMORY.md"):
        return False
    try:
        names = {name for name in os.listdir(folder) if not name.startswith(".")}
    except OSError:
        return False
    return all(
        name.endswith(TEXT_ENDINGS) and form_of(name) in (None, Form.MEMORY_INDEX)
        for name in names - {SHARED_FILE, LOCAL_FILE}
    )


def is_user_level(file: Path) -> bool:
    """Whether a host loads this real path in every project."""
    return any(map(file.is_relative_to, user_level_places()))


def user_level_places() -> dict[Path, str]:
    """The real path of each file or folder that a host loads in every project, and that host."""
    return _user_level_places(os.path.expanduser("~"), claude_home(), codex_home())


@cache
def _user_level_places(home: str, claude: str, codex: str) -> dict[Path, str]:
    places = {
        "Claude Code": (f"{claude}/CLAUDE.md", f"{claude}/rules"),
        "Codex": (f"{codex}/AGENTS.override.md", f"{codex}/AGENTS.md", f"{codex}/memories"),
        "Cursor": (f"{home}/.cursor/rules",),
        "Copilot": (f"{home}/.copilot/copilot-instructions.md", f"{home}/.copilot/instructions"),
        "Gemini CLI": (f"{home}/.gemini/GEMINI.md",),
        "Windsurf": (f"{home}/.codeium/windsurf/memories/global_rules.md",),
        "Cline": (f"{home}/Documents/Cline/Rules",),
        "Kiro": (f"{home}/.kiro/steering",),
    }
    return {
        Path(os.path.realpath(os.path.expanduser(place))): host
        for host, its_places in places.items()
        for place in its_places
    }
