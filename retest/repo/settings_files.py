"""TOML, YAML and JSON settings files, read as data."""

import functools
import json
import posixpath
import re
import tomllib
from collections.abc import Callable, Iterator
from typing import Any

from retest.model.errors import CannotTell
from retest.repo.files import Tree

ABSENT: Any = object()
# The JSON5 parser reads about 50 kB a second.
LARGEST_JSON5 = 100_000

_STRING_OR_COMMENT = re.compile(r'("(?:[^"\\\n]|\\.)*+")|//[^\n]*+|/\*.*?(?:\*/|\Z)', re.DOTALL)
_STRING_OR_LAST_COMMA = re.compile(r'("(?:[^"\\\n]|\\.)*+")|,(?=\s*+[]}])')


def read_settings(tree: Tree, path: str) -> Any:
    """A file's data, not to be changed. Raises CannotTell if it is absent or can't be parsed."""
    text = tree.read(path)
    if text is None:
        raise CannotTell(f"there is no file {path}")
    return parse_settings(path, text)


def parse_settings(path: str, text: str) -> Any:
    suffix = posixpath.splitext(path)[1].lower()
    try:
        return _parsed(text, suffix)
    except ValueError as error:
        raise CannotTell(f"{path} {error}") from None


def setting(data: Any, key: str) -> Any:
    """The value at a dotted key, or ABSENT. A name may hold dots, and a number indexes a list."""
    if isinstance(data, list):
        data = dict(enumerate(data))
    if not isinstance(data, dict):
        return ABSENT
    for name, value in data.items():
        for spelling in (str(name), f'"{name}"', f"'{name}'"):
            if key == spelling:
                return value
            if key.startswith(f"{spelling}."):
                inner = setting(value, key[len(spelling) + 1 :])
                if inner is not ABSENT:
                    return inner
    return ABSENT


def table_at(data: Any, key: str = "") -> dict[str, Any]:
    """The table at a key; empty if there is none."""
    value = setting(data, key) if key else data
    return {str(name): each for name, each in value.items()} if isinstance(value, dict) else {}


def values_at(data: Any, *keys: str) -> Iterator[Any]:
    """In a dotted key, `*` stands for every entry of a table."""
    for key in keys:
        values = [data]
        for part in key.split("."):
            tables = [each for each in values if isinstance(each, dict)]
            values = [v for table in tables for k, v in table.items() if part in ("*", k)]
        yield from values


def strings_at(data: Any, *keys: str) -> list[str]:
    """Of settings that are each one string or a list of them."""
    lists = (each if isinstance(each, list) else [each] for each in values_at(data, *keys))
    return [each for listed in lists for each in listed if isinstance(each, str)]


def json_without_comments(text: str) -> str:
    """JSON with spaces for its comments, so that all else is where it was."""
    return _STRING_OR_COMMENT.sub(lambda found: found[1] or re.sub(".", " ", found[0]), text)


@functools.lru_cache(maxsize=256)
def _parsed(text: str, suffix: str) -> Any:
    if suffix in _FORMATS:
        name, parse = _FORMATS[suffix]
        try:
            return parse(text)
        except (ValueError, RecursionError) as error:
            raise ValueError(f"is not valid {name}: {' '.join(str(error).split())}") from None
    # Such as .prettierrc or Pipfile. YAML goes last, since it takes any text for a string.
    for parse in (_json, tomllib.loads, _yaml):
        try:
            if isinstance(data := parse(text), dict):
                return data
        except (ValueError, RecursionError):
            continue
    raise ValueError("is not TOML, YAML or JSON")


def _json(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        bare = json_without_comments(text)
        return json.loads(_STRING_OR_LAST_COMMA.sub(lambda found: found[1] or "", bare))


def _json5(text: str) -> Any:
    import json5

    return json5.loads(text) if len(text) <= LARGEST_JSON5 else _json(text)


def _yaml(text: str) -> Any:
    import yaml

    # The base loader builds only text, lists and tables, whatever tags the file uses.
    class Loader(yaml.BaseLoader):
        flatten_mapping: Any = yaml.SafeLoader.flatten_mapping

        def construct_scalar(self, node: Any) -> Any:
            return node.value if node.style else _yaml_scalar(node.value)

        def construct_mapping(self, node: Any, deep: bool = False) -> Any:
            self.flatten_mapping(node)
            return super().construct_mapping(node, deep)

    Loader.add_implicit_resolver("tag:yaml.org,2002:merge", re.compile("<<$"), ["<"])
    try:
        return next(iter(yaml.load_all(text, Loader)), None)
    except yaml.YAMLError as error:
        raise ValueError(str(error).replace('in "<unicode string>", ', "at ")) from None


def _yaml_scalar(text: str) -> object:
    """As in YAML 1.2, where `on` is a word. `3.10` stays text, since it is not 3.1."""
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    return int(text) if re.fullmatch(r"0|-?[1-9]\d{0,17}", text) else text


_FORMATS: dict[str, tuple[str, Callable[[str], Any]]] = {
    ".toml": ("TOML", tomllib.loads),
    ".yaml": ("YAML", _yaml),
    ".yml": ("YAML", _yaml),
    ".json": ("JSON", _json),
    ".jsonc": ("JSON", _json),
    ".json5": ("JSON5", _json5),
}
