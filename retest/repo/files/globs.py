"""The text of a glob, such as `src/*.{js,ts}`."""

import posixpath
import re

from retest.model.errors import CannotTell

MOST_ALTERNATIVES = 256
MOST_BRACES = 32  # the parser recurses on each, and takes time that doubles with some
LONGEST_GLOB = 4096


def alternatives(pattern: str) -> list[str]:
    """Raises CannotTell, at once, for a glob that is past a limit."""
    if len(pattern) > LONGEST_GLOB:
        raise CannotTell(f"the glob {pattern[:40]}… is over {LONGEST_GLOB:,} characters long")
    if pattern.count("{") > MOST_BRACES:
        raise CannotTell(f"the glob {pattern[:40]}… has more than {MOST_BRACES} braces")
    if "{" not in pattern and "\\" not in pattern:
        return [pattern]
    import bracex

    try:
        return bracex.expand(pattern, limit=MOST_ALTERNATIVES)
    except (bracex.ExpansionLimitException, ValueError):
        raise CannotTell(f"{pattern} has more than {MOST_ALTERNATIVES} alternatives") from None


def fixed_start(pattern: str) -> str:
    """The folders before the first wildcard; the whole path if it has none."""
    wildcard = re.search(r"[*?\[{]", pattern)
    return posixpath.dirname(pattern[: wildcard.start()]) if wildcard else pattern
