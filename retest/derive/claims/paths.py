"""Paths that the text names, and whether they are there."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from retest.derive.claims import path_names, wording
from retest.derive.claims.layout import Layout, is_outside, joined
from retest.derive.claims.missing import Missing
from retest.derive.claims.passages import Mention, Passage, Verdict
from retest.derive.claims.wording import Doubt
from retest.model.finding import Finding, Result

_PROSE_WORD = re.compile(
    r"(?<![^\s(*|\"])(?<!\\ )"
    r"[\w.~/][^\s`·|()<>\[\]*\"\u3000-\u303f\uff00-\uffef]*+(?![·(<>\[\]]|\*[./])"
)
_IN_A_COMMENT = re.compile(r"(?:#|//|/\*|<!--) ++(?:\w++:? ){0,4}?(\.?\w[\w.-]*+(?:/[\w.-]++)++)")
_PRODUCT = re.compile(r"(?:.*/)?[A-Z]\w*\.js")
_IN_A_SERIES = re.compile(r"`,? (?:and )?`")
_WORST_FIRST = (Result.FALSE, Result.UNKNOWN, Result.TRUE)


def path_claims(passage: Passage, layout: Layout) -> Iterator[Finding]:
    """Paths that stand alone: in a code span, in prose or in a comment on sample code."""
    for series in _series(passage):
        # Among real files, the odd one out is no mere example.
        lacking = (not layout.ending_in(span.text.strip("/")) for span in series)
        vouched = len(series) > 2 and sum(lacking) == 1
        for span in series:
            yield from check_path(span, layout, meant=vouched and path_names.is_ours(span.text))
    for word, _ in passage.find(_PROSE_WORD):
        if "." in word.text[:-1] or "/" in word.text:
            name = path_names.trimmed(word).text
            is_file = path_names.is_file_name(name) and not _PRODUCT.fullmatch(name)
            is_folder = name.endswith("/") or _was_a_folder(name, layout)
            if is_file or is_folder or path_names.on_one_machine(name):
                yield from check_path(word, layout)
    for found in _IN_A_COMMENT.finditer(passage.block.text) if passage.is_code else ():
        if path_names.is_file_name(found[1]):
            findings = check_path(passage.at(*found.span(1)), layout, doubt=Doubt.EXAMPLE)
            yield from (finding for finding in findings if finding.result is not Result.UNKNOWN)


def check_path(
    word: Mention,
    layout: Layout,
    *,
    start: Sequence[str] = (),
    doubt: Doubt | None = None,
    meant: bool = False,
) -> Iterator[Finding]:
    """A finding, unless the word claims nothing of a path. `start`: folders to try first."""
    mention = path_names.trimmed(word)
    if not path_names.could_be_path(mention.text):
        return
    if path_names.on_one_machine(mention.text):
        yield mention.finding("path", Result.UNKNOWN, "it is a path on one machine")
        return
    folders = tuple(dict.fromkeys((*start, *mention.passage.folders)))
    meant = meant or (mention.heads_inventory_item and path_names.is_ours(mention.text))
    verdicts = [
        verdict
        for written in path_names.alternatives(mention.text.replace("\\", "/"))
        if (verdict := _judge(written, mention, folders, layout, doubt, meant))
    ]
    if verdicts:
        result, detail = min(verdicts, key=lambda verdict: _WORST_FIRST.index(verdict[0]))
        if result is Result.TRUE or not wording.said_absent(mention):
            yield mention.finding("path", result, detail)


def _was_a_folder(words: str, layout: Layout) -> bool:
    """Tells a bare packages/types from and/or."""
    top, slash, _ = words.partition("/")
    return bool(slash and layout.is_folder(top) and layout.history.last_seen(words))


def _series(passage: Passage) -> Iterator[list[Mention]]:
    """The code spans of one word, grouped where only a comma or "and" parts them."""
    series: list[Mention] = []
    for span in passage.code_spans:
        is_link_text = passage.block.text.startswith("`](", span.end)
        if is_link_text or len(span.text.split()) != 1:
            continue
        if series and not _IN_A_SERIES.fullmatch(passage.block.text, series[-1].end, span.start):
            yield series
            series = []
        series.append(span)
    yield series


def _judge(
    written: str,
    mention: Mention,
    folders: Sequence[str],
    layout: Layout,
    doubt: Doubt | None,
    meant: bool,
) -> Verdict | None:
    whole = posixpath.normpath(written.lstrip("/"))
    found = layout.first_match(whole) if "*" in whole else _found(whole, folders, layout)
    # Of `app/locales/<code>/`, only `app/locales` can be checked.
    path = whole if found is not None else path_names.fixed_part(whole)
    if not path.strip("./"):
        return None
    if found := found or _found(path, folders, layout):
        return Result.TRUE, f"found {found}"
    places = [place for folder in folders if not is_outside(place := joined(folder, path))]
    if is_outside(joined(folders[0], path)):
        return Result.UNKNOWN, "it is outside this repository"
    shaped = path_names.is_file_name(path) or written.endswith("/")
    if written.startswith("/") and not shaped:
        return None  # a route or a slash command

    worded = wording.doubt(mention)
    doubt = (None if meant and worded is Doubt.EXAMPLE else worded) or doubt
    missing = Missing(path, places, mention, layout, doubt, meant)
    if verdict := missing.as_remembered() or missing.as_shortened():
        return verdict
    if path != whole:
        missing.doubt = doubt or Doubt.PATTERN
    elif written.startswith("/") and not missing.is_anchored:
        missing.doubt = doubt or Doubt.ADDRESS
    return missing.as_never_seen() if shaped or missing.is_anchored else None


def _found(path: str, folders: Sequence[str], layout: Layout) -> str | None:
    if not path_names.could_be_path(f"{path}/"):
        return None
    for folder in folders:
        place = joined(folder, path)
        if layout.has(place):
            return place
        # An import leaves out the extension, and Go names a symbol as `folder/package.Name`.
        if "/" in path and not path_names.is_file_name(path) and (files := layout.with_stem(place)):
            return files[0]
    return None
