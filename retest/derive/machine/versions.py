"""Which version of a program this machine has.

A note never chooses what is run: a command is a name and arguments from programs.toml.
"""

import os
import re
from collections.abc import Iterator

from retest.derive.claims.claim import Claim
from retest.derive.claims.doubts import Doubt
from retest.derive.machine.names import Name, names_in
from retest.derive.machine.remarks import Remark, any_of
from retest.derive.machine.search_path import is_as_short_as_crons, is_off_path
from retest.language.cues import cue
from retest.probes import Installed, Version
from retest.repo.programs import known_programs
from retest.repo.view import Repo

# A name that ends a path, or that is asked for its version, as code or not.
_SPELT_OUT = re.compile(
    r"`?(?:(?P<folder>/usr/bin/|/usr/local/bin/|/bin/|/opt/homebrew/bin/)(?P<at>[\w+-]+)"
    r"|(?P<asked>[\w+-]+) (?:--?version|-[vV]|version(?=`)))`?(?![\w./])"
)


def version_claims(remark: Remark, repo: Repo) -> Iterator[Claim]:
    for name, folder in _subjects(remark):
        program = name.known
        found = program and cue("note_versions.stated").match(remark.text, name.end)
        if not (program and found and _is_of_machine(remark, name, found, bool(folder))):
            continue
        span = name.start, found.end()
        doubt = remark.doubt(*span)
        if cue("note_versions.one_of_several").search("".join(remark.clause(*span))):
            doubt = doubt or Doubt.ONE_OF_SEVERAL
        commands = _commands(remark, name, found, folder, repo)
        if not program.asked:
            doubt = doubt or Doubt.UNASKED
        elif program.may_be_off_path and not commands:
            doubt = doubt or Doubt.OFF_PATH
        elif not folder and _may_be_another_copy(name, commands):
            doubt = doubt or Doubt.SHORT_PATH
        probes = [Version(f"{each} {program.asked}", _range(name, found)) for each in commands]
        probe = any_of(probes) if probes else Installed(folder + name.commands[0])
        yield remark.claim(span, "version", probe, doubt=doubt)


def _subjects(remark: Remark) -> Iterator[tuple[Name, str]]:
    """Each name, and the folder that it is said to be in."""
    for found in _SPELT_OUT.finditer(remark.text):
        if not re.match(r"[\w./~-]", remark.text[found.start() - 1 : found.start()]):
            yield Name(found["at"] or found["asked"], *found.span()), found["folder"] or ""
    yield from ((name, "") for name in names_in(remark))


def _is_of_machine(remark: Remark, name: Name, found: re.Match[str], is_placed: bool) -> bool:
    """As against the version that a project needs, or that brought in some feature."""
    before, after = remark.clause(name.start, found.end())
    if cue("note_versions.of_a_project").search(before):
        return False
    if cue("note_versions.of_a_release").match(after) or cue("notes.denial").search(before):
        return False
    nearby = f"{before[-40:]}{remark.words[name.start : found.end()]}{after[:30]}"
    is_asked = " -" in remark.text[name.start : name.end]
    if is_placed or is_asked or cue("note_versions.installed").search(nearby):
        return True
    if found["verb"] and name.known and not name.known.is_runtime:
        return True
    says_here = cue("notes.here").search(f"{before} {found[0]} {after}")
    if not found["verb"] and (found["onwards"] or not cue("note_versions.had").search(before)):
        return False
    return bool(says_here) or remark.is_about_machine


def _commands(
    remark: Remark, name: Name, found: re.Match[str], folder: str, repo: Repo
) -> list[str]:
    """Those that are there and may bear the note out. None is the same file as another."""
    names = [folder + each for each in name.commands]
    if cue("note_versions.the_systems").search(remark.words, 0, name.start):
        names += [f"/usr/bin/{each}" for each in name.commands]
    if name.known is known_programs()["python"] and not (found["verb"] or folder):
        names.append("python" + ".".join(found["version"].split(".")[:2]))
    by_file: dict[str, str] = {}
    for each in names:
        if file := repo.surroundings.which(each):
            by_file.setdefault(os.path.realpath(file), each)
    return list(by_file.values())


def _may_be_another_copy(name: Name, found: list[str]) -> bool:
    return any(map(is_off_path, name.commands)) or (is_as_short_as_crons() and not found)


def _range(name: Name, found: re.Match[str]) -> str:
    if name.commands[0] == "java" and found["version"] == "8":
        return "8 || 1.8"  # as it calls itself
    return ("<" if found["older"] else ">=" if found["onwards"] else "") + found["version"]
