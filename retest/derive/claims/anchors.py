"""The part of a link that names a heading: `guide.md#setup`."""

import html
import re
import unicodedata
from collections import Counter
from difflib import get_close_matches
from functools import lru_cache
from itertools import islice

from retest.instructions.markdown import parse_document
from retest.language.inline import readable
from retest.model.document import Shape
from retest.model.errors import CannotTell
from retest.model.evidence import Observation
from retest.probes import Probe, Reach, Shell
from retest.probes.base import observed
from retest.repo.view import Repo

MOST_COMPARED = 200  # headings, for a hint

_PAGE_ENDINGS = (".md", ".mdc", ".mdx", ".markdown")
# The top of a page, a line of it, a footnote, some of its words, or a route.
_NO_HEADING = re.compile(r"(?i:top|readme)|L\d.*|(?:user-content-)?fn.*\d|[:/!].*|\d+")
_EXPLICIT_ID = re.compile(r"""\b(?:id|name)\s*=\s*["']?([^\s"'>]+)|\{(?::|/\*)? ?#([^\s}]+)""")
_HTML_HEADING = re.compile(r"<h[1-6][^>]{0,200}>(.{1,500}?)</h[1-6]>", re.DOTALL)
_TAG = re.compile(r"</?[a-zA-Z][^<>]{0,500}>")
_EMOJI_CODE = re.compile(r":[a-z_]{2,40}:")
# A site's generator puts other text here, with headings of its own.
_INCLUSION = re.compile(r"^\s*(?:--8<--|::: \w|\{[%{]\s*#?include|<!--\s*@include)", re.MULTILINE)


class HasAnchor(Probe, frozen=True):
    """Only letters and digits are compared, since each forge and site has its own hyphens."""

    reach = Reach.REPOSITORY

    place: str
    anchor: str

    def observe(self, repo: Repo, shell: Shell) -> Observation:
        if (text := repo.tree.read(self.place)) is None:
            raise CannotTell(f"{self.place} can't be read")
        anchors = _anchors_in(text)
        if _letters(self.anchor.removeprefix("user-content-")) in anchors:
            return observed(True, f"found #{self.anchor} in {self.place}")
        if _INCLUSION.search(text):
            raise CannotTell(f"{self.place} takes in other files, which may have the heading")
        close = get_close_matches(self.anchor, islice(anchors.values(), MOST_COMPARED), n=1)
        hint = f"; the closest is #{close[0]}" if close else ""
        return observed(False, f"{self.place} has no heading for #{self.anchor}{hint}")


def names_a_heading(place: str, anchor: str) -> bool:
    is_page = place.endswith(_PAGE_ENDINGS)
    return is_page and bool(_letters(anchor)) and not _NO_HEADING.fullmatch(anchor)


@lru_cache(maxsize=32)
def _anchors_in(text: str) -> dict[str, str]:
    """Each one, by its letters."""
    blocks = parse_document("page.md", text).blocks
    titles = [block.text for block in blocks if block.shape is Shape.HEADING]
    anchors = [quoted or braced for quoted, braced in _EXPLICIT_ID.findall(text)]
    earlier: Counter[str] = Counter()
    for title in map(readable, (*titles, *_HTML_HEADING.findall(text))):
        # Angle brackets and colons may be markup or text, so both readings count.
        bare = _TAG.sub("", title)
        for slug in {*map(_slug, (title, bare, _EMOJI_CODE.sub("", bare)))}:
            anchors.append(f"{slug}-{earlier[slug]}" if earlier[slug] else slug)
            earlier[slug] += 1
    return {_letters(anchor): anchor for anchor in sorted(anchors)}


def _slug(title: str) -> str:
    """As GitHub makes it."""
    return re.sub(r"[^\w -]", "", html.unescape(title).strip().lower()).replace(" ", "-")


def _letters(anchor: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", anchor).casefold()))
