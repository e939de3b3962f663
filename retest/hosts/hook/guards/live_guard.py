"""A guard as the hook keeps it, with all that is needed to refuse without reading the project."""

import msgspec

from retest.model.guard import Guard


class LiveGuard(msgspec.Struct, frozen=True, kw_only=True):
    guard: Guard
    id: str  # of its rule
    quote: str  # the rule, its place and its reason, on one line
    declared_in: str


def packed(guards: dict[str, LiveGuard]) -> str:
    return msgspec.json.encode(guards).decode()


def unpacked(text: str) -> dict[str, LiveGuard]:
    return msgspec.json.decode(text, type=dict[str, LiveGuard])
