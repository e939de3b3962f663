"""Reading `holds_while` and `only_if`."""

import msgspec

from retest.model.errors import CannotTell
from retest.model.tables import Invalid, Keys, choose_from, described, ensure_filled, read_table
from retest.probes import BY_KEY, Probe, Succeeds
from retest.probes.selection import GlobProbe
from retest.repo.files.globs import alternatives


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


def _kind_of(table: dict[str, object], at: Keys) -> type[Probe]:
    for key, kind in BY_KEY.items():
        if key in table:
            return kind
    if unknown := [str(key) for key in table if key not in ("file", "is", "saying")]:
        cause = f"unknown probe key `{unknown[0]}`"
        raise Invalid((*at, unknown[0]), cause, choose_from(unknown[0], BY_KEY))
    raise Invalid(at, "the probe does not say what to test", f"add one of {', '.join(BY_KEY)}")
