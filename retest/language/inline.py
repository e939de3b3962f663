"""The little that is needed of inline Markdown. Every pattern here is bounded, to stay linear."""

import re
import unicodedata

CODE = "`"  # what stands for a whole code span in a skeleton

_CODE_SPAN = re.compile(r"(?<!`)(`{1,3})(?!`)(.{1,400}?)(?<!`)\1(?!`)", re.DOTALL)
_LINK = re.compile(r"!?\[([^\[\]]{0,300})\]\([^()]{0,500}\)")
_DECORATION = re.compile(
    r"\*{2,3}|~~|<!--[^<>]{0,500}-->|</?(?:b|i|em|strong|br|p|li|summary|details|kbd) ?/?>"
    r"|(?<![\w*/.])[*_](?=[^\W_])|(?<=[\w.!?:])\*(?![\w*./])|(?<=[^\W_])_(?![\w.*])"
)
_INVISIBLE = re.compile(r"\x1b\[[\d;]{0,30}m|[\x00-\x08\x0e-\x1b\x7f\u200b\ufeff]")
_TICK_BOX = re.compile(r"^\[(?:[ xX]|![A-Z]+)\] ?")
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!etc\.)(?<!vs\.) |(?<=\u3002)")
_TYPOGRAPHY = str.maketrans("\u2018\u2019\u201c\u201d\u2013\uff1a", "''\"\"\u2014:")


def without_code(text: str) -> str:
    return _CODE_SPAN.sub(" ", text)


def readable(text: str) -> str:
    """One line, with its code spans but no emphasis, link targets or comments."""
    line = " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split())
    parts = _CODE_SPAN.split(_LINK.sub(_link_text, line))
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
    return text.lower().translate(_TYPOGRAPHY)


def skeleton(text: str) -> str:
    """Folded, with each code span reduced to CODE, so that only the author's prose is left."""
    return folded(_CODE_SPAN.sub(CODE, text))


def sentences(text: str) -> list[str]:
    """Splits readable text, never inside a code span."""
    masked = _CODE_SPAN.sub(lambda span: CODE * len(span[0]), text)
    ends = [found.end() for found in _SENTENCE_END.finditer(masked)]
    pieces = (text[a:b].strip() for a, b in zip([0, *ends], [*ends, len(text)], strict=True))
    return [piece for piece in pieces if piece]
