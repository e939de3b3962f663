"""Reading `holds_while` and `only_if`."""

import msgspec

from retest.model.errors import CannotTell
from retest.model.tables import Invalid, Keys, choose_from, described, ensure_filled, read_table
from retest.probes import BY_KEY, AnyOf, Probe, Succeeds
from retest.probes.selection import GlobProbe
from retest.repo.files.globs import alternatives

DEEPEST_ANY = 3
_SHARED_KEYS = ("file", "is", "saying", "except", "in", "are", "count", "capture")


def read_probes(value: object, at: Keys) -> tuple[Probe, ...]:
    if value is None:
        return ()
    if value == []:
        raise Invalid(at, f"`{at[-1]}` is an empty list", "add a probe, or remove the key")
    return tuple(_read_probe(each, at) for each in (value if isinstance(value, list) else [value]))


def _read_probe(value: object, at: Keys) -> Probe:
    ensure_filled(value, at)
    if isinstance(value, str):
        return Succeeds(value)
    if not isinstance(value, dict):
        example = 'a command in quotes, or a probe such as { exists = "uv.lock" }'
        raise Invalid(at, f"`{at[-1]}` is {described(value)}", f"it must be {example}")
    if "on_host" in value:
        cause = "`on_host` is not a key of a probe"
        raise Invalid((*at, "on_host"), cause, f"put it on its own line, beside `{at[-1]}`")
    if "any" in value:
        return _read_any(value, (*at, "any"))
    probe = read_table(_kind_of(value, at), value, at)
    for key in value.keys() - {"is", "contains"}:
        ensure_filled(value[key], (*at, key))
    exceptions = probe.exceptions if isinstance(probe, GlobProbe) else ()
    for glob in exceptions:
        ensure_filled(glob, (*at, "except"))
    try:
        for glob in (probe.path or "", *exceptions):
            alternatives(glob)
    except CannotTell as cause:
        raise Invalid(at, str(cause), "write a shorter one") from None
    probe.validate(at)
    # Through JSON, so that a TOML date has a fingerprint too.
    return msgspec.convert(msgspec.to_builtins(probe), type(probe))


def _read_any(table: dict[str, object], at: Keys) -> AnyOf:
    branches = table["any"]
    if others := sorted(table.keys() - {"any"}):
        cause = f"`{others[0]}` stands beside `any`"
        raise Invalid((*at[:-1], others[0]), cause, "put it in one of the probes of the list")
    if not isinstance(branches, list) or not branches:
        cause = f"`any` is {'an empty list' if branches == [] else described(branches)}"
        raise Invalid(at, cause, 'it must list probes, such as [{ exists = "a" }, "make a"]')
    if any(isinstance(branch, list) for branch in branches):
        raise Invalid(at, "`any` has a list in its list", "each item must be one probe")
    if at[-DEEPEST_ANY - 1 :] == ("any",) * (DEEPEST_ANY + 1):
        cause = f"`any` is nested more than {DEEPEST_ANY} deep"
        raise Invalid(at, cause, "put all the probes in one list, which means the same")
    return AnyOf(tuple(_read_probe(branch, at) for branch in branches))


def _kind_of(table: dict[str, object], at: Keys) -> type[Probe]:
    for key, kind in BY_KEY.items():
        if key in table:
            return kind
    if unknown := [str(key) for key in table if key not in _SHARED_KEYS]:
        cause = f"unknown probe key `{unknown[0]}`"
        raise Invalid((*at, unknown[0]), cause, choose_from(unknown[0], BY_KEY))
    raise Invalid(at, "the probe does not say what to test", f"add one of {', '.join(BY_KEY)}")
