"""An entry that is not saved yet."""

from typing import Any, Self

from msgspec import Struct
from msgspec.structs import replace

from retest.config.editing import entry_text
from retest.config.entries import read_entry
from retest.instructions.rulebook import Rulebook
from retest.model.config import Entry
from retest.model.directive import Directive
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

    @property
    def id(self) -> str:
        return self.directive.id

    @classmethod
    def of(cls, project: Project, id: str, keys: dict[str, Any], by_person: bool = False) -> Self:
        """With a `rule` among the keys, a new entry; otherwise a check for the rule with this id.

        `by_person` says that `kind` and `source` were typed, and so are taken at their word.
        """
        # Which rules are irreversible can't be told from a file that was not read.
        if project.config.problems:
            raise RetestError(f"mend this first: {project.config.problems[0]}")
        _ensure_writable(id, keys)
        is_new, written, file = "rule" in keys, {}, None
        if not is_new:
            listed = project.find(id)
            id = listed.id
            if entry := next((e for e in project.config.entries if e.directive.id == id), None):
                written, file = _kept_keys(entry), entry.directive.declared_in
                if taken := [key for key in keys if written.get(key, keys[key]) != keys[key]]:
                    raise RetestError(f"{id} already has a `{taken[0]}` in {file}; edit it there")
            else:
                keys = quoting_keys(project, listed) | keys
        entry = read_entry(id, written | keys, "the draft")
        typed = entry.source if by_person else None
        (placed, *_) = Rulebook(
            project.tree,
            project.instructions,
            [entry],
            lambda path: path == typed or project.trust.allows_file(path),
        ).directives
        if placed.trouble:
            raise RetestError(f"{id} was not added: {placed.trouble}")
        if not (is_new or placed.check or {"kind", "reason"} & keys.keys()):
            raise RetestError(f"give {id} a check: `holds_while`, or a violation")
        file = file or file_for(project, keys)
        return cls(
            directive=replace(placed, declared_in=file),
            keys=keys,
            file=file,
            is_new=is_new,
            overrules_guess="kind" in written or (by_person and "kind" in keys),
        )


def _kept_keys(entry: Entry) -> dict[str, Any]:
    """The keys of an entry that a draft builds on. Its old check, if it has one, is left out."""
    old = entry.directive
    keys = {"rule": old.rule, "source": entry.source, "reason": old.reason}
    if not old.check:
        keys |= {"kind": None if old.guess else old.kind.value, **old.check.written()}
    return {key: value for key, value in keys.items() if value is not None}


def _ensure_writable(id: str, keys: dict[str, Any]) -> None:
    if len(repr(keys)) > LONGEST_ENTRY:
        raise RetestError(f"the entry is over {LONGEST_ENTRY:,} characters; move it to a script")
    try:
        entry_text(id, keys).encode()
    except (TypeError, ValueError) as error:
        raise RetestError(f"the entry can't be written as TOML: {error}") from None
