"""The hooks that a project's settings give to coding agents."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from retest.repo.files import Tree
from retest.repo.paths import Paths
from retest.repo.settings_files import parse_settings, table_at

SETTINGS = (
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".codex/config.toml",
    ".codex/hooks.json",
    ".cursor/hooks.json",
    ".gemini/settings.json",
    ".claude-plugin/plugin.json",
    "hooks/hooks.json",  # a plugin's too
)
COPILOT_FOLDER = ".github/hooks"


class Hook(NamedTuple):
    file: str
    event: str
    entry: str  # as JSON, since each host nests its commands differently


def all_hooks(paths: Paths) -> list[Hook]:
    """With those of packages and plugins further down."""
    return hooks_in(paths.tree, (path for name in SETTINGS for path in paths.named(name)))


def hooks_in(tree: Tree, more_files: Iterable[str] = ()) -> list[Hook]:
    """Raises CannotTell if a settings file can't be parsed."""
    files = (*SETTINGS, *tree.glob(f"{COPILOT_FOLDER}/*.json"), *more_files)
    return [
        Hook(file, event, json.dumps(entry, default=str))
        for file in dict.fromkeys(files)
        if (text := tree.read(file))
        for event, entries in table_at(parse_settings(file, text), "hooks").items()
        if isinstance(entries, list)
        for entry in entries
        if table_at(entry).get("hooks") != []
    ]
