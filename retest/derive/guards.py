"""The guards that a rule's words plainly call for. They are only offered, never armed on a guess.

A wrong guard stops honest work, so any condition, exception or doubt means no offer.
"""

import posixpath
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import filterfalse, islice

from msgspec.structs import replace

from retest.config.guards import sound_guards
from retest.instructions.forms import is_on_demand, scope_of
from retest.language.cues import cue
from retest.language.inline import CODE, readable, sentences, skeleton
from retest.language.prose import Mention, Passage
from retest.language.shell import Command, commands_in
from retest.language.shell.handed_on import handed_on
from retest.language.shell.wanted import Wanted
from retest.language.stance import Stance
from retest.model.directive import Directive, Span, plain
from retest.model.document import About, Block, Document
from retest.model.errors import CannotTell
from retest.model.guard import Guard, Response
from retest.repo.files import WorkTree
from retest.repo.tools import KNOWN

_LONGEST_RULE = 2_000  # characters
_FORCE = ("--force", "-f")
_NO_VERIFY = "--no-verify"
# Programs that rules often ban, besides the tools that build and test.
_COMMON = ("git", "gh", "sudo", "rm", "pkill", "killall", "docker", "kubectl", "terraform")
_SCOPING_KEYS = ("globs", "paths", "applyTo", "fileMatchPattern")
_NO_DOCUMENT = Document(path="", text="", blocks=())
_PATH = re.compile(r"(?!\.\.)[\w.@*-]+(?:/[\w.@*-]+)*/?")


class GuardOffers:
    def __init__(self, documents: Sequence[Document], tree: WorkTree) -> None:
        self._documents = {document.path: document for document in documents}
        self._tree = tree

    def for_rule(self, rule: Directive) -> tuple[Guard, ...]:
        span = rule.source or Span("", 0, 0)
        if rule.is_claim or is_on_demand(span.path):
            return ()
        document = self._documents.get(span.path, _NO_DOCUMENT)
        block = next((each for each in document.blocks if each.end_line >= span.line), None)
        titles = " ".join((*block.headings[1:], block.lead)) if block else ""
        words = Passage(_whole_sentences(rule, block), document.path)
        around = (rule.text or rule.rule)[:_LONGEST_RULE]
        rest, liftable = cue("guards.unless_asked").subn("", skeleton(f"{titles}. {around}"))
        if cue("guards.for_an_occasion").search(titles):
            return ()
        if cue("guards.makes_an_exception").search(rest):
            return ()
        found = [*self._on_paths(words, document)]
        if _speaks_for_the_whole_project(document):
            found += (each for each in _on_commands(words) if not self._is_in_use(each))
        if liftable:
            found = [replace(each, action=Response.REMIND) for each in found]
        return tuple(dict.fromkeys(sound_guards([each.written() for each in found])))

    def _on_paths(self, words: Passage, document: Document) -> Iterator[Guard]:
        if document.about is About.MACHINE:
            return
        for name in ("guards.bans_editing", "guards.then_bans_editing"):
            for said in _said(name, words):
                # As in "Never edit `api/`; edit `api/spec.yml`".
                others = {each.text for each in words.code_spans} - {n.text for n in said["names"]}
                names = [n for n in said["names"] if not any(_is_in(o, n.text) for o in others)]
                yield from (Guard(edits=glob) for glob in self._globs(names, document))
        for name in ("guards.edit_then_run", "guards.run_after_edit"):
            for said in _said(name, words):
                (command,) = said["command"]
                if _words_of(command.text):
                    globs = self._globs(said["names"], document)
                    yield from (Guard(edits=glob, then=command.text) for glob in globs)

    def _globs(self, names: Sequence[Mention], document: Document) -> Iterator[str]:
        """From the project's root, for those that name something which is there."""
        folder = "" if posixpath.isabs(document.path) else scope_of(document.path)
        for name in (each.text.removeprefix("./").rstrip("/") for each in names):
            places = [posixpath.join(folder, name), name]
            anywhere = posixpath.join(folder, "**", name)
            with suppress(CannotTell):
                if not _PATH.fullmatch(name):
                    continue
                if name.startswith("*.") and "/" not in name:
                    places = [anywhere]
                elif "." in name and "/" not in name and len(self._tree.glob(anywhere)) == 1:
                    places.append(anywhere)
                yield from islice(filter(self._tree.glob, places), 1)

    def _is_in_use(self, guard: Guard) -> bool:
        """Whether it might stop a command that the instructions give with no warning against it."""
        wanted = Wanted.of(guard.runs or "")
        return any(wanted.is_banned_in(each, guard.with_, ()) for each in self._commands_given)

    @cached_property
    def _commands_given(self) -> list[Command]:
        commands: list[Command] = []
        passages = (Passage.of(b, d.path) for d in self._documents.values() for b in d.blocks)
        for passage in passages:
            mentions = passage.lines() if passage.is_code else passage.code_spans
            for mention in filterfalse(_is_warned_against, mentions):
                commands += (outer := commands_in(mention.text))
                inner = (line for each in outer for line in handed_on(each))
                commands += (each for line in inner for each in commands_in(line))
        return commands


