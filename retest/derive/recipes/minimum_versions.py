"""Statements of the oldest version of a language that a project supports."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from retest.derive.recipes.condition import Condition
from retest.language.cues import cue
from retest.language.orders import Force, force_of
from retest.language.prose import Passage
from retest.language.stance import stance_at
from retest.model.versions import in_range, lowest, overlap
from retest.probes import Matches
from retest.repo.tools import KNOWN
from retest.repo.view import Repo
from retest.system.patterns import word

_NAMES = {word: name for name, each in KNOWN.runtimes.items() for word in (name, *each.also_called)}


class _Place(NamedTuple):
    file: str
    key: str  # a pattern for what comes before the version


def oldest_supported(sentence: Passage, repo: Repo) -> Iterator[Condition]:
    for found in cue("runtimes.stated").finditer(sentence.text):
        name = _NAMES[found["runtime"].casefold()]
        is_minimum = found["sign"] or found["onwards"] or sentence.says("runtimes.minimum")
        is_minimum = is_minimum or cue("runtimes.supported").search(sentence.text, 0, found.start())
        too_vague = not KNOWN.runtimes[name].by_major and "." not in found["version"]
        if too_vague or _is_about_a_feature(found, sentence):
            continue
        if is_minimum:
            places = _manifests(name)
            place = next((each for each in places if _supported_ranges(each, repo)), places[0])
            yield from _against_manifests(found, place, sentence, repo)
        elif sentence.says("runtimes.in_use") or len(sentence.text.split()) < 6:
            yield from _against_version_files(found, name, sentence, repo)


def _against_manifests(
    found: re.Match[str], place: _Place, sentence: Passage, repo: Repo
) -> Iterator[Condition]:
    series = ".".join(found["version"].split(".")[:2])
    if place.file == "package.json" and series.endswith(".0"):
        series = series.removesuffix(".0")
    supported = _supported_ranges(place, repo)
    manifest = max(filter(sentence.is_under, supported), key=len, default=None)
    if manifest is None:
        return
    range = supported[manifest]
    probe = Matches(
        manifest, rf"{place.key}[\^~>= v]*{word(series)[2:]}", f"{found['runtime']} {series}"
    )
    premise = f"{manifest} supports {found['runtime']} from {series}"
    if re.search(probe.matches, repo.tooling.text(manifest), re.MULTILINE):
        yield Condition(found[0], premise, (probe,))
        return

    def agreed(repo: Repo) -> bool:
        return in_range(lowest(_supported_ranges(place, repo).get(manifest, "*")), series)

    # Contributors may well need a newer version than users do, so only a raised minimum counts.
    raised = in_range(lowest(range), f">{series}") and not _labels_an_order(found, sentence)
    is_limit = cue("runtimes.limit").search(sentence.text, 0, found.start())
    if raised and (is_limit or stance_at(sentence, *found.span()).is_asserted):
        elsewhere = any(in_range(lowest(each), series) for each in supported.values())
        if not elsewhere or repo.earlier(found[0], agreed):
            seen = f"{manifest} asks for {found['runtime']} {range}"
            yield Condition(found[0], premise, (probe,), seen)


def _against_version_files(
    found: re.Match[str], name: str, sentence: Passage, repo: Repo
) -> Iterator[Condition]:
    """A bare "Node 20" may mean any of these files, so it is false once it has left them all."""
    runtime, manifest = KNOWN.runtimes[name], _manifests(name)[0]
    series = re.escape(".".join(found["version"].split(".")[: 1 if runtime.by_major else 2]))
    files = [*runtime.version_files.items(), manifest]
    files += ((file, rf"^{name}(?:js|lang)?[ =]+[\"']?") for file in KNOWN.files.version_lists)

    def look(repo: Repo) -> Matches | None:
        for file, key in files:
            pattern = rf"{key}[\^~>= v]*{series}\b"
            for path in repo.paths.nearest(sentence.folder, file):
                if re.search(pattern, repo.tooling.text(path), re.MULTILINE):
                    return Matches(path, pattern, found[0])
        return None

    def still_allowed() -> bool:
        ranges = _supported_ranges(manifest, repo).values()
        return any(overlap(each, found["version"]) for each in ranges)

    now = look(repo)
    probe = now or (stance_at(sentence, *found.span()).is_asserted and repo.earlier(found[0], look))
    if not probe or probe.file not in repo.tooling.texts:
        return
    if now or probe.file in sentence.context or not still_allowed():
        seen = f"{probe.file} no longer asks for {found['runtime']} {found['version']}"
        premise = f"{probe.file} asks for {found[0]}"
        yield Condition(found[0], premise, (probe,), None if now else seen, is_reason=False)


def _is_about_a_feature(found: re.Match[str], sentence: Passage) -> bool:
    if sentence.says("runtimes.oldest_supported"):
        return False
    before = cue("runtimes.feature_before").search(sentence.text, 0, found.start())
    supported = sentence.says("runtimes.runs_on")
    return bool(
        cue("runtimes.feature_after").match(sentence.text, found.end())
        or (before and not supported)
    )


def _labels_an_order(found: re.Match[str], sentence: Passage) -> bool:
    """Then it says where the order applies, as in "Go 1.22+: do not copy loop variables"."""
    label, _, rest = sentence.text.partition(":")
    is_label = label.strip() == found[0] and not sentence.says("runtimes.minimum")
    return is_label and force_of(rest.strip()) >= Force.ADVICE


def _manifests(runtime: str) -> list[_Place]:
    return [_Place(*each) for each in KNOWN.runtimes[runtime].manifests.items()]


def _supported_ranges(place: _Place, repo: Repo) -> dict[str, str]:
    """The range that each manifest asks for."""
    pattern = re.compile(rf"{place.key}([\^~>= v]*\d(?:(?!</)[^\"'\n/])*)", re.MULTILINE)
    ranges = {}
    for path, text in repo.tooling.texts.items():
        if path.endswith(place.file.lstrip("*")) and (found := pattern.search(text)):
            try:
                lowest(found[1])
            except ValueError:
                continue
            ranges[path] = found[1].strip()
    return ranges
