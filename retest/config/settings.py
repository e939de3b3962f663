"""What the `[retest]` and `[sandbox]` tables may hold, beyond their types."""

import os
import posixpath
from collections.abc import Callable
from pathlib import Path
from typing import Any

from retest.model.config import (
    SETTING_RANGES,
    Problem,
    Profile,
    Settings,
)
from retest.model.errors import CannotTell
from retest.model.tables import (
    Invalid,
    Keys,
    choose_from,
    ensure,
    read_table,
)
from retest.model.units import format_size, parse_duration, parse_size
from retest.repo.files.globs import alternatives, fixed_start
from retest.system.places import bundled

LARGEST_CONFIG = 8 * 2**20
Refusal = Callable[[str], Problem | None]  # why a file that the settings name may not be read


def read_profile(table: object, at: Keys) -> Profile:
    profile = read_table(Profile, table, at)
    for key in ("memory", "disk", "output"):
        ensure(_positive_size, getattr(profile, key), (*at, key))
    if profile.processes < 1:
        raise Invalid((*at, "processes"), "`processes` is below 1", "try 1024")
    if profile.image and profile.dockerfile:
        raise Invalid((*at, "dockerfile"), "both `image` and `dockerfile` are set", "keep one")
    return profile


def ensure_known(sandbox: str | None, known: list[str], at: Keys) -> None:
    if sandbox is not None and sandbox not in known:
        cause = f'there is no sandbox named "{sandbox}"'
        raise Invalid((*at, "sandbox"), cause, choose_from(sandbox, dict.fromkeys(known)))


def _positive_size(text: str) -> None:
    # Docker and tmpfs would both take zero for no limit at all.
    if parse_size(text) < 1:
        raise ValueError(f'"{text}" leaves no room; write it like "512m"')


def read_setting(root: Path, refusal: Refusal, key: str, written: object) -> dict[str, Any]:
    at = ("retest", key)
    value = getattr(read_table(Settings, {key: written}, ("retest",)), key)
    if key in ("budget", "max_wait"):
        ensure(parse_duration, value, at)
    if key == "max_wait" and not parse_duration(value):
        raise Invalid(at, f'`max_wait` is "{value}"', 'it must be more than 0, such as "90d"')
    if key in SETTING_RANGES:
        least, most = SETTING_RANGES[key]
        if not least <= value <= most:
            raise Invalid(at, f"`{key}` is {value:g}", f"it must be from {least} to {most}")
    if key == "sources":
        for pattern in value:
            _ensure_source(pattern, at)
    if key == "policy":
        _ensure_preset(value, root, refusal)
    return {key: value}


def _ensure_preset(name: str, root: Path, refusal: Refusal) -> None:
    names = sorted(file.stem for file in bundled("policies").glob("*.toml"))
    if name in names:
        return
    at = ("retest", "policy")
    _ensure_in_reach(name, at, refusal)
    if not os.path.isfile(root / name):
        raise Invalid(at, f'no policy or file is named "{name}"', choose_from(name, names))


def _ensure_source(pattern: str, at: Keys) -> None:
    try:
        globs = [posixpath.normpath(each) for each in alternatives(pattern)]
    except CannotTell as cause:
        raise Invalid(at, str(cause), "write a shorter one") from None
    if any(glob.startswith("/") and not fixed_start(glob).strip("/") for glob in globs):
        raise Invalid(at, f"{pattern} would search the whole disk", "name the folder")


def ensure_dockerfile(root: Path, refusal: Refusal, name: str, at: Keys) -> None:
    _ensure_in_reach(name, at, refusal)
    file = root / name
    if os.path.exists(file) and (not file.is_file() or file.stat().st_size > LARGEST_CONFIG):
        raise Invalid(at, f"{name} is not a file of at most {format_size(LARGEST_CONFIG)}")


def _ensure_in_reach(name: str, at: Keys, refusal: Refusal) -> None:
    if problem := refusal(name):
        raise Invalid(at, problem.cause, problem.suggestion)
