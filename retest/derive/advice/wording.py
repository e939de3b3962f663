"""Text in a form in which two wordings of one thing come out alike."""

import posixpath
import re
from functools import lru_cache

from retest.derive.advice.audiences import MAIN_FORMS
from retest.instructions.forms import form_of, is_on_demand
from retest.language.cues import cue
from retest.language.inline import folded
from retest.model.document import Block, Document

Words = tuple[str, ...]

BAN = "not"
_WORD = re.compile(r"[<>=!]{1,2}(?= ?\d)|\d++(?:\.\d+)*(?!\w)|(?<!\w)-{1,2}\w[\w-]*|\w+(?:-\w+)*")


def telling_words(text: str) -> Words:
    """In the singular, and with BAN for each way to say "never"."""
    text = cue("rewordings.ban").sub(f" {BAN} ", folded(text))
    text = cue("rewordings.line_length").sub(" line_length ", text)
    return tuple(filter(None, map(_telling, _WORD.findall(text))))


def topic_of(block: Block, document: Document) -> frozenset[str]:
    """The words above it that may narrow what it says, such as "python" or "frontend"."""
    is_led = block.depth > 1 or cue("rewordings.narrowing_lead").search(folded(block.lead))
    titles = [*block.headings, block.lead if is_led else ""]
    if not (form_of(document.path) in MAIN_FORMS or is_on_demand(document.path)):
        titles.append(posixpath.basename(document.path).replace("-", " "))
    elif block.headings and _is_the_title(block.headings[0], document):
        del titles[0]
    words = telling_words(" ".join(titles))
    return frozenset(word for word in words if not cue("rewordings.plain_title").fullmatch(word))


def _is_the_title(heading: str, document: Document) -> bool:
    """It names the project or the file, and stands over all of it."""
    return document.blocks[-1].headings[:1] == (heading,) == (document.blocks[0].text,)


@lru_cache(maxsize=2**14)
def _telling(word: str) -> str:
    if cue("rewordings.wordy").fullmatch(word):
        return ""
    return "indent" if word.startswith("indent") else re.sub(r"(?<=\w\w[^s])s$", "", word)
