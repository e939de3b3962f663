"""Reading one `[directive.ID]` or `[claim.ID]` table."""

import math
import os
import re
from collections.abc import Mapping
from typing import Any

from msgspec import field
from msgspec.structs import asdict, replace

from retest.config.guards import read_guards, sound_guards
from retest.config.services import services_named
from retest.model.authorship import unedited
from retest.model.check import NO_SERVICES, Check, Services, Violation, slowness
from retest.model.config import Entry
from retest.model.directive import Directive, Kind, plain
from retest.model.tables import Invalid, Keys, Table, as_table, ensure, ensure_filled, read_table
from retest.model.units import parse_duration
from retest.probes.patterns import ensure_pattern
from retest.probes.reading import read_probes

MOST_TRIALS = 100
_ID = re.compile(r"\w[\w.-]{0,99}")


class _Written(Table, frozen=True, kw_only=True):
    source: str | None = None
    family: str | None = None
    watch: tuple[str, ...] = ()
    weight: float = 1
    holds_while: Any = None
    violation: Any = None
    only_if: Any = None
    lapses_after: str | None = None
    timeout: str = Check().timeout
    sandbox: str | None = None
    on_host: bool = False
    services: tuple[str, ...] = ()
    by_agent: dict[str, str] = field(default_factory=dict)


class _Rule(_Written, frozen=True, kw_only=True):
    rule: str
    reason: str | None = None
    kind: Kind | None = None
    guard: Any = None


class _Claim(_Written, frozen=True, kw_only=True):
    text: str


def section_for(keys: object) -> str:
    """The section of `retest.toml` that an entry with these keys belongs in."""
    return "claim" if isinstance(keys, Mapping) and "text" in keys else "directive"


def read_entry(
    id: str,
    table: object,
    declared_in: str,
    section: str = "directive",
    services: Services = NO_SERVICES,
) -> Entry:
    """Raises Invalid at the first fault. `services` are those that it may name."""
    at = (section, id)
    if not _ID.fullmatch(id):
        raise Invalid(at, f'"{id[:100]}" can\'t be an id', "use letters, digits, - and _")
    written = _read_keys(table, at)
    if not 0 < written.weight < math.inf:
        raise Invalid((*at, "weight"), f"`weight` is {written.weight:g}", "it must be above 0")
    check, is_claim = _read_check(written, services, at), section == "claim"
    if check and written.kind in (Kind.IRREVERSIBLE, Kind.PREFERENCE):
        key = "holds_while" if check.holds_while else "violation"
        cause = f"`{key}` is set, but nothing ever runs for a rule of kind {written.kind}"
        raise Invalid((*at, key), cause, "remove the check")
    by_violation = check.violation and not check.holds_while
    directive = Directive(
        id=id,
        rule=written.rule,
        reason=written.reason,
        kind=written.kind or (Kind.VIOLATION if by_violation else Kind.CHECKABLE),
        guess=None if written.kind or check or is_claim else "its entry gives no kind and no check",
        check=check,
        guards=read_guards(written.guard, (*at, "guard")),
        family=written.family,
        watch=written.watch,
        weight=written.weight,
        declared_in=declared_in,
        is_claim=is_claim,
    )
    if by_agent := unedited(directive, written.by_agent):
        directive = replace(directive, by_agent=by_agent)
    return Entry(directive, from_project(written.source, declared_in))


def from_project(path: str | None, declared_in: str) -> str | None:
    """A memory folder's entries name their notes from that folder."""
    if path and os.path.isabs(declared_in):
        return os.path.join(os.path.dirname(declared_in), os.path.expanduser(path))
    return path


def faulty_entry(
    id: str, table: object, declared_in: str, fault: str, section: str = "directive"
) -> Entry:
    """What is left of a bad entry: it stays listed, with its history, and nothing runs for it."""
    given = table if isinstance(table, dict) else {}
    text = {key: value for key, value in given.items() if isinstance(value, str) and value.strip()}
    untestable = text.get("kind") in (Kind.IRREVERSIBLE, Kind.PREFERENCE)
    directive = Directive(
        id=id,
        rule=text.get("rule") or text.get("text", id),
        reason=text.get("reason"),
        kind=Kind(text["kind"]) if untestable else Kind.CHECKABLE,
        guards=tuple(sound_guards(given.get("guard"))) if section != "claim" else (),
        declared_in=declared_in,
        trouble=f"its entry has a fault: {fault}",
        is_claim=section == "claim",
    )
    return Entry(directive, from_project(text.get("source"), declared_in))


def _read_keys(table: object, at: Keys) -> _Rule:
    if at[0] != "claim":
        written = read_table(_Rule, table, at)
        ensure_filled(plain(written.rule), (*at, "rule"))
        return written
    for key in sorted({"rule", "reason", "kind", "guard"} & as_table(table, at).keys()):
        remedy = "its words go in `text`" if key == "rule" else "only a [directive] has"
        raise Invalid((*at, key), f"a claim has no `{key}`", remedy)
    keys = asdict(read_table(_Claim, table, at))
    ensure_filled(plain(keys["text"]), (*at, "text"))
    return _Rule(rule=keys.pop("text"), **keys)


def _read_check(written: _Written, services: Services, at: Keys) -> Check:
    ensure(_positive_duration, written.timeout, (*at, "timeout"))
    ensure_filled(written.lapses_after, (*at, "lapses_after"))
    if written.on_host and written.holds_while is None:
        cause = "`on_host` is for a predicate; a violation never runs on the host"
        raise Invalid((*at, "on_host"), cause, "remove it")
    if written.on_host and written.services:
        cause = "`services` run in a sandbox, which `on_host` leaves"
        raise Invalid((*at, "services"), cause, "keep one")
    return Check(
        holds_while=read_probes(written.holds_while, (*at, "holds_while")),
        violation=_read_violation(written.violation, (*at, "violation")),
        only_if=read_probes(written.only_if, (*at, "only_if")),
        lapses_after=written.lapses_after,
        timeout=written.timeout,
        sandbox=written.sandbox,
        on_host=written.on_host,
        services=services_named(written.services, services, (*at, "services")),
    )


def _read_violation(table: object, at: Keys) -> Violation | None:
    if table is None:
        return None
    violation = read_table(Violation, as_table(table, at), at)
    for key, value in asdict(violation).items():
        ensure_filled(value, (*at, key))
    ensure_pattern(violation.harm, (*at, "harm"))
    ensure(lambda limit: slowness(limit, 1), violation.slower_than, (*at, "slower_than"))
    if not 1 <= violation.trials <= MOST_TRIALS:
        cause = f"`trials` is {violation.trials}"
        raise Invalid((*at, "trials"), cause, f"it must be from 1 to {MOST_TRIALS}")
    return violation


def _positive_duration(text: str) -> None:
    if not 0 < parse_duration(text) <= parse_duration("7d"):
        raise ValueError(f'"{text}" is out of range; it must be above zero and at most "7d"')
