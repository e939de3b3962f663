"""Where Claude Code keeps a repository's memory. Of its settings, only that one key is used."""

import os
import re
import string
import struct
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from retest.model.errors import CannotTell
from retest.repo.settings_files import parse_settings
from retest.system.root import claude_home
from retest.system.text import decode
from retest.system.worktrees import main_worktree, top_of

_LONGEST_NAME = 200
_LARGEST_SETTINGS = 2**20  # bytes
_CHOSEN_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")
_KEPT = set(map(ord, string.ascii_letters + string.digits))


def memory_folder(root: Path) -> Path:
    """Its real path, whether or not it exists. A repository's worktrees share it."""
    top = top_of(root) or root
    main = main_worktree(top)
    moved = os.path.expanduser(next(_configured(root, main), ""))
    if not (os.path.isabs(moved) and moved.isprintable()):
        moved = f"{os.path.expanduser(claude_home())}/projects/{_chosen() or name_for(main)}/memory"
    return Path(os.path.realpath(moved))


def name_for(repository: Path) -> str:
    """The host is JavaScript, so it counts, cuts and hashes UTF-16 code units."""
    path = unicodedata.normalize("NFC", str(repository))
    units = [unit for (unit,) in struct.iter_unpack("<H", path.encode("utf-16-le", "replace"))]
    name = "".join(chr(unit) if unit in _KEPT else "-" for unit in units)
    return name if len(name) <= _LONGEST_NAME else f"{name[:_LONGEST_NAME]}-{_hash(units)}"


def _hash(units: list[int]) -> str:
    number = 0
    for unit in units:
        number = (number * 31 + unit) % 2**32
    number, digits = min(number, 2**32 - number), ""  # its size, taken as signed
    while number:
        number, digit = divmod(number, 36)
        digits = (string.digits + string.ascii_lowercase)[digit] + digits
    return digits or "0"


def _chosen() -> str | None:
    """The host heeds this name only beside a configuration folder of the user's choosing."""
    name = os.environ.get("CLAUDE_CODE_PROJECT_DIR_NAME", "")
    return name if os.environ.get("CLAUDE_CONFIG_DIR") and _CHOSEN_NAME.fullmatch(name) else None


def _configured(root: Path, main: Path) -> Iterator[str]:
    """Each `autoMemoryDirectory`, the one that wins first."""
    files = (
        f"{main}/.claude/settings.local.json",
        f"{root}/.claude/settings.local.json",
        f"{root}/.claude/settings.json",
        os.path.abspath(os.path.expanduser(f"{claude_home()}/settings.json")),
    )
    for file in dict.fromkeys(files):
        match _settings_in(Path(file)):
            case {"autoMemoryDirectory": str(folder)}:
                yield folder


def _settings_in(file: Path) -> object:
    """None for a file that the host could not use either."""
    with suppress(OSError, CannotTell):
        if file.is_file() and file.stat().st_size <= _LARGEST_SETTINGS:
            return parse_settings(file.name, decode(file.read_bytes()))
    return None
