"""Durations and sizes, as people write and read them."""

import re
from functools import lru_cache

DAY = 86_400
_SECONDS = {"w": 7 * DAY, "d": DAY, "h": 3600, "m": 60, "s": 1, "ms": 0.001}
_BYTES = {"": 1, "k": 2**10, "m": 2**20, "g": 2**30, "t": 2**40}
_NUMBER = r"(\d{1,15}(?:\.\d{1,9})?)"
_DURATION_PART = re.compile(rf"{_NUMBER} ?(ms|[wdhms]) ?")
_SIZE = re.compile(rf"{_NUMBER} ?(?:([kmgt])i?)?b?")


@lru_cache(maxsize=64)  # a sweep asks several times for each rule
def parse_duration(text: str) -> float:
    """Seconds in a duration such as `30s` or `1h30m`."""
    written = text.strip().lower()
    if not written or _DURATION_PART.sub("", written):
        raise ValueError(f'"{text}" is not a duration; write it like "30s", "10m", "2h" or "7d"')
    return sum(float(count) * _SECONDS[unit] for count, unit in _DURATION_PART.findall(written))


def parse_size(text: str) -> int:
    """Bytes in a size such as `512m` or `2GiB`."""
    found = _SIZE.fullmatch(text.strip().lower())
    if not found:
        raise ValueError(f'"{text}" is not a size; write it like "512m" or "2g"')
    return int(float(found[1]) * _BYTES[found[2] or ""])


def format_duration(seconds: float) -> str:
    """A rounded duration that `parse_duration` reads back."""
    unit = next((unit for unit in "dhms" if seconds >= _SECONDS[unit]), "ms")
    return f"{round(seconds / _SECONDS[unit], 0 if unit == 'ms' else 1):g}{unit}"


def format_size(size: int) -> str:
    unit = next((unit for unit in "tgmk" if size >= _BYTES[unit]), "")
    return f"{round(size / _BYTES[unit], 1):g} {unit.upper() + 'i' if unit else ''}B"


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """`1 rule`, `2 rules`."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def percent(count: int, total: int) -> str:
    """Rounding never turns some into none, or most into all."""
    share = count / total if total else 0
    return f"{min(max(share, 0.01), 0.99) if 0 < share < 1 else share:.0%}"
