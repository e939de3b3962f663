"""The profiles that ship with retest, and how far any profile reaches."""

import tomllib
from pathlib import Path

import msgspec

from retest.model.config import Profile
from retest.model.units import parse_size
from retest.sandbox.protocol import Absent
from retest.system.places import bundled

_MANIFESTS = {"Cargo.toml": "rust", "go.mod": "go", "package.json": "node"}


def bundled_profiles() -> dict[str, Profile]:
    folder = bundled("sandboxes")
    tables = tomllib.loads((folder / "profiles.toml").read_text(encoding="utf-8"))["sandbox"]
    for table in tables.values():
        if "dockerfile" in table:
            table["dockerfile"] = str(folder / table["dockerfile"])
    return msgspec.convert(tables, dict[str, Profile])


def mirrors_host(profile: Profile) -> bool:
    return not (profile.image or profile.dockerfile)


def reach(profile: Profile) -> list[str]:
    """Each way in which the profile goes past the default sandbox.

    An image is not one of them: only pulling or building it is, and that raises NeedsTrust.
    """
    default = Profile()
    if profile == default:  # it is asked for each test
        return []
    ways = ["uses the network"] if profile.network else []
    ways += [f"reads {path}" for path in profile.mounts]
    if not isinstance(profile.env, dict):
        ways += [f"reads ${name}" for name in profile.env]
    for limit in ("memory", "disk", "output"):
        size, usual = getattr(profile, limit), getattr(default, limit)
        if size != usual and parse_size(size) > parse_size(usual):
            ways.append(f"raises the {limit} limit to {size}")
    if profile.processes > default.processes:
        ways.append(f"raises the process limit to {profile.processes}")
    return ways


def no_mirror(cause: str, root: Path) -> Absent:
    """The error for a machine that can't be mirrored, with the entry that would do instead."""
    name = next((name for file, name in _MANIFESTS.items() if (root / file).exists()), "python")
    return Absent(
        f"this machine's toolchain can't be mirrored, since {cause}. Name an image: under"
        f' [retest] in retest.local.toml, add sandbox = "{name}" (bundled: python, node, go, rust),'
        ' or add [sandbox.NAME] with image = "IMAGE" and name that'
    )
