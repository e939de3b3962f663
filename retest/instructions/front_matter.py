"""The header of an instruction file, which often only looks like YAML."""

import re
from typing import Any

LONGEST_YAML = 20_000  # characters; PyYAML is slow, and a longer header is read line by line

_HEADER = re.compile(r"\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_CHECK_KEY = re.compile(r"^[ \t]*retest:", re.MULTILINE)
_PAIR = re.compile(r"([\w-]+)[ \t]?:(.*)")


def split_front_matter(path: str, text: str) -> tuple[dict[str, Any], str]:
    """The header's keys, and the text with the header blanked so that lines keep their numbers."""
    found = _HEADER.match(text)
    if not found or not _is_header(found[1]):
        return {}, text
    may_be_yaml = not path.endswith(".mdc")
    keys = _as_yaml(found[1]) if may_be_yaml or "retest" in found[1] else None
    return keys or _line_by_line(found[1]), "\n" * found[0].count("\n") + text[found.end() :]


def nested_value(header: dict[str, Any], key: str) -> Any:
    """A key's value at any depth, since a host may move it under `metadata:`."""
    tables = [header]
    for table in tables:
        if key in table:
            return table[key]
        tables += [value for value in table.values() if isinstance(value, dict)]
    return None


def line_of_lost_check(text: str, header: dict[str, Any]) -> int | None:
    """Where a header has a `retest:` key that could not be read."""
    found = header and nested_value(header, "retest") is None and _HEADER.match(text)
    key = found and _CHECK_KEY.search(text, 0, found.end())
    return text.count("\n", 0, key.start()) + 1 if key else None


def _is_header(text: str) -> bool:
    """Tells a header from prose between two thematic breaks."""
    lines = (line for line in text.split("\n") if line.strip() and not line.startswith("#"))
    return bool(_PAIR.match(next(lines, "")))


def _as_yaml(header: str) -> dict[str, Any] | None:
    import yaml

    if len(header) > LONGEST_YAML:
        return None
    try:
        # An alias can make a few lines into a vast or endless value.
        if "*" in header and any(isinstance(t, yaml.AliasToken) for t in yaml.scan(header)):
            return None
        keys = yaml.safe_load(header)
    except (yaml.YAMLError, ValueError, RecursionError):
        return None
    return {str(key): value for key, value in keys.items()} if isinstance(keys, dict) else None


def _line_by_line(header: str) -> dict[str, Any]:
    """Each key is read alone, so that `globs: *.ts` does not spoil its neighbours."""
    keys: dict[str, Any] = {}
    for entry in re.split(r"\n(?=[\w-]+[ \t]?:)", header[:LONGEST_YAML]):
        if pair := _PAIR.match(entry):
            nested = entry[pair.end() :].strip() or pair[2].lstrip().startswith(("[", "{"))
            keys |= (nested and _as_yaml(entry)) or {pair[1]: _scalar(pair[2].strip())}
    return keys


def _scalar(value: str) -> str | bool | None:
    if len(value) > 1 and value[0] == value[-1] and value[0] in "\"'":
        return value[1:-1]
    return {"true": True, "false": False, "": None}.get(value.lower(), value)
