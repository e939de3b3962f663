"""Rules that work round something missing from this machine."""

import re
from collections.abc import Iterator

from retest.derive.recipes.condition import Condition
from retest.language.cues import cue
from retest.language.prose import Passage
from retest.language.stance import Stance
from retest.probes import Fails, NotInstalled
from retest.repo.programs import known_programs
from retest.repo.tools import KNOWN
from retest.repo.view import Repo


def not_installed(sentence: Passage, repo: Repo) -> Iterator[Condition]:
    found = cue("machine.absent").search(sentence.text)
    if not found or sentence.says("machine.not_about_path"):
        return
    if cue("machine.ends_on_an_interpreter").search(sentence.text, found.end()):
        return
    name = found["quoted"] or found["none"] or found["lacked"] or found["bare"] or "it"
    if cue("machine.pronoun").fullmatch(name):
        name = antecedent_in(sentence)
    elif found["bare"] and not _is_placed_as_a_program(name, sentence.context):
        return
    if name and ("PATH" in sentence.text or not _is_a_library(name, repo)):
        name = name.lower() if name.istitle() else name
        known = known_programs().get(name.lower())
        command = (
            known.commands[0] if known and name not in known.commands else name
        )  # ripgrep is `rg`
        yield Condition(found[0], f"`{name}` is not installed", (NotInstalled(command),))


def lacks_module(sentence: Passage, repo: Repo) -> Iterator[Condition]:
    text = sentence.text
    found = cue("machine.lacks").search(text) or cue("machine.missing_from").search(text)
    if not found or sentence.says("machine.elsewhere") or not cue("machine.system").search(text):
        return
    interpreter, module = found["interpreter"].lower(), found["module"]
    ends = cue("machine.clause_end").match(text, found.end())
    if cue("machine.no_module").fullmatch(module) or not (found["tick"] or found["noun"] or ends):
        return
    if interpreter == "node":
        probe = Fails(f"node -e 'require(\"{module}\")'", "Cannot find module")
    else:
        # An active venv comes first on PATH, and is not the interpreter that the rule means.
        program = "python3" if interpreter == "python" else interpreter
        system = f"\"$({program} -c 'import sys; print(sys.base_prefix)')/bin/{program}\""
        imported = KNOWN.python_imports.get(module.lower(), module)
        probe = Fails(f"{system} -c 'import {imported}'", "No module named")
    yield Condition(found[0], f"the system's `{interpreter}` lacks `{module}`", (probe,))


def _is_a_library(name: str, repo: Repo) -> bool:
    """To install one puts nothing on PATH, so a look there would hold for ever."""
    if name.lower() in KNOWN.tools:
        return False
    return bool(cue("machine.plug_in").fullmatch(name) or repo.dependencies.named(name))


def antecedent_in(sentence: Passage) -> str | None:
    """What "it" stands for: the one thing that the rule says not to use."""
    return _avoided_program(sentence) or _avoided_program(sentence.surroundings)


def _avoided_program(passage: Passage) -> str | None:
    bare = (passage.at(*found.span(1)) for _, found in passage.find(cue("machine.used")))
    avoided = (
        each
        for each in (*passage.code_spans, *bare)
        if Stance(each).is_avoided or cue("machine.shunning").search(each.before)
    )
    names = {
        name
        for name in (each.text.partition(" ")[0] for each in avoided)
        if cue("machine.program").fullmatch(name) and not cue("machine.pronoun").fullmatch(name)
    }
    return names.pop() if len(names) == 1 else None


def _is_placed_as_a_program(name: str, context: str) -> bool:
    """A plain word is taken for a program if it opens its clause, or is named as one nearby."""
    uses = re.finditer(rf"{re.escape(name)}\b", context, re.IGNORECASE)
    return any(cue("machine.opening").search(context, 0, each.start()) for each in uses)
