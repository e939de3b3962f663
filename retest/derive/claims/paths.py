"""Paths that the text names, and whether they are there."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from retest.derive.claims import path_names
from retest.derive.claims.claim import Claim
from retest.derive.claims.doubts import Doubt, doubt_of
from retest.derive.claims.lost_paths import LostPath
from retest.derive.claims.scope import Scope
from retest.instructions.personal import is_personal
from retest.language.cues import cue
from retest.language.prose import Mention, Passage
from retest.language.stance import Stance
from retest.probes import InProject
from retest.repo.paths import is_outside, joined
from retest.repo.view import Repo

_PROSE_WORD = re.compile(
    r"(?<![^\s(*|\"])(?<!\\ )"
    r"[\w.~/][^\s`·|()<>\[\]*\"\u3000-\u303f\uff00-\uffef]*+(?![·(<>\[\]]|\*[./])"
)
_WINDOWS_SCRIPT = re.compile(r"(?:(?:PS)?> |& |call )?((?:[\w.-]++\\)++[\w.-]++)(?!\S)")


def path_claims(scope: Scope) -> Iterator[Claim]:
    """Paths that stand alone: in a code span, in prose or in a comment on sample code."""
    yield from _in_code_spans(scope)
    yield from _run_on_windows(scope)
    yield from _in_comments(scope) if scope.passage.is_code else _in_prose(scope)


def _in_code_spans(scope: Scope) -> Iterator[Claim]:
    for series in _series(scope.passage):
        # Among real files, the odd one out is no mere example.
        lacking = (not scope.paths.ending_in(span.text.strip("/")) for span in series)
        is_list = len(series) > 2 or (len(series) == 2 and scope.heads_inventory_item(series[0]))
        vouched = is_list and sum(lacking) == 1
        for span in series:
            meant = vouched and path_names.is_folder_or_source(span.text)
            yield from claims_of_path(span, scope, meant=meant)


def _run_on_windows(scope: Scope) -> Iterator[Claim]:
    """A script that opens a command, which a POSIX shell would read without its backslashes."""
    passage = scope.passage
    for command in passage.lines() if passage.is_code else passage.code_spans:
        if found := _WINDOWS_SCRIPT.match(command.text):
            yield from claims_of_path(command.part(*found.span(1)), scope)


def _in_prose(scope: Scope) -> Iterator[Claim]:
    for word, _ in scope.passage.find(_PROSE_WORD):
        if "." in word.text[:-1] or "/" in word.text:
            name = path_names.trimmed(word).text
            is_file = path_names.is_file_name(name) and not cue("path_names.product").fullmatch(
                name
            )
            is_folder = name.endswith("/") or _was_a_folder(name, scope.repo)
            if is_file or is_folder or path_names.on_one_machine(name):
                yield from claims_of_path(word, scope)


def _in_comments(scope: Scope) -> Iterator[Claim]:
    """Most of these are made up, so one that is in doubt is not worth a word."""
    for found in cue("path_names.in_a_comment").finditer(scope.passage.text):
        if path_names.is_file_name(found[1]):
            claims = claims_of_path(scope.passage.at(*found.span(1)), scope, doubt=Doubt.EXAMPLE)
            yield from (claim for claim in claims if not claim.doubt)


def claims_of_path(
    word: Mention,
    scope: Scope,
    *,
    start: Sequence[str] = (),
    doubt: Doubt | None = None,
    meant: bool = False,
) -> Iterator[Claim]:
    """One for each path that the word names. `start`: folders to try first."""
    mention = path_names.trimmed(word)
    spelt = path_names.as_meant(mention)
    if not path_names.could_be_path(spelt):
        return
    if is_personal(scope.traits.document) and mention.text.startswith(("/", "~/", "$")):
        return  # it is on this machine, if anywhere
    if path_names.on_one_machine(mention.text):
        yield Claim(mention, "path", doubt=Doubt.ONE_MACHINE)
        return
    nearby = scope.homes if mention.text.startswith("/") else scope.folders
    folders = tuple(dict.fromkeys((*start, *nearby)))
    if doubt is Doubt.EXAMPLE and cue("path_names.test_suite").fullmatch(mention.text):
        doubt = None
    meant = meant or (
        scope.heads_inventory_item(mention) and path_names.is_folder_or_source(mention.text)
    )
    names = path_names.alternatives(spelt.replace("\\", "/"))
    claims = [c for name in names if (c := _claim(name, mention, folders, scope, doubt, meant))]
    unfound = [claim for claim in claims if claim.account or claim.doubt]
    if not (unfound and Stance(mention).is_absent):
        yield from unfound or claims


def _was_a_folder(words: str, repo: Repo) -> bool:
    """Tells a bare packages/types from and/or."""
    top, slash, _ = words.partition("/")
    return bool(slash and repo.paths.is_folder(top) and repo.history.last_seen(words))


def _series(passage: Passage) -> Iterator[list[Mention]]:
    """The code spans of one word, grouped where only a comma or "and" parts them."""
    is_comma = cue("path_names.between_names").fullmatch
    series: list[Mention] = []
    for span in passage.code_spans:
        is_link_text = passage.text.startswith("`](", span.end)
        if is_link_text or len(span.text.split()) != 1:
            continue
        if series and not is_comma(passage.text, series[-1].end, span.start):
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
    whole = posixpath.normpath(written.lstrip("/"))
    found = scope.paths.first_match(whole) if "*" in whole else _found(whole, folders, scope)
    # Of `app/locales/<code>/`, only `app/locales` can be checked.
    path = whole if found is not None else path_names.fixed_part(whole)
    if not path.strip("./"):
        return None
    if found := found or _found(path, folders, scope):
        return Claim(mention, "path", (InProject(found),))
    places = [place for folder in folders if not is_outside(place := joined(folder, path))]
    if is_outside(joined(folders[0], path)):
        return Claim(mention, "path", doubt=Doubt.OUTSIDE)
    shaped = path_names.is_file_name(path) or written.endswith("/")
    if written.startswith("/") and not shaped:
        return None  # a route or a slash command

    worded = doubt_of(mention)
    doubt = (None if meant and worded is Doubt.EXAMPLE else worded) or doubt
    lost = LostPath(path, places, mention, scope, meant, doubt)
    if claim := lost.as_remembered() or lost.as_shortened():
        return claim
    if not (shaped or lost.is_anchored):
        return None
    if path != whole:
        return lost.as_never_seen(Doubt.PATTERN)
    is_address = lost.is_rooted and not path_names.is_source_or_page(path)
    return lost.as_never_seen(Doubt.ADDRESS if is_address else None)


def _found(path: str, folders: Sequence[str], scope: Scope) -> str | None:
    if not path_names.could_be_path(f"{path}/"):
        return None
    # An import leaves out the extension, and Go names a symbol as `folder/package.Name`.
    is_import = "/" in path and not path_names.is_file_name(path)
    found = (scope.found_at(joined(each, path), may_lack_ending=is_import) for each in folders)
    return next((place for place in found if place is not None), None)
