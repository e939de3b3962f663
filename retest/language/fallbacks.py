"""Whether a script tries a program, and does its work another way if that fails."""

import posixpath
from collections.abc import Collection, Iterator
from itertools import takewhile

from retest.language.exit_status import DO_NO_WORK
from retest.language.shell import Command, Script, programs_run, scripts_in

_Outline = list[Command | str]


def does_without(text: str, name: str, missing: Collection[str]) -> bool:
    """Whether each use of `name`, which is one of the `missing`, has a fallback."""
    scripts = list(scripts_in(text))
    uses = [(script, use) for script in scripts for use in _uses(script, name)]
    return bool(uses) and all(use in _covered(script, name, missing) for script, use in uses)


def _uses(script: Script, name: str) -> list[Command]:
    """The commands that run it; or else that hand it to another, as `python -m NAME` does."""
    direct = [
        command
        for command in script.commands
        if name in (*(word.value for word in programs_run(command)), *_choices(script, command))
    ]
    return direct or [
        command
        for command in script.commands
        if posixpath.basename(name) in (posixpath.basename(w.value) for w in command.words[1:3])
    ]


def _choices(script: Script, command: Command) -> list[str]:
    """The programs that a loop gives it to run."""
    variable = command.program.strip("${}") if command.words[0].is_expanded else None
    return [word.value for name, word in script.loops if name == variable]


def _covered(script: Script, name: str, missing: Collection[str]) -> Iterator[Command | str]:
    """The uses whose failure is handled, and what is then skipped."""
    outline = script.outline
    for use in _uses(script, name):
        if use not in outline:  # it is in a substitution
            continue
        at = outline.index(use)
        before, after = outline[:at], outline[at + 1 :]
        if before[-2:] in (["if", "!"], ["elif", "!"]):
            taken, skipped = _branches(after)
        elif before[-1:] in (["if"], ["elif"]):
            skipped, taken = _branches(after)
        elif "!" in _openings(before):
            continue
        else:
            skipped, taken = _alternatives(after)
        has_other_choice = any(each not in missing for each in _choices(script, use))
        if any(map(_does_work, taken)) or (has_other_choice and any(map(_ends_search, skipped))):
            yield from (use, *skipped)


def _openings(before: _Outline) -> Iterator[Command | str]:
    return takewhile(lambda part: part in ("!", "(", "{"), reversed(before))


def _branches(after: _Outline) -> tuple[_Outline, _Outline]:
    """Of the `if` whose condition has begun: what follows its success, and its failure."""
    depth, middle = 0, None
    for at, part in enumerate(after):
        depth += (part == "if") - (part == "fi")
        if middle is None and (depth < 0 or (depth == 0 and part in ("else", "elif"))):
            middle = at
        if depth < 0:
            return after[:middle], after[middle:at]
    return [], []


def _alternatives(after: _Outline) -> tuple[_Outline, _Outline]:
    """Of `… && a && b || c`: what follows a success, and a failure."""
    at = 0
    while after[at : at + 1] == ["&&"]:
        at += 2
    return after[:at], after[at + 1 : at + 2] if after[at : at + 1] == ["||"] else []


def _does_work(part: Command | str) -> bool:
    return isinstance(part, Command) and part.program not in DO_NO_WORK


def _ends_search(part: Command | str) -> bool:
    words = [word.value for word in part.words] if isinstance(part, Command) else []
    return words in (["break"], ["exit"], ["exit", "0"])