def _whole_sentences(rule: Directive, block: Block | None) -> str:
    """An entry may quote a ban and leave out the condition on it."""
    words = readable(rule.rule[:_LONGEST_RULE])
    if rule.declared_in and block:
        quoted, there = plain(words), sentences(readable(block.text[:_LONGEST_RULE]))
        words = " ".join(each for each in there if plain(each) in quoted or quoted in plain(each))
    return rule.lead + words


def _is_in(path: str, glob: str) -> bool:
    return fnmatchcase(path, glob) or fnmatchcase(path, f"{glob.rstrip('/')}/*")


def _speaks_for_the_whole_project(document: Document) -> bool:
    """A guard on a command can't be kept to one folder."""
    is_nested = not posixpath.isabs(document.path) and scope_of(document.path)
    scopes = (document.front_matter.get(key) for key in _SCOPING_KEYS)
    return not is_nested and all(scope in (None, "", "**", "**/*") for scope in scopes)


def _is_warned_against(mention: Mention) -> bool:
    stance = Stance(mention)
    return stance.is_disowned or (stance.is_banned and not mention.passage.is_code)


def _on_commands(words: Passage) -> Iterator[Guard]:
    for sentence in words.sentences():
        if found := cue("guards.bans_forcing").search(skeleton(sentence.text)):
            yield from _on_forcing(sentence.text, to_any_branch=not found["branches"])
    for name in ("guards.bans_running", "guards.rules_out"):
        for said in _said(name, words):
            for mention in said["names"]:
                yield from _on_command(mention.text, is_run="runs" in said)


def _on_forcing(sentence: str, to_any_branch: bool) -> Iterator[Guard]:
    forced = Guard(runs="git push", with_=_FORCE)
    if to_any_branch:
        yield forced
    elif branches := re.findall(r"\b(?:main|master)\b", sentence):
        yield from (replace(forced, runs=f"git push origin {name}") for name in branches)
        # A push that names no branch may be to this one.
        yield replace(forced, action=Response.REMIND)


def _on_command(text: str, is_run: bool) -> Iterator[Guard]:
    """`is_run` says that the rule calls it a thing to run, which `any` or `print` is not."""
    if text == _NO_VERIFY:
        yield Guard(runs="git", with_=(_NO_VERIFY,))
    elif (words := _words_of(text)) and (is_run or words[0] in _programs()):
        guard = Guard(runs=" ".join(words))
        is_forced_push = words[:2] == ["git", "push"] and words[2:] in (["--force"], ["-f"])
        yield replace(guard, runs="git push", with_=_FORCE) if is_forced_push else guard


def _programs() -> set[str]:
    return {*KNOWN.commands.work_alone, *KNOWN.commands.need_arguments, *_COMMON}


def _words_of(command: str) -> list[str]:
    """Empty unless it is one plain command, with no part for the reader to fill in."""
    is_plain = re.fullmatch(r"(?:\./)?[a-z][\w./-]*(?: [\w./:=@+-]+)*", command)
    return command.split() if is_plain and not cue("pairs.placeholder").search(command) else []


def _said(name: str, words: Passage) -> Iterator[dict[str, list[Mention]]]:
    """For each place where a cue is found, the code spans in each of its groups."""
    for passage in (words,) if name == "guards.then_bans_editing" else words.sentences():
        spans, text = passage.code_spans, skeleton(passage.text)
        for found in cue(name).finditer(text) if text.count(CODE) == len(spans) else ():
            groups = (group for group, value in found.groupdict().items() if value)
            yield {
                group: spans[slice(*(text.count(CODE, 0, end) for end in found.span(group)))]
                for group in groups
            }
