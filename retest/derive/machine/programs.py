"""Programs that are said to be installed, or not to be."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace

from retest.derive.claims.claim import Claim
from retest.derive.claims.doubts import Doubt
from retest.derive.machine.names import Name, names_in
from retest.derive.machine.remarks import Remark, Whereabouts, any_of
from retest.derive.machine.search_path import is_as_short_as_crons, is_in_project, is_off_path
from retest.derive.recipes.machine import lacks_module
from retest.language.cues import cue
from retest.language.prose import Passage
from retest.probes import Installed, NotInstalled
from retest.repo.view import Repo

_Span = tuple[int, int]


def program_claims(remark: Remark, repo: Repo) -> Iterator[Claim]:
    for series in _series(remark):
        start, end = series[0].start, series[-1].end
        if absent := _said(remark, series, "absent"):
            yield from _absences(remark, series, absent, repo)
        elif present := _said(remark, series, "present"):
            if denial := cue("note_programs.neither").search(remark.words, 0, start):
                yield from _absences(remark, series, (denial.start(), present[1]), repo)
            else:
                yield from _presences(remark, series, present, repo)
        elif cue("note_programs.shell").search(remark.words, 0, start) and series[0].known:
            yield from _presences(remark, series[:1], (start, end), repo)
    searches = ("note_programs.sought_in_vain", "note_programs.not_found")
    for found in (each for search in searches for each in cue(search).finditer(remark.text)):
        name = Name(found["name"], *found.span("name"))
        yield _absence(remark, name, found.span(), remark.doubt(*found.span()), repo)
    yield from _of_pronoun(remark, repo)


def module_claims(remark: Remark, repo: Repo) -> Iterator[Claim]:
    for condition in lacks_module(Passage(remark.text), repo):
        start = remark.text.find(condition.claim)
        span = start, start + len(condition.claim)
        yield remark.claim(span, "absence", *condition.probes, doubt=remark.doubt(*span))


def _series(remark: Remark) -> Iterator[list[Name]]:
    """Names, grouped where they make a list."""
    series: list[Name] = []
    for name in names_in(remark):
        if series and not cue("note_programs.between").fullmatch(
            remark.words, series[-1].end, name.start
        ):
            yield series
            series = []
        series.append(name)
    if series:
        yield series


def _said(remark: Remark, series: list[Name], state: str) -> _Span | None:
    """The words that say that they are `absent`, or `present`: after, before or above them."""
    words, start, end = remark.words, series[0].start, series[-1].end
    if found := cue(f"note_programs.{state}_after").match(words, end):
        return start, found.end()
    if not (tail := cue("note_programs.no_more").match(words, end)):
        return None
    if found := cue(f"note_programs.{state}_before").search(words, 0, start):
        is_plain = found["plain"] or cue("note_programs.of_the_machine").search(tail[0])
        return (found.start(), tail.end()) if is_plain or remark.is_about_machine else None
    title = (remark.passage.lead or remark.passage.heading).strip("*: ")
    is_listed = remark.opens_block(start) and cue(f"note_programs.{state}_title").fullmatch(title)
    return (start, end) if is_listed else None


def _absences(remark: Remark, series: list[Name], span: _Span, repo: Repo) -> Iterator[Claim]:
    is_outright = cue("note_programs.outright").search(remark.words, *span)
    doubt = remark.doubt(*span)
    if not (is_outright or remark.place(*span)) and cue("notes.of_project").search(remark.earlier):
        doubt = doubt or Doubt.OF_PROJECT
    for name, own in _shares(series, span):
        is_plain = name.known and (name.is_plainly_a_name or len(series) > 1)
        if is_plain or is_outright or (name.known and remark.place(*span) is Whereabouts.HERE):
            yield _absence(remark, name, own, doubt, repo)


def _absence(remark: Remark, name: Name, span: _Span, doubt: Doubt | None, repo: Repo) -> Claim:
    # In "there is no python, only python3", one of a program's commands is set against another.
    commands = (name.text,) if name.text in name.commands else name.commands
    own = tuple(filter(None, (f"{repo.tree.root}/", os.environ.get("VIRTUAL_ENV"))))
    if any((repo.surroundings.which(each) or "").startswith(own) for each in commands):
        doubt = doubt or Doubt.IN_PROJECT
    if _may_be_hidden(commands, repo):
        doubt = doubt or Doubt.SHORT_PATH
    return remark.claim(span, "absence", *map(NotInstalled, commands), doubt=doubt)


def _may_be_hidden(commands: tuple[str, ...], repo: Repo) -> bool:
    """None is on this PATH, which is no proof that the user's has none."""
    if any(map(repo.surroundings.which, commands)):
        return False
    return is_as_short_as_crons() or any(map(is_off_path, commands))


