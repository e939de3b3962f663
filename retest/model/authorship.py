"""Which parts of an entry an agent supplied. A part that a person edits becomes theirs."""

from collections.abc import Iterable, Mapping

from retest.model.directive import Directive, digest, plain


def stamps(directive: Directive, parts: Iterable[str]) -> dict[str, str]:
    """The value of `by_agent` that credits these parts, as they stand. It is stored."""
    values = {
        "check": directive.check.fingerprinted() if directive.check else None,
        "reason": plain(directive.reason or ""),
        "kind": directive.kind.value,
    }
    return {part: digest(values[part])[:8] for part in parts if values.get(part)}


def unedited(directive: Directive, by_agent: Mapping[str, str]) -> tuple[str, ...]:
    now = stamps(directive, by_agent) if by_agent else {}
    return tuple(sorted(part for part in now if now[part] == by_agent[part]))
