"""Putting the hook into a host's settings, and taking it out, with all else kept."""

import shutil
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from retest.hosts.hook.adapters import ADAPTERS
from retest.hosts.hook.cache.entries import Cache
from retest.hosts.hook.evidence import briefing
from retest.hosts.hook.guards import cached
from retest.hosts.hook.install.codex_trust import CodexTrust
from retest.hosts.hook.install.command_line import (
    PROGRAM,
    command_for,
    is_as_we_write_it,
    is_hand_written,
    lost_program,
    this_program,
    this_script,
)
from retest.hosts.hook.install.hosts import (
    CLAUDE_CODE,
    CODEX,
    HOSTS,
    personal_file,
    shown,
    user_file,
)
from retest.hosts.hook.install.settings import HostSettings
from retest.model.errors import RetestError
from retest.model.output import masked
from retest.system.git import git
from retest.system.ignoring import exclude


class SettingsChange(Struct, frozen=True, kw_only=True):
    host: str
    file: str  # the project's shared settings, or the user's
    command: str | None  # what that file now holds
    changed: bool
    files: list[str]  # all that were changed
    notes: list[str]


def install(root: Path, host: str, for_user: bool) -> SettingsChange:
    files = _files(root, host, for_user)
    # The user's hook runs in any clone, where PATH may lead to a program of the clone's.
    command = command_for(host, this_script() if for_user else this_program(), for_user)
    first, *personal = files
    portable = command_for(host, PROGRAM)
    # A team's line is not replaced by this machine's path, if this machine can do without that.
    is_shared = first.command == portable and bool(personal or shutil.which(PROGRAM))
    _put(root, first, portable if is_shared and not for_user else command)
    notes = []
    if not for_user and first.file == user_file(host):
        notes.append(
            "These are your own settings, so the hook will act in every folder. With `--user` it "
            "acts only in those that use retest."
        )
    elif not (for_user or first.command == portable):
        notes.append(
            f"{first.name} names retest by its path on this machine. For settings that a team can "
            "share, put retest on PATH outside any virtual environment, as pipx does, and install "
            "again."
        )
    for each in personal:
        _put(root, each, command)
        _keep_from_git(each.file)
        notes.append(
            f"{each.name} is for Claude Code started in a subfolder. Git ignores it, so each "
            "teammate runs this command too."
        )
    return _saved(files, notes)


def get_ready(root: str) -> None:
    """Do the hook's slow work now, so that no agent waits for it."""
    Cache(root).write("installed")  # from now on, commands keep the hook's text ready
    briefing.renew(root)
    with suppress(RetestError, OSError):  # the hook will meet the same fault, and record it
        cached.current(root)


def uninstall(root: Path, host: str, for_user: bool) -> SettingsChange:
    files = _files(root, host, for_user)
    moved = [each.name for each in files if each.remove_all() and host == CODEX]
    notes = [f"Other hooks in {name} have moved, so trust them again in /hooks." for name in moved]
    if files[0].file != user_file(host) and HostSettings.with_hook(host, user_file(host), root):
        notes.append(f"It is still in {user_file(host)}; `--user` takes it out of that.")
    return _saved(files, notes)


def _files(root: Path, host: str, for_user: bool) -> list[HostSettings]:
    """All are read before any is written."""
    if for_user:
        return [HostSettings(host, user_file(host), root)]
    files = {root / HOSTS[host].settings_file: root}
    personal = personal_file(root) if host == CLAUDE_CODE else None
    if personal and not _is_tracked(personal):
        files[personal] = personal.parents[1]
    for file, project in files.items():
        if not file.resolve().is_relative_to(project):
            cause = f"{shown(file, root)} links outside the project"
            raise RetestError(f"{cause}; edit {file.resolve()} by hand")
    return [HostSettings(host, file, root) for file in files]


def _put(root: Path, settings: HostSettings, command: str) -> None:
    """No entry is moved, and one that works is not edited if Codex has trusted it."""
    host = settings.host
    trust = CodexTrust(root) if host == CODEX else None
    for event in ADAPTERS[host].events:
        for entry in settings.entries(event):
            is_ours = is_as_we_write_it(entry.command, host)
            works = is_ours and not lost_program(entry.command, host)
            is_kept = works and trust and trust.covers(settings, entry)
            if entry.command != command and not is_kept:
                settings.set_command(entry, command)
        settings.add(event, command)


def _saved(files: list[HostSettings], notes: list[str]) -> SettingsChange:
    changed = [each.name for each in files if each.save()]
    first = files[0]
    dropped = [
        f"This hand-written command line is no longer in {each.name}: {masked(command)}"
        for each in files
        for command in each.dropped_commands
        if is_hand_written(command, each.host)
    ]
    return SettingsChange(
        host=first.host,
        file=first.name,
        command=first.command,
        changed=bool(changed),
        files=changed,
        notes=dropped + notes,
    )


def _is_tracked(file: Path) -> bool:
    checkout = file.parents[1]
    return bool(git(checkout, "ls-files", "--", shown(file.resolve(), checkout), no=[128]))


def _keep_from_git(file: Path) -> None:
    """In git's own folder, so that nothing of it can be committed."""
    checkout = file.parents[1]
    name = shown(file.resolve(), checkout)
    if not git(checkout, "check-ignore", "--", name, no=[1]):
        exclude(checkout, f"/{name}")