def _presences(remark: Remark, series: list[Name], span: _Span, repo: Repo) -> Iterator[Claim]:
    doubt = remark.doubt(*span)
    if cue("note_programs.off_path").search(remark.words):
        doubt = doubt or Doubt.OFF_PATH
    if cue("note_programs.wanted").search(remark.clause(*span)[0]):
        doubt = doubt or Doubt.SUPPOSED
    is_outright = cue("note_programs.outright").search(remark.words, *span)
    for name, own in _shares(series, span):
        if name.known and (name.is_plainly_a_name or is_outright or len(series) > 1):
            why = Doubt.OFF_PATH if name.known.may_be_off_path else None
        elif name.known is None and (is_outright or name.is_quoted):
            why = None if _is_a_command(name, remark, span) else Doubt.OFF_PATH
        else:
            continue
        if _may_be_hidden(name.commands, repo):
            why = Doubt.SHORT_PATH
        elif _is_the_projects(name, repo):
            why = Doubt.OFF_PATH
        probe = any_of([Installed(each) for each in name.commands])
        claim = remark.claim(own, "program", probe, doubt=doubt)
        yield replace(claim, doubt=doubt or why)


def _is_the_projects(name: Name, repo: Repo) -> bool:
    is_there = any(is_in_project(each, repo.tree.root) for each in name.commands)
    return is_there or bool(repo.dependencies.named(name.text))


def _is_a_command(name: Name, remark: Remark, span: _Span) -> bool:
    """As against a library, an application or a package of the system's."""
    with_arguments = rf"(?:`|\$ ){re.escape(name.text)} +-{{0,2}}[a-z]"
    return bool(
        cue("note_programs.as_a_command").search(remark.words, *span)
        or cue("note_programs.name_of_a_command").search(name.text)
        or re.search(with_arguments, remark.note.text)
    )


def _shares(series: list[Name], span: _Span) -> Iterator[tuple[Name, _Span]]:
    """The words before a list go with its first name, and those after it with its last."""
    for name in series:
        start = span[0] if name is series[0] else name.start
        yield name, (start, span[1] if name is series[-1] else name.end)


def _of_pronoun(remark: Remark, repo: Repo) -> Iterator[Claim]:
    absent = cue("note_programs.it_is_absent").search(remark.words)
    found = absent or cue("note_programs.it_is_present").search(remark.words)
    if not (found and (name := _meant_by_pronoun(remark, found.start()))):
        return
    if absent:
        yield _absence(remark, name, found.span(), remark.doubt(*found.span()), repo)
    else:
        yield from _presences(remark, [name], found.span(), repo)


def _meant_by_pronoun(remark: Remark, start: int) -> Name | None:
    """In "it isn't installed", that is the one program that was last shunned, or else named."""
    text = remark.words[:start]
    if not re.search(r"\w{3}", text.removeprefix("Why")):
        text = remark.earlier.rstrip().rpartition("\n")[2]
    text = text.replace("-based", "")
    named = [name for name in names_in(replace(remark, text=text)) if name.is_plainly_a_name]
    shunned = [name for name in named if cue("note_programs.shunning").search(text, 0, name.start)]
    meant = shunned or named
    return meant[0] if len({name.text.lower() for name in meant}) == 1 else None
