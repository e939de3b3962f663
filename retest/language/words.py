"""The lists of English words in words.toml."""

import tomllib
from functools import cache
from pathlib import Path


@cache
def words_in(*lists: str) -> frozenset[str]:
    return frozenset(word for name in lists for word in _lists()[name].split())


@cache
def _lists() -> dict[str, str]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
