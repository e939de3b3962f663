"""Which system this machine runs, and on which processor."""

import re
from collections.abc import Iterator
from dataclasses import replace

from retest.derive.claims.claim import Claim
from retest.derive.claims.doubts import Doubt
from retest.derive.machine.remarks import Remark, Whereabouts
from retest.instructions.memory import memory_type
from retest.language.cues import cue
from retest.probes import AnyOf, Os, Probe
from retest.probes.this_machine import Distribution, MacRelease, Processor, Wsl
from retest.repo.view import Repo


def system_claims(remark: Remark, repo: Repo) -> Iterator[Claim]:
    for found in cue("note_system.described").finditer(remark.words):
        before, after = remark.clause(*found.span())
        opening = cue("note_system.this_is").search(before) or _users_own(remark, before)
        is_item = not before.strip("| ") and cue("note_system.no_more").match(after)
        is_called_this = cue("note_system.is_this").match(after)
        if not (opening or is_called_this or (is_item and remark.is_about_machine)):
            continue
        if _describes_something_else(before, after):
            continue
        start = found.start() - (len(before) - opening.start() if opening else 0)
        span = start, found.end()
        doubt = Doubt.OTHER_MACHINE if _may_be_another(remark, *span) else None
        probes = _probes(found[0])
        yield remark.claim(span, "system", *probes, doubt=doubt or remark.doubt_of_time(*span))


def _describes_something_else(before: str, after: str) -> bool:
    """A mere "this is" may point at anything, as in "this is the Windows installer"."""
    is_loose = cue("note_system.pointing").search(before) and cue("note_system.thing").match(after)
    return bool(is_loose or cue("note_system.of_something_else").match(after))


def _users_own(remark: Remark, before: str) -> re.Match[str] | None:
    if memory_type(remark.note) != "user" or cue("note_system.someone_else").search(
        remark.note.text
    ):
        return None
    return cue("note_system.works_on").search(before)


def _may_be_another(remark: Remark, start: int, end: int) -> bool:
    """A user who works on a Mac may be logged in to this machine from there."""
    if cue("note_system.this_very").search(remark.words[start : end + len(" machine here")]):
        return False
    # "On macOS" is itself a place, so only the words around it can set it elsewhere.
    opening = replace(remark, text=remark.text[:start])
    return bool(
        opening.place(start, start) is Whereabouts.ELSEWHERE
        or cue("notes.elsewhere").match(remark.words[end:].lstrip(" )"))
        or cue("note_system.logged_in").search(f"{remark.earlier}\n{remark.words}\n{remark.later}")
    )


def _probes(words: str) -> Iterator[Probe]:
    if re.search(r"(?i)\bWSL", words):
        yield Wsl()
    elif re.search(r"(?i)\bwindows", words):
        yield AnyOf((Os("windows"), Wsl()))
    elif re.search(r"(?i)\bfreebsd", words):
        yield Os("freebsd")
    elif mac := cue("note_system.mac").search(words):
        yield Os("macos")
        if mac["mac_release"]:
            yield MacRelease(mac["mac_release"])
    elif re.search(r"(?i)\blinux", words) or cue("note_system.distribution").search(words):
        yield Os("linux")
    if linux := cue("note_system.distribution").search(words):
        release = linux["release"] and linux["release"].lower()
        yield Distribution(linux["name"].lower().replace("mint", "linuxmint"), release)
    if cue("note_system.arm").search(words):
        yield Processor("arm64")
    elif cue("note_system.intel").search(words):
        yield Processor("x86_64")
