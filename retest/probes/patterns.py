"""Vetting the regular expressions that users put in probes and violations."""

from retest.model.tables import Invalid, Keys
from retest.system.patterns import compile_pattern, search

_UNLIKE_TEXTS = ("q", "Zebra 7", "# 0")


def ensure_pattern(pattern: str | None, at: Keys) -> None:
    try:
        if pattern is not None:
            compile_pattern(pattern)
    except ValueError as error:
        cause = f"`{at[-1]}` is not a usable regular expression: {error}"
        raise Invalid(at, cause, r"put \ before a literal ( [ * + or ?") from None


def why_indiscriminate(pattern: str | None) -> str | None:
    if pattern and all(search(pattern, text) for text in _UNLIKE_TEXTS):
        return f"/{pattern}/ matches anything; give the words that show the reason"
    return None
