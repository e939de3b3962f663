"""Rules that were withdrawn or superseded. They stay findable after their text has gone."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Any

from msgspec.structs import replace

from retest.config.entries import faulty_entry, read_entry
from retest.instructions.ids import id_of_copy
from retest.model.check import Services
from retest.model.config import LOCAL_FILE, Config
from retest.model.decision import Decision, Snapshot, retirements
from retest.model.directive import Directive
from retest.model.tables import Invalid
from retest.store.decisions import SHARED


def snapshot(directive: Directive, *, shared: bool) -> Snapshot:
    keys: dict[str, Any] = {"kind": directive.kind.value}
    if shared and directive.declared_in == LOCAL_FILE:  # the rest is nobody else's business
        return Snapshot(keys=keys, is_claim=directive.is_claim)
    keys |= {"reason": directive.reason, "family": directive.family, **directive.check.written()}
    given = {key: value for key, value in keys.items() if value}
    return Snapshot(
        keys=given, guess=directive.guess, recipe=directive.recipe, is_claim=directive.is_claim
    )


def with_retired(
    directives: Sequence[Directive], config: Config, decisions: Sequence[Decision]
) -> list[Directive]:
    """The rules in the files, and then the retired ones that are in none."""
    standing = retirements(decisions)
    by_id = {directive.id: directive for directive in _with_copies_apart(directives, standing)}
    declared = {entry.directive.id: entry.directive for entry in config.entries}
    texts = {decision.directive: decision.cuts[-1].text for decision in standing if decision.cuts}
    for id, decision in {decision.directive: decision for decision in standing}.items():
        if id not in by_id or by_id[id].source is None:
            recalled = _recalled(decision, declared.get(id), config.services)
            by_id[id] = replace(recalled, text=texts.get(id, ""))
    return list(by_id.values())


def _with_copies_apart(
    directives: Sequence[Directive], standing: Sequence[Decision]
) -> Iterator[Directive]:
    """A withdrawn rule's id passes to its next copy, but another package may still need its own."""
    left: dict[str, set[tuple[str, ...]]] = defaultdict(set)
    for decision in standing:
        left[decision.directive].update(_package_of(cut.path) for cut in decision.cuts)
    taken = {directive.id for directive in directives}
    for directive in directives:
        packages, source = left.get(directive.id), directive.source
        if packages and source and not directive.declared_in:
            own_id = id_of_copy(directive.id, source.path)
            if _package_of(source.path) not in packages and own_id not in taken:
                yield replace(directive, id=own_id)
                continue
        yield directive


def _package_of(path: str) -> tuple[str, ...]:
    """The folder that a file gives rules for: `web` for `web/.cursor/rules/a.mdc`."""
    return tuple(takewhile(lambda name: not name.startswith("."), path.split("/")[:-1]))


def _recalled(decision: Decision, declared: Directive | None, services: Services) -> Directive:
    """An entry still has the last word, but for what the rule's text used to supply."""
    was = decision.was or Snapshot()
    keys = was.keys | {"rule": decision.rule}
    try:
        then = read_entry("retired", keys, SHARED, services=services).directive
    except Invalid as fault:
        then = faulty_entry("retired", keys, SHARED, fault.cause).directive
    then = replace(then, id=decision.directive, declared_in=None, is_claim=was.is_claim)
    then = replace(then, guess=was.guess, recipe=was.recipe)
    if declared is None:
        return then
    if declared.guess and not declared.trouble:
        return replace(then, declared_in=declared.declared_in)
    return replace(declared, reason=declared.reason or then.reason)
