"""Taking lines out of a file's bytes and putting them back. Every other byte stays as it is."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import cast

from msgspec.structs import replace

from retest.instructions.placement import nearby, place, surroundings
from retest.model.decision import Cut, Encoding, Swap
from retest.model.directive import Span
from retest.model.errors import RetestError
from retest.system.text import encoding_of

# Not str.splitlines, which also breaks at form feeds and others that Markdown does not count.
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_END = re.compile(r"\r\n?|\n")
_NARROW = ("utf-8", "cp1252")


def cut_lines(data: bytes, span: Span, earlier: Sequence[Cut] = ()) -> tuple[bytes, Cut]:
    """The file without these lines, and a cut that has been seen to bring the file back.

    `earlier` are the cuts still out of this file. Counting them among the neighbours lets rules
    come back in their old order, whichever is reinstated first.
    """
    encoding = cast(Encoding, encoding_of(data))
    if encoding == "utf-8" and data.isascii() and any(c.encoding == "cp1252" for c in earlier):
        encoding = "cp1252"  # all of its accents are out
    with suppress(UnicodeError):
        mark, lines = _lines_of(data, encoding)
        start, end = span.line - 1, span.end_line
        rest = lines[:start] + lines[end:]
        left = _encoded(mark + "".join(rest), encoding)
        taken = _encoded("".join(lines[start:end]), encoding)
        for others in (nearby(earlier, lines, start, end), ()):
            whole, at = _with_cuts(lines, start, others)
            above, below = surroundings(whole[:at], whole[at + end - start :])
            cut = Cut(
                path=span.path,
                line=span.line,
                text=taken.decode(encoding, errors="replace"),
                above=above,
                below=below,
                copies=_copies(rest, lines[start:end]),
                encoding=encoding,
                mixed_ends=len(_ends_in(whole)) > 1,
            )
            for candidate in (cut, replace(cut, raw=taken)):
                with suppress(RetestError):
                    if restore(left, candidate) == data:
                        return left, candidate
    cause = f"it is not sound {encoding}, so the same bytes could not be put back"
    raise RetestError(f"{span.path} was left as it is: {cause}")


def cut_file(data: bytes, path: str, mode: int) -> Cut:
    encoding = cast(Encoding, encoding_of(data))
    text = data.decode(encoding, errors="replace")
    raw = None if text.encode(encoding, errors="replace") == data else data
    return Cut(path=path, line=1, text=text, encoding=encoding, raw=raw, mode=mode)


def restore(data: bytes, cut: Cut) -> bytes:
    """The file with the cut in its place; as it is, if someone has already put it back."""
    encoding = _encoding_now(data, cut)
    try:
        mark, lines = _lines_of(data, encoding)
        text = cut.text if cut.raw is None else _decoded(cut.raw, cut.encoding)
        if cut.mode is not None and not lines:
            return _encoded(text, cut.encoding)
        taken = _LINE.findall(text.removeprefix("\ufeff") if cut.mode is not None else text)
        if not taken or _copies(lines, taken) > cut.copies:
            return data
        if cut.mode is not None:
            raise RetestError(f"{cut.path} holds other text now; move that file away first")
        return _encoded(mark + _spliced(lines, taken, cut), encoding)
    except UnicodeError:
        cause = f"the text can't be saved in its encoding, {encoding}"
        raise RetestError(f"{cut.path} was left as it is: {cause}; save it as UTF-8") from None


def swap_lines(data: bytes, span: Span, new: Sequence[str]) -> tuple[bytes, Swap]:
    """The file with new lines for these, and a swap that has been seen to bring the file back."""
    encoding = cast(Encoding, encoding_of(data))
    try:
        mark, lines = _lines_of(data, encoding)
        above, old, below = (
            lines[: span.line - 1],
            lines[span.line - 1 : span.end_line],
            lines[span.end_line :],
        )
        put = _ended_like(new, old, lines)
        "".join((*old, put)).encode(encoding)  # a stray byte could not be recorded
        after = _encoded(mark + "".join((*above, put, *below)), encoding)
    except UnicodeError:
        cause = f"the line or the new text can't be saved in its encoding, {encoding}"
        raise RetestError(f"{span.path} was left as it is: {cause}; save it as UTF-8") from None
    marks = surroundings(above, below)
    cut = Cut(
        path=span.path,
        line=span.line,
        text="".join(old),
        above=marks[0],
        below=marks[1],
        encoding=encoding,
    )
    if swapped(after, cut, put, cut.text) != data:
        cause = f"it is not sound {encoding}, so the same bytes could not be put back"
        raise RetestError(f"{span.path} was left as it is: {cause}")
    return after, Swap(cut, put)


def swapped(data: bytes, at: Cut, out: str, put: str) -> bytes | None:
    """The file with the lines `put` for the lines `out`; None if those are not in it."""
    encoding = _encoding_now(data, at)
    with suppress(UnicodeError):
        mark, lines = _lines_of(data, encoding)
        bare, wanted = _bare(lines), _bare(_LINE.findall(out))
        starts = [n for n in range(len(lines) + 1) if bare[n : n + len(wanted)] == wanted]
        if at.line - 1 in starts or len(starts) == 1:
            start = min(starts, key=lambda n: abs(n + 1 - at.line))
            there = lines[start : start + len(wanted)]
            if "".join(there) != out:  # git may check a file out with other line ends
                put = _ended_like(_bare(_LINE.findall(put)), there, lines)
            text = "".join((*lines[:start], put, *lines[start + len(wanted) :]))
            return _encoded(mark + text, encoding)
    return None


def _bare(lines: Sequence[str]) -> list[str]:
    return [line.rstrip("\r\n") for line in lines]


def _ended_like(new: Sequence[str], old: Sequence[str], lines: Sequence[str]) -> str:
    last = "".join(_END.findall(old[-1])) if old else ""
    return max(_ends_in(old) or _ends_in(lines) or {"\n"}).join(new) + last


def _spliced(lines: list[str], taken: list[str], cut: Cut) -> str:
    at = place(lines, cut)
    above, text, below = "".join(lines[:at]), "".join(taken), "".join(lines[at:])
    ends = _ends_in(lines)
    end = max(ends or _ends_in(taken) or {"\n"})
    if len(ends) == 1 and not cut.mixed_ends:  # git may check a file out with other line ends
        text = _END.sub(end, text)
    if above and not above.endswith(("\n", "\r")):
        above += end
    if below and not text.endswith(("\n", "\r")):
        text += end
    return above + text + below


def _encoding_now(data: bytes, cut: Cut) -> str:
    """The cut's own, unless the file has plainly been saved in another since."""
    found = encoding_of(data)
    if not data:
        return cut.encoding
    if found in _NARROW and cut.encoding in _NARROW:
        # These two are told apart by their accents, and the cut may have taken the telling ones.
        is_utf8 = not data.isascii() and data.decode(errors="ignore").encode() == data
        return "utf-8" if is_utf8 and cut.raw is None else cut.encoding
    return found


