"""Versions, and ranges as people write them in `is`.

A partial version names its whole series: `<=3.12` takes in 3.12.9, and `>3.11` starts at 3.12.
"""

import re
from functools import lru_cache
from itertools import product

LONGEST_RANGE = 200

# Four numbers, then a stage that puts a series' start before its pre-releases and its release.
_Point = tuple[tuple[float, ...], tuple[tuple[int, str], ...]]
_Interval = tuple[_Point, _Point]  # from the first, up to but not including the second
_SERIES_START = ()
_RELEASE = ((2**63, ""),)
_FIRST: _Point = ((0, 0, 0, 0), _SERIES_START)
_LAST: _Point = ((float("inf"),), _SERIES_START)
_SPELT_OUT = {"a": "alpha", "b": "beta"}

_PRE = r"[-.]?(?:alpha|beta|canary|dev|next|nightly|pre(?:view)?|rc|[ab](?=\d))(?:\.?\d{1,18})*"
_DOTTED = re.compile(rf"(?<![\d.])\d{{1,18}}(?:\.\d{{1,18}})+(?:{_PRE})?", re.IGNORECASE)
_WHOLE = re.compile(r"(?<![\w.-])v?(\d{1,18})(?![\w-])")
_TERM = re.compile(
    r"[\s,]*(?P<sign>===?|!=|~[=>]?|[<>]=?|[=^]|)\s*v?"
    r"(?:(?P<numbers>\d{1,18}(?:\.\d{1,18}){0,3})(?:\.[x*])*|[x*])"
    rf"(?P<pre>{_PRE}|-\d+)?(?P<onwards>\+)?(?=[\s,<>]|$)[\s,]*",
    re.IGNORECASE,
)


def validate_range(text: str) -> None:
    """Raises ValueError, with the cause, for a range that can't be read."""
    if not _intervals(text):
        raise ValueError(f"no version is in the range {text!r}")


def version_in(text: str) -> str | None:
    """The first version in what a program printed."""
    if dotted := _DOTTED.search(text):
        return dotted[0]
    whole = _WHOLE.search(text)
    return whole[1] if whole else None


def dotted_versions(text: str) -> list[re.Match[str]]:
    return list(_DOTTED.finditer(text))


def is_pre_release(suffix: str) -> bool:
    """Whether what follows a version's numbers, such as `-rc.1`, is a stage that has an order."""
    return re.fullmatch(_PRE, suffix, re.IGNORECASE) is not None


def in_range(version: str, range: str) -> bool:
    numbers = re.match(r"v?(?:\d+!)?(\d{1,18}(?:\.\d{1,18})*)", version)  # `1!` is Python's epoch
    if not numbers:
        raise ValueError(f"{version!r} is not a version")
    pre = re.match(_PRE, version[numbers.end() :], re.IGNORECASE)
    point = _point(_numbers(numbers[1]), _stage(pre[0]) if pre else _RELEASE)
    return any(low <= point < high for low, high in _intervals(range))


def overlap(range: str, other: str) -> bool:
    """Whether some version is in both ranges."""
    return bool(_common(_intervals(range), _intervals(other)))


def lowest(range: str) -> str:
    """The first version in a range, as three numbers."""
    validate_range(range)
    numbers, _ = min(low for low, _ in _intervals(range))
    return ".".join(map(str, numbers[:3]))


def within(range: str, other: str) -> bool:
    """Whether every version in the first range is in the second."""
    outer = _intervals(other)
    return all(any(a <= low and high <= b for a, b in outer) for low, high in _intervals(range))


@lru_cache(maxsize=1024)
def _intervals(text: str) -> list[_Interval]:
    if len(text) > LONGEST_RANGE:
        raise ValueError(f"a range is at most {LONGEST_RANGE} characters long")
    spelt_out = re.sub(r"(\S+) +- +(\S+)", r">=\1 <=\2", text)
    return [each for part in re.split(r"\|\|?", spelt_out) for each in _all_of(part.strip(), text)]


def _all_of(terms: str, written: str) -> list[_Interval]:
    allowed = [(_FIRST, _LAST)]
    position = 0
    while term := _TERM.match(terms, position):
        allowed = _common(allowed, _term(term))
        position = term.end()
    if not terms or position < len(terms):
        raise ValueError(f"{written!r} is not a version range, such as '<2' or '>=3.11,<3.13'")
    return allowed


def _term(term: re.Match[str]) -> list[_Interval]:
    if not term["numbers"]:
        return [(_FIRST, _LAST)]
    numbers = _numbers(term["numbers"])
    start, end = _point(numbers, _SERIES_START), _after(numbers)
    if term["pre"]:
        start = _point(numbers, _stage(term["pre"]))
        end = start[0], (*start[1], (-1, ""))
    first_nonzero = next((n for n, number in enumerate(numbers, 1) if number), len(numbers))
    compatible = [(start, _after(numbers[:-1] or numbers))]
    return {
        ">=": [(start, _LAST)],
        ">": [(end, _LAST)],
        "<": [(_FIRST, start)],
        "<=": [(_FIRST, end)],
        "!=": [(_FIRST, start), (end, _LAST)],
        "^": [(start, _after(numbers[:first_nonzero]))],
        "~": [(start, _after(numbers[:2]))],
        "~=": compatible,
        "~>": compatible,
    }.get(">=" if term["onwards"] else term["sign"], [(start, end)])


def _common(some: list[_Interval], others: list[_Interval]) -> list[_Interval]:
    cut = ((max(a, c), min(b, d)) for (a, b), (c, d) in product(some, others))
    return [(low, high) for low, high in cut if low < high]


def _numbers(text: str) -> list[int]:
    return [int(number) for number in text.split(".")[:4]]


def _point(numbers: list[int], stage: tuple[tuple[int, str], ...]) -> _Point:
    return (*numbers, 0, 0, 0)[:4], stage


def _after(series: list[int]) -> _Point:
    return _point([*series[:-1], series[-1] + 1], _SERIES_START)


def _stage(pre: str) -> tuple[tuple[int, str], ...]:
    parts = (_SPELT_OUT.get(part, part) for part in re.findall(r"\d+|[a-z]+", pre.lower()))
    return tuple((int(part), "") if part.isdigit() else (0, part) for part in parts)
