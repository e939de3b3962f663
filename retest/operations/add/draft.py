"""An entry that is not saved yet."""

from collections.abc import Mapping
from typing import Any, Self

from msgspec import Struct
from msgspec.structs import replace

from retest.config.editing import entry_text
from retest.config.entries import read_entry, section_for
from retest.instructions.rulebook import Rulebook
from retest.model.authorship import stamps
from retest.model.check import Check
from retest.model.config import Entry
from retest.model.directive import Directive, plain
from retest.model.errors import RetestError
from retest.operations.add.quoting import file_for, quoting_keys
from retest.operations.project import Project

LONGEST_ENTRY = 20_000  # characters


class Draft(Struct, frozen=True, kw_only=True):
    directive: Directive  # as it would be once saved
    keys: dict[str, Any]  # those to write
    file: str
    is_new: bool  # it brings its own words and id, and is not a check for a listed rule
    overrules_guess: bool  # a person gave its kind
    revises: bool = False  # it is an agent's, in place of a check that an agent wrote
    amends: bool = False  # it is for new words, and only a person's decision will save it
    dropped: tuple[str, ...] = ()  # the keys of that check which it has no use for

    @property
    def id(self) -> str:
        return self.directive.id

    @classmethod
    def of(
        cls,
        project: Project,
        id: str,
        keys: dict[str, Any],
        by_person: bool = False,
        by_agent: bool = False,
    ) -> Self:
        """With a `rule` or `text` among the keys, a new entry; otherwise a check for this id.

        `by_person` says that `kind` and `source` were typed, and so are taken at their word.
        `by_agent` credits the draft to an agent, whose `kind` never is.
        """
        # Which rules are irreversible can't be told from a file that was not read.
        project.ensure_config_is_sound()
        if by_agent and "guard" in keys:
            raise RetestError("only a person may write a guard; an agent can propose one")
        ensure_writable(id, keys)
        given, is_new = keys, bool({"rule", "text"} & keys.keys())
        listed = None if is_new else project.find(id)
        id = listed.id if listed else id
        entry = next((e for e in project.config.entries if e.directive.id == id), None)
        old = entry.directive if entry else None
        revises = bool(by_agent and old and "check" in old.by_agent)
        kept = _kept_keys(entry, keys, by_agent) if entry and listed else {}
        if listed and not entry:
            keys = quoting_keys(project, listed) | keys
        placed = _placed(project, id, kept | keys, by_person)
        if not (is_new or placed.check or {"kind", "reason"} & keys.keys()):
            raise RetestError(f"give {id} a check: `holds_while`, or a violation")
        if by_agent:
            credited = _credited(placed, given, old if listed else None)
            placed = replace(placed, by_agent=credited)
            keys = keys | ({"by_agent": stamps(placed, credited)} if credited else {})
        cited = {"source": placed.source.path} if placed.source else {}
        file = (old.declared_in if old and listed else None) or file_for(project, cited | keys)
        unused = (*Check.__struct_fields__, *(("reason", "source") if is_new else ()))
        return cls(
            directive=replace(placed, declared_in=file),
            keys=keys,
            file=file,
            is_new=is_new,
            overrules_guess="kind" in kept or (by_person and not by_agent and "kind" in keys),
            revises=revises,
            dropped=tuple(key for key in unused if revises and key not in kept | keys),
        )


def _placed(project: Project, id: str, keys: dict[str, Any], by_person: bool) -> Directive:
    entry = read_entry(id, keys, "the draft", section_for(keys), project.config.services)
    typed = entry.source if by_person else None
    (placed, *_) = Rulebook(
        project.tree,
        project.instructions,
        [entry],
        lambda path: path == typed or project.trust.allows_file(path),
    ).directives
    if placed.trouble:
        raise RetestError(f"{id} was not added: {placed.trouble}")
    return placed


def _kept_keys(entry: Entry, given: dict[str, Any], by_agent: bool) -> dict[str, Any]:
    """The keys of an entry that a draft builds on. Its old check, if it has one, is left out."""
    old = entry.directive
    keys = {"text" if old.is_claim else "rule": old.rule, "source": entry.source}
    keys["reason"] = (
        None if by_agent and "reason" in given and "reason" in old.by_agent else old.reason
    )
    if not old.check:
        keys |= {"kind": None if old.guess or old.is_claim else old.kind.value}
        keys |= old.check.written()
    kept = {key: value for key, value in keys.items() if value is not None}
    if taken := [key for key in given if kept.get(key, given[key]) != given[key]]:
        raise RetestError(
            f"{old.id} already has a `{taken[0]}` in {old.declared_in}; edit it there"
        )
    return kept


def _credited(new: Directive, given: dict[str, Any], old: Directive | None) -> tuple[str, ...]:
    """A reason that the rule's own text states is not the agent's, whoever copied it."""
    parts = set(old.by_agent if old else ()) - {"check"}
    if new.check and {"holds_while", "violation"} & given.keys():
        parts.add("check")
    if "reason" in given and plain(given["reason"]).rstrip(".") not in plain(new.text):
        parts.add("reason")
    return tuple(sorted(parts | ({"kind"} & given.keys())))


def ensure_writable(id: str, keys: Mapping[str, Any], what: str = "entry") -> None:
    if len(repr(keys)) > LONGEST_ENTRY:
        raise RetestError(f"the {what} is over {LONGEST_ENTRY:,} characters; move it to a script")
    try:
        entry_text(id, keys).encode()
    except (TypeError, ValueError) as error:
        raise RetestError(f"the {what} can't be written as TOML: {error}") from None
