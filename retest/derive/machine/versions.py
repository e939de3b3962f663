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
from retest.language.cues import cue
from retest.probes import Installed, Probe, Version
from retest.repo.programs import known_programs
from retest.repo.view import Repo

# A name that ends a path, or that is asked for its version, as code or not.
_SPELT_OUT = re.compile(
    r"`?(?:(?P<folder>/usr/bin/|/usr/local/bin/|/bin/|/opt/homebrew/bin/)(?P<at>[\w+-]+)"
    r"|(?P<asked>[\w+-]+) (?:--?version|-[vV]|version(?=`)))`?(?![\w./])"
)


def version_claims(remark: Remark, repo: Repo) -> Iterator[Claim]:
    for name, folder in _subjects(remark):
        if not (name.known and (found := cue("note_versions.stated").match(remark.text, name.end))):
            continue
        span = name.start, found.end()
        if not _is_of_machine(remark, name, found, bool(folder)):
            continue
        doubt = remark.doubt(*span)
        if cue("note_versions.one_of_several").search("".join(remark.clause(*span))):
            doubt = doubt or Doubt.ONE_OF_SEVERAL
        if not name.known.asked:
            doubt = doubt or Doubt.UNASKED
        is_systems = cue("note_versions.the_systems").search(remark.words, 0, name.start)
        probe = _probe(
            name, found, folder or ("/usr/bin/" if is_systems else ""), bool(folder), repo
        )
        if isinstance(probe.leaves[0], Installed) and name.known.may_be_off_path:
            doubt = doubt or Doubt.OFF_PATH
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
    is_installed = cue("note_versions.installed").search(
        f"{before[-40:]}{remark.words[name.start : found.end()]}{after[:30]}"
    )
    if is_placed or is_installed or remark.text[name.start : name.end].count(" -"):
        return True
    if found["verb"] and name.known and not name.known.is_runtime:
        return True
    says_here = cue("notes.here").search(f"{before} {found[0]} {after}")
    if not found["verb"] and (found["onwards"] or not cue("note_versions.had").search(before)):
        return False
    return bool(says_here) or remark.is_about_machine


def _probe(name: Name, found: re.Match[str], folder: str, only_there: bool, repo: Repo) -> Probe:
    """Any of the program's commands may bear the note out, as `python3.12` may."""
    version, asked = found["version"], name.known.asked if name.known else None
    names = list(name.commands)
    if not found["verb"] and name.known is known_programs()["python"]:
        names.append("python" + ".".join(version.split(".")[:2]))
    commands = [] if only_there else list(filter(repo.surroundings.which, names))
    commands += [folder + each for each in names if folder and os.path.isfile(folder + each)]
    if not commands:
        return Installed(folder * only_there + names[0])
    sign = "<" if found["older"] else ">=" if found["onwards"] else ""
    # Java 8 calls itself 1.8.
    wanted = f"{sign}{version}" + (" || 1.8" if names[0] == "java" and version == "8" else "")
    places = {
        os.path.realpath(repo.surroundings.which(each) or each): each for each in commands[::-1]
    }
    return any_of(
        [Version(f"{each} {asked}", wanted) for each in commands if each in places.values()]
    )
