"""The experiment that a "use X, not Y" rule suggests. It is only offered, never run on a guess."""

import posixpath
import re

from retest.language.cues import cue
from retest.language.prose import Mention, Passage
from retest.language.shell import Command, read_script
from retest.language.stance import Stance
from retest.model.check import Violation
from retest.model.directive import Directive, Kind
from retest.repo.tools import KNOWN

_OWN_FOLDERS = ("./", "venv/", ".venv/", "bin/", "scripts/")


def pair_for(directive: Directive) -> Violation | None:
    if directive.kind is Kind.IRREVERSIBLE:
        return None
    spans = Passage(directive.rule[:2000]).code_spans
    ordered = [span.text for span in spans if Stance(span).is_ordered]
    forbidden = [span.text for span in spans if _is_forbidden(span) and span.text not in ordered]
    pairs = [
        (obey, violate)
        for obey in filter(_can_run, ordered)
        for violate in filter(_can_run, forbidden)
        if (_is_known(obey) and _is_known(violate)) or _are_variants(obey, violate)
    ]
    return Violation(*max(pairs, key=_words_in_common)) if pairs else None


def _is_forbidden(span: Mention) -> bool:
    """ "Never run `deploy` without `check`" forbids neither command."""
    only_sometimes = cue("pairs.only_sometimes").match(span.after)
    return Stance(span).is_avoided and not (only_sometimes or span.before.endswith("without `"))


def _can_run(text: str) -> bool:
    """As it is written, with nobody there and no network."""
    if "\n" in text or cue("pairs.placeholder").search(text) or cue("pairs.risky").search(text):
        return False
    script = read_script(text)
    if not (script.parses and script.commands) or "&" in script.outline:
        return False
    return all(map(_ends_by_itself, script.commands))


def _ends_by_itself(command: Command) -> bool:
    words = [word.value for word in command.words]
    parts = {part for word in words for part in word.split(":")}  # as in `test:watch`
    if parts & (KNOWN.commands.never_end | KNOWN.commands.download):
        return False
    is_bare = _name_of(words[-1]) in KNOWN.commands.need_arguments  # `uv run python` is, too
    return not is_bare and " ".join(words[-2:]) not in KNOWN.commands.unfinished


def _is_known(text: str) -> bool:
    """Whether it starts with a common program, or with one of the project's own."""
    program = read_script(text).commands[0].program
    common = KNOWN.commands.work_alone | KNOWN.commands.need_arguments
    return program.startswith(_OWN_FOLDERS) or ("/" not in program and _name_of(program) in common)


def _name_of(program: str) -> str:
    """`python` for `.venv/bin/python3.12`."""
    return posixpath.basename(program).rstrip("0123456789.")


def _are_variants(one: str, other: str) -> bool:
    """The same unknown program, with different flags."""
    same = one.partition(" ")[0] == other.partition(" ")[0]
    return same and re.search(r" --?[a-z]", f"{one} {other}") is not None


def _words_in_common(pair: tuple[str, str]) -> int:
    obey, violate = (set(re.findall(r"\w+", command)) for command in pair)
    return len(obey & violate)
