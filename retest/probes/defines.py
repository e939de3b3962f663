"""`{ defines = "NAME", in = "GLOB" }`: a function, type, constant or member is defined."""

from collections.abc import Iterator
from contextlib import suppress
from difflib import get_close_matches
from functools import lru_cache

from msgspec import field

from retest.model.errors import CannotTell
from retest.model.evidence import Observation
from retest.model.tables import Invalid, Keys
from retest.probes.base import Shell, observed, some_of
from retest.probes.change import Change
from retest.probes.in_source import SourceProbe, ensure_understood, ensure_unmentioned
from retest.repo.code.definitions import Definition, Name, can_outline, outline, split_name
from retest.repo.code.languages import is_data, is_program, program_files
from retest.repo.code.sources import Source, Sources, has_words, whole
from retest.repo.copies import is_ours
from retest.repo.files import Tree
from retest.repo.files.tree import Found
from retest.repo.view import Repo

LONGEST_NAME = 300


class Defines(SourceProbe, frozen=True):
    family = "defines"

    defines: str
    within: str | None = field(name="in", default=None)

    @property
    def path(self) -> str:
        return self.within or "**"

    @property
    def files_read(self) -> tuple[str, ...]:  # type: ignore[override]
        return () if self.within else program_files()

    def select(self, tree: Tree) -> Found:
        if self.within:
            return super().select(tree)
        return Found(self._kept(tree.root, _own_programs(tree)))

    def observe(self, repo: Repo, shell: Shell) -> Observation:
        sources = Sources(repo.tree, self.select(repo.tree))
        if place := next(_places(self._name, sources), None):
            return observed(True, f"`{self.defines}` is defined at {place}")
        sources.ensure_all_seen()
        if sources.paths and all(map(is_data, sources.paths)):
            raise CannotTell(f"{self.path} has no source code; use `key` or `matches` for it")
        if not self.within:
            if not sources.paths:
                raise CannotTell("the project has no source code in a language that retest knows")
            seen = f"`{self.defines}` is not defined in the project's source code"
        elif sources.paths:
            seen = f"`{self.defines}` is not defined in {self.within}"
        else:
            seen = f"there is no file {self.within} to define `{self.defines}`"
        with suppress(CannotTell):  # the result stands without a hint
            if hint := self._hint(repo.tree, sources):
                seen += f"; {hint}"
        return observed(False, seen)

    def undoing(self, repo: Repo) -> Change:
        word = _word(self._name)
        sources = Sources(repo.tree, self.select(repo.tree)).having([word])
        files = {each.path: whole(word).sub(f"{word}Gone", each.text).encode() for each in sources}
        return Change(f"renaming `{word}` in {some_of(list(files))}", files)

    def validate(self, at: Keys) -> None:
        if len(self.defines) > LONGEST_NAME or not self._name:
            cause = f'`defines` is "{self.defines[:40]}", which is not a name'
            remedy = "give one such as `load` or `Config.load`; for more than a name, use `code`"
            raise Invalid((*at, "defines"), cause, remedy)

    @property
    def _name(self) -> Name:
        return split_name(self.defines.removesuffix("()"))

    def _hint(self, tree: Tree, chosen: Sources) -> str | None:
        """Where it went: to another file, another owner or another name."""
        name = self._name
        anywhere = Sources(tree, Found(_own_programs(tree))) if self.within else chosen
        if self.within and (place := next(_places(name, anywhere), None)):
            return f"it is defined at {place}"
        if len(name) > 1:
            for path, each in _outlines(anywhere.some_having([_word(name)]), _word(name)):
                if each.name[-1] == name[-1]:
                    return f"there is `{'.'.join(each.name)}` at {path}:{each.line}"
        if self.within or len(name) > 1:
            near = {
                each.name[-1]: f"`{'.'.join(each.name)}` at {path}:{each.line}"
                for path, each in _outlines(chosen.some_having(name[-2:-1]))
                if each.answers_to((*name[:-1], each.name[-1]))
            }
            for close in get_close_matches(name[-1], near, n=1):
                return f"the nearest name is {near[close]}"
        for source in chosen.some_having([_word(name)]):
            if line := source.mention([_word(name)]):
                return f"{source.path}:{line} only mentions it: {source.quote(line)}"
        return None


def _places(name: Name, sources: Sources) -> Iterator[str]:
    word = _word(name)

    def line_in(source: Source) -> int | None:
        if is_data(source.path) or not has_words(f"{source.path} {source.text}", name[-2:-1]):
            return None
        if not can_outline(source.language):
            ensure_unmentioned(source, [word])
            return None
        found = source.parsed(outline, source.path, word)
        line = next((each.line for each in found.definitions if each.answers_to(name)), None)
        if line is None:
            ensure_understood(source, [word], found.unclear)
        return line

    return (f"{each.path}:{line}" for each, line in sources.each(sources.having([word]), line_in))


def _outlines(sources: Iterator[Source], word: str = "") -> Iterator[tuple[str, Definition]]:
    for source in sources:
        if can_outline(source.language):
            found = source.parsed(outline, source.path, word)
            yield from ((source.path, each) for each in found.definitions)


def _word(name: Name) -> str:
    """What any file that defines it must hold."""
    return name[-1].rstrip("?!=")


def _own_programs(tree: Tree) -> list[str]:
    return list(_own_programs_among(tree.files))


@lru_cache(maxsize=2)  # trust, watching and each probe ask about the same files
def _own_programs_among(files: frozenset[str]) -> list[str]:
    return sorted(path for path in files if is_program(path) and is_ours(path))
