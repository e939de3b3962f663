"""Reading an entry's `guard`. One that could never fire is a fault, since it would fail unseen."""

import re
from collections.abc import Iterator
from contextlib import suppress

from msgspec.structs import replace

from retest.language.shell import Command, read_script
from retest.model.errors import CannotTell
from retest.model.guard import Guard
from retest.model.tables import Invalid, Keys, described, ensure_filled, read_table
from retest.probes.patterns import ensure_pattern
from retest.repo.files.globs import alternatives

# The key that says what sort of guard it is, and those that may go with it.
_FORMS = {
    "runs": ("with", "without"),
    "edits": ("then",),
    "tool": ("matches",),
    "says": ("without",),
}
# Slips that leave a guard readable, and dead: the keys, the sign of it, the cause and the remedy.
_SLIPS = (
    (("says", "matches", "without"), "\b", "has a backspace", r"write \b in 'single quotes'"),
    (("runs", "then"), "^-", "starts with a flag", "name the program first"),
    (("with",), r"^-\S*(?:\*|, *-)", "is no one argument", 'list each, as ["-f", "-n"]'),
    (("edits",), "^!", "starts with !", "name the paths that it is to guard"),
    (("edits",), r"\\", "has a backslash", "put / between folders"),
)


def read_guards(value: object, at: Keys) -> tuple[Guard, ...]:
    """One table or a list of them. Raises Invalid at the first fault."""
    tables, guards = _tables(value), []
    for number, table in enumerate(tables, 1):
        try:
            guards.append(_read_guard(table, at))
        except Invalid as fault:
            if len(tables) == 1:
                raise
            # Its key may stand in a sound guard too, so the line is that of the list.
            cause = f"guard {number} of {len(tables)}: {fault.cause}"
            raise Invalid(at, cause, fault.suggestion) from None
    return tuple(guards)


def sound_guards(value: object) -> Iterator[Guard]:
    """Those with no fault of their own: a slip elsewhere in an entry must not disarm them."""
    for table in _tables(value):
        with suppress(Invalid):
            yield _read_guard(table, ("guard",))


def _tables(value: object) -> list[object]:
    return [] if value is None else list(value) if isinstance(value, list | tuple) else [value]


def _read_guard(table: object, at: Keys) -> Guard:
    if not isinstance(table, dict):
        remedy = 'make it a table, such as { runs = "git push" }, or a list of them'
        raise Invalid(at, f"`guard` is {described(table)}", remedy)
    if isinstance(table.get("with"), str):
        table = table | {"with": [table["with"]]}
    guard = read_table(Guard, table, at)
    _ensure_one_form(list(table), at)
    for key, value in table.items():
        for text in value if isinstance(value, list) else [value]:
            ensure_filled("" if text is None else text, (*at, key))  # YAML's `runs:` is None
            _ensure_no_slip(text, (*at, key))
    _ensure_command(guard.runs, (*at, "runs"))
    _ensure_command(guard.then, (*at, "then"))
    _ensure_glob(guard.edits, (*at, "edits"))
    ensure_pattern(guard.matches, (*at, "matches"))
    ensure_pattern(guard.says, (*at, "says"))
    if isinstance(guard.without, str):
        if guard.runs:
            return replace(guard, without=(guard.without,))
        ensure_pattern(guard.without, (*at, "without"))
    elif guard.says and guard.without:
        raise Invalid((*at, "without"), "`without` is a list", "beside `says` it is one pattern")
    return guard


def _ensure_one_form(keys: list[str], at: Keys) -> None:
    forms = [key for key in keys if key in _FORMS]
    if not forms:
        raise Invalid(at, "the guard names no act", "give it `runs`, `edits`, `tool` or `says`")
    if forms[1:]:
        cause = f"the guard has both `{forms[0]}` and `{forms[1]}`"
        raise Invalid((*at, forms[1]), cause, "write a list of guards, with one in each")
    for key in keys:
        if key not in (*forms, *_FORMS[forms[0]], "action"):
            partners = " or ".join(f"`{form}`" for form in _FORMS if key in _FORMS[form])
            raise Invalid((*at, key), f"`{key}` does not go with `{forms[0]}`", f"use {partners}")


def _ensure_no_slip(text: str, at: Keys) -> None:
    for keys, sign, cause, remedy in _SLIPS:
        if at[-1] in keys and re.search(sign, text):
            raise Invalid(at, f"`{at[-1]}` {cause}", remedy)


def _ensure_command(text: str | None, at: Keys) -> None:
    if text is None or text.replace("-", "").replace(" ", "").isalnum():  # spares the parser
        return
    script = read_script(text)
    match script.outline:
        case [Command(words=words, redirections=())] if script.parses:
            if not any(word.is_expanded or set(word.text) & set("*?") for word in words):
                return
    remedy = "for a pattern, use `tool` and `matches`; for several commands, a list of guards"
    raise Invalid(at, f"`{at[-1]}` must be the first words of one command", remedy)


def _ensure_glob(pattern: str | None, at: Keys) -> None:
    try:
        alternatives(pattern or "")
    except CannotTell as error:
        raise Invalid(at, f"bad `{at[-1]}`: {error}", "use a wider glob") from None
