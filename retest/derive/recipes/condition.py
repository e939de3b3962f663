"""What a recipe makes of a sentence."""

import re
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from retest.probes import Exists, InProject, Matches, Probe, SettingContains, SettingIs
from retest.repo.copies import is_ours
from retest.repo.tooling import Setting, spelt
from retest.repo.view import Repo
from retest.system.patterns import word

Probes = tuple[Probe, ...]


@dataclass(frozen=True)
class Condition:
    """Something that a sentence takes to be so, and the probes that hold while it is."""

    claim: str  # a literal piece of the sentence
    premise: str  # reads after "it holds while"
    probes: Probes
    seen: str | None = None  # what contradicts it, where the probes' own account is less plain
    is_reason: bool = True  # False if the rule only mentions it, and does not rest on it


def in_code(file: str, pattern: str, sought: str) -> Matches:
    """A comment is no evidence. `sought` is for people."""
    return Matches(file, pattern, sought, outside_comments=True)


def still_has(file: str, pattern: str, sought: str) -> Probes:
    """`matches` alone would be inconclusive once the file has gone."""
    return Exists(file), in_code(file, pattern, sought)


def still_set(setting: Setting, value: Any) -> Probes:
    file, key, name = setting.file, setting.key, setting.name
    if key is None:
        pattern = rf"{word(name)}\W+{word(spelt(value))}"
        return still_has(file, pattern, f"{name} set to {spelt(value)}")
    kind = SettingContains if isinstance(setting.value, list) else SettingIs
    return Exists(file), kind(file, key, value)


def narrowed(probe: Probe, repo: Repo) -> Probe:
    """For a claim, which has no fingerprint to keep: one file spares a walk of every folder."""
    if isinstance(probe, Exists | Matches) and probe.path.startswith("**/"):
        files = repo.paths.files_matching(probe.path)
        if isinstance(probe, Exists) and (file := next(filter(is_ours, files), None)):
            return InProject(file)
        if isinstance(probe, Matches) and len(files) == 1 and not re.search(r"[*?\[{]", files[0]):
            return replace(probe, file=files[0])
    return probe