def _with_cuts(lines: list[str], at: int, cuts: Sequence[Cut]) -> tuple[list[str], int]:
    """The lines with these cuts back among them, and the new index of the line that was `at`."""
    lines = list(lines)
    for cut in reversed(cuts):
        taken = _LINE.findall(cut.text)
        if cut.mode is None and taken and _copies(lines, taken) <= cut.copies:
            position = place(lines, cut)
            lines[position:position] = taken
            at += len(taken) if position <= at else 0
    return lines, at


def _copies(lines: Sequence[str], taken: Sequence[str]) -> int:
    bare, wanted = [line.rstrip() for line in lines], [line.rstrip() for line in taken]
    starts = (n for n, line in enumerate(bare) if line == wanted[0])
    return sum(bare[n : n + len(wanted)] == wanted for n in starts)


def _ends_in(lines: Sequence[str]) -> set[str]:
    return set(_END.findall("".join(lines)))


def _lines_of(data: bytes, encoding: str) -> tuple[str, list[str]]:
    """The byte-order mark, which belongs to no line, and the lines with their ends."""
    text = _decoded(data, encoding)
    body = text.removeprefix("\ufeff")
    return text[: len(text) - len(body)], _LINE.findall(body)


def _decoded(data: bytes, encoding: str) -> str:
    return data.decode(encoding, _lossless(encoding))


def _encoded(text: str, encoding: str) -> bytes:
    return text.encode(encoding, _lossless(encoding))


def _lossless(encoding: str) -> str:
    return "surrogateescape" if encoding in _NARROW else "surrogatepass"
