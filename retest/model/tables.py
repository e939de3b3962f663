"""Turning the tables that users write into typed values, with errors that say what to type."""

from collections.abc import Callable, Iterable
from datetime import date
from difflib import get_close_matches
from enum import Enum
from functools import cache
from types import NoneType, UnionType
from typing import Any, ClassVar, TypeVar, get_args, get_origin

import msgspec

from retest.model.errors import RetestError


class Table(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A value that users write as a TOML table."""

    unwritten: ClassVar[tuple[str, ...]] = ()  # fields that only retest itself fills in

    def __reduce__(self) -> tuple[Any, ...]:
        """msgspec knows a default by its identity, so a copy of one would change a fingerprint."""
        defaults = dict(
            zip(self.__struct_fields__[::-1], self.__struct_defaults__[::-1], strict=False)
        )
        values = msgspec.structs.asdict(self).items()
        given = {k: v for k, v in values if k not in defaults or v is not defaults[k]}
        return _unpickled, (type(self), given)


def _unpickled(kind: type[Table], given: dict[str, Any]) -> Table:
    return kind(**given)


T = TypeVar("T", bound=Table)
Keys = tuple[str, ...]


class Invalid(RetestError):
    """A bad value, found at the end of a path of keys."""

    def __init__(self, keys: Keys, cause: str, suggestion: str | None = None) -> None:
        super().__init__(f"{cause}; {suggestion}" if suggestion else cause)
        self.keys = keys
        self.cause = cause
        self.suggestion = suggestion


def read_table(kind: type[T], table: object, at: Keys) -> T:
    given = as_table(table, at)
    fields = _fields(kind)
    values = {}
    for key, value in given.items():
        if key not in fields:
            raise Invalid((*at, key), f"unknown key `{key}`", choose_from(key, fields))
        values[fields[key].name] = _read_value(fields[key].type, value, (*at, key))
    for key, field in fields.items():
        if field.required and key not in given:
            raise Invalid(at, f"`{key}` is missing", f"add `{key} = ...`")
    return kind(**values)


def as_table(value: object, at: Keys) -> dict[str, Any]:
    if not isinstance(value, dict):
        cause = f"`{at[-1]}` is {described(value)}"
        raise Invalid(at, cause, f"make it a table, such as [{'.'.join(at)}]")
    return {str(key): item for key, item in value.items()}


def ensure(parse: Callable[[str], object], text: str | None, at: Keys) -> None:
    """Report a parser's ValueError as a fault of this key."""
    try:
        if text is not None:
            parse(text)
    except ValueError as error:
        raise Invalid(at, f"bad `{at[-1]}`: {error}") from None


def ensure_filled(text: object, at: Keys) -> None:
    if isinstance(text, str) and not text.strip():
        raise Invalid(at, f"`{at[-1]}` is empty", "give it a value, or remove the key")
    if isinstance(text, str) and "\0" in text:
        raise Invalid(at, f"`{at[-1]}` holds a NUL character", "remove it")


def choose_from(given: str, known: Iterable[str]) -> str:
    names = list(known)
    if close := get_close_matches(given[:100].lower(), names, n=1):
        return f"did you mean `{close[0]}`?"
    return f"use one of {', '.join(names)}"


def described(value: object) -> str:
    match value:
        case bool():
            return str(value).lower()
        case str():
            return f'the string "{value[:40]}"'
        case int() | float():
            return f"the number {value}"
        case list():
            return "a list"
    return "a table" if isinstance(value, dict) else f"a {type(value).__name__}"


@cache
def _fields(kind: type[Table]) -> dict[str, msgspec.structs.FieldInfo]:
    fields = msgspec.structs.fields(kind)
    return {field.encode_name: field for field in fields if field.name not in kind.unwritten}


def _read_value(kind: Any, value: object, at: Keys) -> Any:
    if isinstance(value, str) and "\0" in value:
        raise Invalid(at, f"`{at[-1]}` holds a NUL character", "remove it")
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError:
        wanted = _wanted(kind)
        raise Invalid(at, f"`{at[-1]}` is {described(value)}", f"it must be {wanted}") from None


def _wanted(kind: Any) -> str:
    if isinstance(kind, UnionType):
        return " or ".join(_wanted(each) for each in get_args(kind) if each is not NoneType)
    if isinstance(kind, type) and issubclass(kind, Enum):
        return "one of " + ", ".join(f'"{member.value}"' for member in kind)
    return {
        str: "a string, in quotes",
        bool: "true or false",
        int: "a whole number",
        float: "a number",
        date: "a date, such as 2026-06-30",
        tuple: 'a list of strings, such as ["a", "b"]',
    }.get(get_origin(kind) or kind, "a table of strings")
