"""What the model may ask. The SDK passes on whatever it sent, unchecked."""

import msgspec

from retest.instructions.note_files import why_no_note_at
from retest.model.errors import RetestError

TOP = "/memories"
_LONGEST_ECHO = 200  # characters


class _Command(msgspec.Struct, frozen=True, tag_field="command"):
    pass


class View(_Command, frozen=True, tag="view"):
    path: str
    view_range: list[int] | None = None


class Create(_Command, frozen=True, tag="create"):
    path: str
    file_text: str


class Replace(_Command, frozen=True, tag="str_replace"):
    path: str
    old_str: str
    new_str: str | None = None


class Insert(_Command, frozen=True, tag="insert"):
    path: str
    insert_line: int
    insert_text: str


class Delete(_Command, frozen=True, tag="delete"):
    path: str


class Rename(_Command, frozen=True, tag="rename"):
    old_path: str
    new_path: str


Request = View | Create | Replace | Insert | Delete | Rename


def read_request(sent: object) -> Request:
    try:
        request: Request = msgspec.convert(sent, Request)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise RetestError(f"Invalid memory command: {echo(str(error))}") from None
    return request


def inner_path(path: str) -> str:
    """`a/b.md` for `/memories/a/b.md`, and nothing for the top."""
    if path != TOP and not path.startswith(f"{TOP}/"):
        raise RetestError(f"Path must start with {TOP}/, got: {echo(path)}")
    inner = "/".join(name for name in path.removeprefix(TOP).split("/") if name not in ("", "."))
    if inner and (why := why_no_note_at(inner)):
        raise RetestError(f"The path {echo(path)} is not allowed: {why}.")
    return inner


def echo(text: str) -> str:
    return text if len(text) <= _LONGEST_ECHO else f"{text[:_LONGEST_ECHO]}…"
