"""Rules that work round something missing from this machine."""

import re
from collections.abc import Iterator

from retest.derive.recipes.condition import Condition
from retest.language.prose import Passage
from retest.probes import Fails, NotInstalled
from retest.repo.view import Repo

_NOT = r"(?:\s+not|n['\u2019]t)"
_HERE = (
    r"(?:here|locally|on (?:the |your |my )?\$?PATH|on (?:this|my|the) (?:machine|host|system|box))"
)
_PROGRAM = r"[A-Za-z][\w.+-]{0,40}"
_ABSENT = re.compile(
    rf"(?:`(?P<quoted>{_PROGRAM})`|(?<![\w`./-])(?P<bare>{_PROGRAM}))"
    rf"(?: (?:command|CLI|binary))?(?:\s+is{_NOT}|['\u2019]s not|\s+not)"
    rf"\s+(?:installed|(?:available\s+)?{_HERE})\b"
    rf"|(?:there is|there's|we have|has) no `(?P<none>{_PROGRAM})`(?: \w+)? (?:installed|{_HERE})"
    r"|[(,;:]\s*not installed\b",
    re.IGNORECASE,
)
_PRONOUNS = ("it", "which", "that", "this", "is")
# This machine can't speak for another, and PATH can't speak for a library or a local install.
_NOT_ABOUT_PATH = (
    r"\b(?:if|when|unless|where|whether|case|may|might|CI|runners?|containers?|images?|sandbox"
    r"|production|servers?|cloud|VM|users?|windows|macos|globally|by default|automatically"
    r"|packages?|modules?|library|extension|plugin|hooks?|dependenc\w+|v?env|python|import)\b"
)
_MODULE = r"[A-Za-z_]\w{0,60}(?:\.[A-Za-z_]\w{0,60}){0,4}"
_INTERPRETER = r"`?(?:/usr/bin/)?(?P<interpreter>python(?:3(?:\.\d\d?)?)?|node)`?(?: interpreter)?"
_NAMED = (
    rf"(?:the |a )?(?:module )?(?P<tick>`?)(?P<module>{_MODULE})(?P=tick)(?![\w-])"
    r"(?P<noun> (?:module|package|installed))?"
)
_LACKS = (
    re.compile(
        rf"{_INTERPRETER}\s+(?:here\s+)?(?:lacks|is missing|has no|does{_NOT} (?:have|include|ship)"
        rf"|can(?:not|['\u2019]t) import)\s+{_NAMED}",
        re.IGNORECASE,
    ),
    re.compile(
        rf"(?<![\w`.-]){_NAMED} is(?:{_NOT} (?:installed|available)| missing) (?:in|for|on|from) "
        rf"(?:the )?(?:system|global) {_INTERPRETER}",
        re.IGNORECASE,
    ),
)
_IMPORTED_AS = {"pyyaml": "yaml", "pillow": "PIL", "beautifulsoup4": "bs4"}
_NO_MODULE = re.compile(r"(?i)the|any|our|all|some|most|many|these|those|them|it|dep\w*|support")


def not_installed(sentence: Passage, repo: Repo) -> Iterator[Condition]:
    found = _ABSENT.search(sentence.text)
    if (
        not found
        or sentence.says(_NOT_ABOUT_PATH)
        or re.search(_INTERPRETER + r"\W*$", sentence.text[found.end() :])
    ):
        return
    name = found["quoted"] or found["none"] or found["bare"] or "it"
    if name.lower() in _PRONOUNS:
        name = _forbidden_program(sentence)
    elif found["bare"] and not _is_ruled_out(name, sentence.context):
        return
    if name:
        name = name.lower() if name.istitle() else name
        yield Condition(found[0], f"`{name}` is not installed", (NotInstalled(name),))


def lacks_module(sentence: Passage, repo: Repo) -> Iterator[Condition]:
    found = next(filter(None, (each.search(sentence.text) for each in _LACKS)), None)
    if not found or sentence.says(r"\b(?:if|when|unless|CI|containers?|images?|production)\b"):
        return
    interpreter, module = found["interpreter"].lower(), found["module"]
    ends = re.match(r"\s*(?:[.,;:)]|$)", sentence.text[found.end() :])
    if _NO_MODULE.fullmatch(module) or not (found["tick"] or found["noun"] or ends):
        return
    if not re.search(r"(?i)\b(?:system|global|host|default|bare)\b|/usr/bin/", sentence.text):
        return
    if interpreter == "node":
        probe = Fails(f"node -e 'require(\"{module}\")'", "Cannot find module")
    else:
        # An active venv comes first on PATH, and is not the interpreter that the rule means.
        program = "python3" if interpreter == "python" else interpreter
        system = f"\"$({program} -c 'import sys; print(sys.base_prefix)')/bin/{program}\""
        imported = _IMPORTED_AS.get(module.lower(), module)
        probe = Fails(f"{system} -c 'import {imported}'", "No module named")
    yield Condition(found[0], f"the system's `{interpreter}` lacks `{module}`", (probe,))


def _forbidden_program(sentence: Passage) -> str | None:
    """What "it" stands for: the one program that the rule says not to use."""
    pattern = (
        rf"(?i:\b(?:not|never|avoid)|n['\u2019]t)\W+(?:(?:use|run|call) )?(?:`({_PROGRAM})[ `]"
    )
    pattern += rf"|(?<=use |run )({_PROGRAM})\s*[.,;:(\u2014-])"
    names = {quoted or bare for quoted, bare in re.findall(pattern, sentence.context)}
    return names.pop() if len(names) == 1 else None


def _is_ruled_out(name: str, context: str) -> bool:
    """A plain word is taken for a program if it opens its clause, or is named as one nearby."""
    opening = rf"(?:^|[.;:,(\u2014-]|\b(?:because|since|as|use|run|not))\s*\**{re.escape(name)}\b"
    return re.search(opening, context, re.IGNORECASE) is not None
