"""Paths that the text names, and whether they are there."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from retest.derive.claims import doubts, path_names
from retest.derive.claims.claim import Claim
from retest.derive.claims.doubts import Doubt
from retest.derive.claims.lost_paths import LostPath
from retest.derive.claims.scope import Scope
from retest.language.prose import Mention, Passage
from retest.language.stance import Stance
from retest.model.finding import Result
from retest.probes import InProject
from retest.repo.paths import Paths, is_outside, joined
from retest.repo.view import Repo

_PROSE_WORD = re.compile(
    r"(?<![^\s(*|\"])(?<!\\ )"
    r"[\w.~/][^\s`·|()<>\[\]*\"\u3000-\u303f\uff00-\uffef]*+(?![·(<>\[\]]|\*[./])"
)
_IN_A_COMMENT = re.compile(r"(?:#|//|/\*|<!--) ++(?:\w++:? ){0,4}?(\.?\w[\w.-]*+(?:/[\w.-]++)++)")
_PRODUCT = re.compile(r"(?:.*/)?[A-Z]\w*\.js")
_IN_A_SERIES = re.compile(r"`,? (?:and )?`")
_WORST_FIRST = (Result.FALSE, Result.UNKNOWN, Result.TRUE)


def path_claims(scope: Scope) -> Iterator[Claim]:
    """Paths that stand alone: in a code span, in prose or in a comment on sample code."""
    passage, paths = scope.passage, scope.paths
    for series in _series(passage):
        # Among real files, the odd one out is no mere example.
        lacking = (not paths.ending_in(span.text.strip("/")) for span in series)
        vouched = len(series) > 2 and sum(lacking) == 1
        for span in series:
            yield from claims_of_path(span, scope, meant=vouched and path_names.is_ours(span.text))
    for word, _ in passage.find(_PROSE_WORD):
        if "." in word.text[:-1] or "/" in word.text:
            name = path_names.trimmed(word).text
            is_file = path_names.is_file_name(name) and not _PRODUCT.fullmatch(name)
            is_folder = name.endswith("/") or _was_a_folder(name, scope.repo)
            if is_file or is_folder or path_names.on_one_machine(name):
                yield from claims_of_path(word, scope)
    for found in _IN_A_COMMENT.finditer(passage.text) if passage.is_code else ():
        if path_names.is_file_name(found[1]):
            claims = claims_of_path(passage.at(*found.span(1)), scope, doubt=Doubt.EXAMPLE)
            yield from (c for c in claims if c.judged(scope.repo).result is not Result.UNKNOWN)


def claims_of_path(
    word: Mention,
    scope: Scope,
    *,
    start: Sequence[str] = (),
    doubt: Doubt | None = None,
    meant: bool = False,
) -> Iterator[Claim]:
    """A claim, unless the word claims nothing of a path. `start`: folders to try first."""
    mention = path_names.trimmed(word)
    if not path_names.could_be_path(mention.text):
        return
    if path_names.on_one_machine(mention.text):
        yield Claim(mention, "path", doubt="it is a path on one machine")
        return
    folders = tuple(dict.fromkeys((*start, *scope.folders)))
    meant = meant or (scope.heads_inventory_item(mention) and path_names.is_ours(mention.text))
    names = path_names.alternatives(mention.text.replace("\\", "/"))
    claims = filter(None, (_claim(name, mention, folders, scope, doubt, meant) for name in names))
    by_result = {claim.judged(scope.repo).result: claim for claim in reversed([*claims])}
    worst = next((result for result in _WORST_FIRST if result in by_result), None)
    if worst is Result.TRUE or (worst and not Stance(mention).is_absent):
        yield by_result[worst]


def _was_a_folder(words: str, repo: Repo) -> bool:
    """Tells a bare packages/types from and/or."""
    top, slash, _ = words.partition("/")
    return bool(slash and repo.paths.is_folder(top) and repo.history.last_seen(words))


def _series(passage: Passage) -> Iterator[list[Mention]]:
    """The code spans of one word, grouped where only a comma or "and" parts them."""
    series: list[Mention] = []
    for span in passage.code_spans:
        is_link_text = passage.text.startswith("`](", span.end)
        if is_link_text or len(span.text.split()) != 1:
            continue
        if series and not _IN_A_SERIES.fullmatch(passage.text, series[-1].end, span.start):
            yield series
            series = []
        series.append(span)
    yield series


def _claim(
    written: str,
    mention: Mention,
    folders: Sequence[str],
    scope: Scope,
    doubt: Doubt | None,
    meant: bool,
) -> Claim | None:
    paths = scope.paths
    whole = posixpath.normpath(written.lstrip("/"))
    found = paths.first_match(whole) if "*" in whole else _found(whole, folders, paths)
    # Of `app/locales/<code>/`, only `app/locales` can be checked.
    path = whole if found is not None else path_names.fixed_part(whole)
    if not path.strip("./"):
        return None
    if found := found or _found(path, folders, paths):
        return Claim(mention, "path", (InProject(found),))
    places = [place for folder in folders if not is_outside(place := joined(folder, path))]
    if is_outside(joined(folders[0], path)):
        return Claim(mention, "path", doubt="it is outside this repository")
    shaped = path_names.is_file_name(path) or written.endswith("/")
    if written.startswith("/") and not shaped:
        return None  # a route or a slash command

    worded = doubts.doubt_of(mention)
    doubt = (None if meant and worded is Doubt.EXAMPLE else worded) or doubt
    missing = LostPath(path, places, mention, scope, doubt, meant)
    if claim := missing.as_remembered() or missing.as_shortened():
        return claim
    if path != whole:
        missing.doubt = doubt or Doubt.PATTERN
    elif written.startswith("/") and not missing.is_anchored:
        missing.doubt = doubt or Doubt.ADDRESS
    return missing.as_never_seen() if shaped or missing.is_anchored else None


def _found(path: str, folders: Sequence[str], paths: Paths) -> str | None:
    if not path_names.could_be_path(f"{path}/"):
        return None
    for folder in folders:
        place = joined(folder, path)
        if paths.has(place):
            return place
        # An import leaves out the extension, and Go names a symbol as `folder/package.Name`.
        if "/" in path and not path_names.is_file_name(path) and (files := paths.with_stem(place)):
            return files[0]
    return None
