"""The little that is needed of inline Markdown. Every pattern here is bounded, to stay linear."""

import re
import unicodedata
from itertools import pairwise

CODE = "`"  # what stands for a whole code span in a skeleton
BLOT = "·"  # what stands for each character of one, where offsets must be kept

CODE_SPAN = re.compile(r"(?<!`)(`{1,3})(?!`)(.{1,400}?)(?<!`)\1(?!`)", re.DOTALL)
_LINK = re.compile(r"!?\[([^\[\]]{0,300})\]\([^()]{0,500}\)")
_DECORATION = re.compile(
    r"\*{2,3}|~~|<!--[^<>]{0,500}-->|</?(?:b|i|em|strong|br|p|li|summary|details|kbd) ?/?>"
    r"|(?<![\w*/.])[*_](?=[^\W_])|(?<=[\w.!?:])\*(?![\w*./])|(?<=[^\W_])_(?![\w.*])"
)
_INVISIBLE = re.compile(r"\x1b\[[\d;]{0,30}m|[\x00-\x08\x0e-\x1b\x7f\u200b\ufeff]")
_TICK_BOX = re.compile(r"^\[(?:[ xX]|![A-Z]+)\] ?")
_ADDRESS = re.compile(r"(?<=\]\()[^()<\s]{1,600}|\b[a-z]{2,10}://[^\s)>]*[^\s)>.,;]")
_SENTENCE_END = re.compile(r"(?<!e\.g)(?<!i\.e)(?<!etc)(?<!vs)[.!?][*_]*\s+|\u3002|\n\n")
_TYPOGRAPHY = str.maketrans("\u2018\u2019\u201c\u201d\u2013\uff1a", "''\"\"\u2014:")


def without_code(text: str) -> str:
    return CODE_SPAN.sub(" ", text)


def readable(text: str) -> str:
    """One line, with its code spans but no emphasis, link targets or comments."""
    line = " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split())
    parts = CODE_SPAN.split(_LINK.sub(_link_text, line))
    words = [_DECORATION.sub("", parts[0])]
    for ticks, code, after in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        words += ticks, code, ticks, _DECORATION.sub("", after)
    return _TICK_BOX.sub("", " ".join("".join(words).split()))


def _link_text(link: re.Match[str]) -> str:
    """`handlers[name](event)` is a call, not a link."""
    before = link.string[link.start() - 1 : link.start()]
    return link[0] if before.isascii() and before.isalnum() else link[1]


def folded(text: str) -> str:
    """In lower case, with plain quotes and one kind of dash."""
    return with_plain_marks(text.lower())


def with_plain_marks(text: str) -> str:
    """With plain quotes and one kind of dash, and with every offset as it was."""
    return text.translate(_TYPOGRAPHY)


def skeleton(text: str) -> str:
    """Folded, with each code span reduced to CODE, so that only the author's prose is left."""
    return folded(CODE_SPAN.sub(CODE, text))


def blotted(text: str) -> str:
    """Without the content of code spans or addresses, and with every offset as it was."""
    return _ADDRESS.sub(lambda address: BLOT * len(address[0]), _blotted_code(text))


def sentence_ends(text: str) -> list[int]:
    """The offset after each sentence. None ends inside a code span."""
    ends = (found.end() for found in _SENTENCE_END.finditer(_blotted_code(text)))
    return [*(end for end in ends if end < len(text)), len(text)]


def sentences(text: str) -> list[str]:
    pieces = (text[start:end].strip() for start, end in pairwise([0, *sentence_ends(text)]))
    return [piece for piece in pieces if piece]


def _blotted_code(text: str) -> str:
    return CODE_SPAN.sub(lambda span: span[1] + BLOT * len(span[2]) + span[1], text)
