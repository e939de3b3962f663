"""What a range means in each ecosystem's manifests.

Each is put into the words of retest's own ranges, where a partial version names a whole series.
To Python, Bundler, Composer and conda `>4.2` means `>4.2.0.0`; to npm and Cargo, `>=4.3`.
"""

import re
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from retest.model.versions import LONGEST_RANGE, in_range, is_pre_release, validate_range

FROM_AN_ADDRESS = "from an address"  # stands for the range, where git or a path is the source

_TERM = re.compile(
    r"[\s,]*(?P<sign>===?|!=|<>|~[=>]?|[<>]=?|[=^]|)\s*v?"
    r"(?:(?P<numbers>\d+(?:\.\d+)*)(?P<wild>(?:\.[x*](?![a-z])|\*)*)|[x*](?:\.[x*])*(?![\w.]))"
    r"(?P<suffix>[\w.+-]*)[\s,]*",
    re.IGNORECASE,
)
_EARLIEST = re.compile(r"-0|\.?a0|[.-]?dev0?")  # `<2.0a0` is how one says "before any 2.0"


class Allowed(NamedTuple):
    range: str | None  # in retest's words; None for a tag, an address or whatever else is not one
    admits: Callable[[str], bool]


_NO_RANGE = Allowed(None, lambda version: True)


def npm(text: str) -> Allowed:
    return _allowed(text, {"~>": "~"}, fills=False)


def cargo(text: str) -> Allowed:
    return _allowed(text, {"": "^"}, fills=False)


def plain(text: str) -> Allowed:
    """Bundler's, Poetry's and Go's, where a bare version is that one alone."""
    return _allowed(text, {}, fills=True)


def composer(text: str) -> Allowed:
    return _allowed(re.sub(r"@\w+", "", text), {"~": "~>", "<>": "!="}, fills=True)


def conda(text: str) -> Allowed:
    # `=1.2` names a series, and so does a bare `1.2` to some of the tools.
    series = re.sub(r"(?<![^,|\s])=?(\d+(?:\.\d+)*)(?![^,|\s])", r"\1.*", text)
    return _allowed(series, {}, fills=True)


def pep440(text: str) -> Allowed:
    allowed = plain(text)
    return (
        allowed._replace(admits=partial(_pep440_admits, text))
        if text not in ("", "*", FROM_AN_ADDRESS)
        else allowed
    )


def _pep440_admits(text: str, version: str) -> bool:
    from packaging.specifiers import SpecifierSet

    try:
        return SpecifierSet(text).contains(version, prereleases=True)
    except ValueError:  # older tools took ranges such as `>=1.*`
        return plain(text).admits(version)


def _allowed(text: str, signs: dict[str, str], *, fills: bool) -> Allowed:
    """`signs` are those that mean something else here. `fills` is whether 4.2 means 4.2.0."""
    if len(text) > LONGEST_RANGE:
        return _NO_RANGE
    try:
        spelt_out = re.sub(r"(?<!\S)(\S+) +- +(\d+(?:\.\d+)?(?!\S))", r">=\1 <=\2.*", text)
        choices = re.split(r"\|\|?", re.sub(r"(?<!\S)(\S+) +- +", r">=\1 <=", spelt_out))
        range = " || ".join(_terms(each.strip(), signs, fills) for each in choices)
        validate_range(range)
    except ValueError:
        return _NO_RANGE
    return Allowed(range, partial(in_range, range=range))


def _terms(text: str, signs: dict[str, str], fills: bool) -> str:
    terms, position = [], 0
    while position < len(text):
        if not (term := _TERM.match(text, position)):
            raise ValueError(text)
        terms.append(_term(term, signs, fills))
        position = term.end()
    return " ".join(terms) or "*"


def _term(term: re.Match[str], signs: dict[str, str], fills: bool) -> str:
    sign, numbers, suffix = term["sign"], term["numbers"], term["suffix"].partition("+")[0]
    if not numbers:
        return "*"
    if term["wild"]:
        return sign + numbers
    sign, parts = signs.get(sign, sign), numbers.split(".")
    if fills and sign not in ("^", "~", "~=", "~>"):
        numbers = ".".join([*parts, "0", "0", "0"][:4])
    if len(parts) <= 4 and (not suffix or (sign in ("<", ">=") and _EARLIEST.fullmatch(suffix))):
        return sign + numbers
    if len(parts) <= 4 and is_pre_release(suffix):
        return sign + numbers + suffix
    # A post-release, or a stage with no known order: take in the whole of that version.
    return "*" if sign == "!=" else {">": ">=", "<": "<="}.get(sign, sign) + numbers
