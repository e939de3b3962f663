"""`{ code = "PATTERN", in = "GLOB" }`: code of that shape is there, by ast-grep's patterns."""

import re
from collections import Counter
from collections.abc import Iterator

from msgspec import field

from retest.model.directive import Directive
from retest.model.errors import CannotTell
from retest.model.evidence import Observation
from retest.model.tables import Invalid, Keys
from retest.probes.base import Shell, observed, some_of
from retest.probes.change import Change
from retest.probes.in_source import SourceProbe, ensure_understood, ensure_unmentioned
from retest.repo.code.languages import CodeLanguage, is_data, is_program, language_of
from retest.repo.code.shapes import WILDCARD, is_pattern, search, shapes_of, words_in
from retest.repo.code.sources import Source, Sources
from retest.repo.code.worker import apart
from retest.repo.files import Tree
from retest.repo.files.tree import Found
from retest.repo.view import Repo

LONGEST_PATTERN = 2000
_NO_SHAPE = re.compile(r"[\s$(){}\[\],;.=]*")


class Code(SourceProbe, frozen=True):
    family = "code"

    code: str
    within: str = field(name="in")

    @property
    def path(self) -> str:
        return self.within

    def select(self, tree: Tree) -> Found:
        """Beside programs, settings and prose are left out: to YAML, any code is a fine string."""
        found = super().select(tree)
        if any(map(is_program, found.paths)):
            found.paths = [path for path in found.paths if not is_data(path)]
        return found

    def observe(self, repo: Repo, shell: Shell) -> Observation:
        sources = Sources(repo.tree, self.select(repo.tree))
        for source, line in self._matches(sources):
            return observed(True, f"{source.path}:{line} has: {source.quote(line)}")
        if language := self._main_language(sources):
            self._ensure_pattern_of(language)
        elif sources.paths:
            raise CannotTell(f"retest can parse no file of {self.within}; use `matches`")
        sources.ensure_all_seen()
        if not sources.paths:
            return observed(False, f"there is no file {self.within}")
        return observed(False, f"no code in {self.within} is {self._quoted}{self._hint(sources)}")

    def undoing(self, repo: Repo) -> Change:
        sources = Sources(repo.tree, self.select(repo.tree))
        paths = [source.path for source, _ in self._matches(sources)]
        return Change(f"emptying {some_of(paths)}", dict.fromkeys(paths, b""))

    def validate(self, at: Keys) -> None:
        if len(self.code) > LONGEST_PATTERN:
            cause = f"`code` is longer than {LONGEST_PATTERN:,} characters"
            raise Invalid((*at, "code"), cause, "put `$$$` for the parts that don't matter")

    def why_foregone(self, rule: Directive) -> str | None:
        if _NO_SHAPE.fullmatch(WILDCARD.sub("", self.code)):
            return f"{self._quoted} matches almost any code; give the names that show the reason"
        return None

    @property
    def _quoted(self) -> str:
        return f"`{' '.join(self.code.split())}`"

    def _matches(self, sources: Sources) -> Iterator[tuple[Source, int]]:
        words = words_in(self.code)

        def line_in(source: Source) -> int | None:
            if not (source.language and source.language.grammar):
                ensure_unmentioned(source, words)
                return None
            self._ensure_pattern_of(source.language)
            found = source.parsed(search, self.code)
            ensure_understood(source, words, found.unclear)
            return found.line

        return sources.each(sources.having(words), line_in)

    def _main_language(self, sources: Sources) -> CodeLanguage | None:
        """That of most files, since some lenient grammar among the rest may take any pattern."""
        named = map(language_of, sources.paths or [self.within])
        counts = Counter(each for each in named if each and each.grammar)
        if not counts:  # scripts, perhaps
            scripts = (each.language for each in sources.some_having([]))
            counts = Counter(each for each in scripts if each and each.grammar)
        return max(counts, key=counts.__getitem__, default=None)

    def _ensure_pattern_of(self, language: CodeLanguage) -> None:
        if not apart(is_pattern, self.code, language):
            example = shapes_of(language).example
            raise CannotTell(
                f"{self._quoted} is not a pattern of {language.name}; write one whole expression,"
                " statement or declaration, with `$A` for a name or value and `$$$` for a list"
                + (f", such as `{example}`" if example else "")
                + ", and keep `in` to that language's files"
            )

    def _hint(self, sources: Sources) -> str:
        """The line that has most of its words shows how the code differs."""
        words = set(words_in(self.code))
        lines = (
            (len(words.intersection(re.findall(r"\w+", text))), source, number)
            for source in sources.some_having(words_in(self.code)[:1])
            for number, text in enumerate(source.lines, 1)
        )
        best = max(lines, key=lambda each: each[0], default=None)
        if best is None or best[0] * 2 <= len(words):
            return ""
        _, source, number = best
        return f"; the nearest is {source.path}:{number}: {source.quote(number)}"
