"""An issue or a pull request on a forge, and what its forge says of it."""

import re
from enum import StrEnum
from typing import Self

from msgspec import Struct


class Forge(StrEnum):
    GITHUB = "GitHub"
    GITLAB = "GitLab"


# No part can be `..`, or hold anything that would mean more than a name in an API's address.
_PART = r"(?!\.+/)[\w.-]{1,255}"
_START = r"(?P<scheme>https?)://(?:www\.(?=git(?:hub|lab)\.com/))?(?P<host>[a-z\d.-]{1,253}(?::\d{1,5})?)"
_END = r"/(?P<number>[1-9]\d{0,11})(?:/[a-z]*)?(?:[?#]\S*)?"
_GITLAB_KIND = "(?P<kind>issues|work_items|merge_requests)"
_SHAPES = (
    (Forge.GITLAB, rf"{_START}/(?P<project>{_PART}(?:/{_PART}){{1,20}}?)/-/{_GITLAB_KIND}{_END}"),
    (
        Forge.GITLAB,  # its older addresses have no `/-/`
        rf"(?=\w+://(?:www\.)?gitlab\.){_START}/(?P<project>{_PART}(?:/{_PART}){{1,20}})"
        rf"/{_GITLAB_KIND}{_END}",
    ),
    (Forge.GITHUB, rf"{_START}/(?P<project>{_PART}/{_PART})/(?P<kind>issues|pull){_END}"),
)


class Address(Struct, frozen=True):
    forge: Forge
    scheme: str
    host: str  # with any port
    project: str
    number: int
    is_request: bool  # a pull or merge request

    @classmethod
    def of(cls, url: str) -> Self | None:
        for forge, shape in _SHAPES:
            if found := re.fullmatch(shape, url, re.ASCII | re.IGNORECASE):
                scheme, host = found["scheme"].lower(), found["host"].lower()
                is_request = found["kind"].lower() in ("pull", "merge_requests")
                return cls(forge, scheme, host, found["project"], int(found["number"]), is_request)
        return None

    @property
    def url(self) -> str:
        kinds = (
            ("issues", "pull") if self.forge is Forge.GITHUB else ("-/issues", "-/merge_requests")
        )
        return f"{self.scheme}://{self.host}/{self.project}/{kinds[self.is_request]}/{self.number}"

    def __str__(self) -> str:
        sign = "!" if self.is_request and self.forge is Forge.GITLAB else "#"
        return f"{self.project}{sign}{self.number}"


class Answer(Struct, frozen=True):
    is_fixed: bool
    words: str  # such as "was merged on 2026-03-01"; never the forge's own, which anyone can write
