"""Rules that rest on something in the project's code: a helper, a variable or a list."""

import re
from collections.abc import Iterator
from functools import partial

from retest.derive.claims.doubts import doubt_of
from retest.derive.recipes.condition import Condition, Probes, still_has
from retest.language.cues import cue
from retest.language.prose import Mention, Passage
from retest.language.stance import Stance
from retest.probes import Exists
from retest.repo.copies import is_ours
from retest.repo.ecosystems import SOURCE_ENDINGS
from retest.repo.paths import by_depth
from retest.repo.view import Repo
from retest.system.patterns import word

MOST_DEFINITIONS = 3  # a name that more files define is a convention, not a helper

# What these two match goes into probes, and so into stored fingerprints.
_READS = r"\b(?!(?i:set|unset|del|stub))\w*(?i:env)[\w.:]*[(\[.]\s*[\"']?{0}\b"
_DEFINITION = (
    r"\b(?:def|class|function|fn|func|fun|interface|enum|struct|trait|macro_rules!|defmacro) "
    r"(?:\([^)]*\) |self\.)?{0}\b"
    r"|^(?:export |pub )?(?:const|let|var|type|static) {0}\b|^{0} ?[:=]"
    r"|\b(?:public|internal) [\w<>\[\], ?]+ {0}\("
)
_TEST_FILE = re.compile(r"(?i)test|spec|example|mock")


def names_in(sentence: Passage) -> Iterator[str]:
    yield from (name for name, _ in _symbols(sentence))
    yield from (each for name in _variables(sentence) for each in (name, name.lower()))


def helper(sentence: Passage, repo: Repo) -> Iterator[Condition]:
    """ "Use X" has a basis while X is there. A name that only stands nearby is not that X."""
    ordered = (name for name, span in _symbols(sentence) if _is_ordered(span))
    yield from _defined(ordered, repo)
    yield from _imported_modules(sentence, repo)
    yield from _source_files(sentence, repo)


def _is_ordered(mention: Mention) -> bool:
    return cue("source_code.order_to_use").search(mention.before) is not None


def _source_files(sentence: Passage, repo: Repo) -> Iterator[Condition]:
    if not (
        sentence.says("source_code.use_itself")
        and sentence.surroundings.says("source_code.of_a_helper")
    ):
        return
    for found in cue("source_code.file").finditer(sentence.text):
        path, mention = found[1], sentence.at(*found.span())
        if not (_may_hold_a_helper(path) and _is_ordered(mention) and Stance(mention).is_asserted):
            continue
        if files := repo.now_or_earlier(path, partial(_files_named, path)):
            yield Condition(path, f"`{path}` is there", (_still_there(f"**/{path}", files, repo),))


def _still_there(glob: str, files: list[str], repo: Repo) -> Exists:
    """In any folder, unless a vendored copy or a fixture could then stand in for it."""
    return Exists(glob if all(map(is_ours, repo.paths.files_matching(glob))) else files[0])


def _may_hold_a_helper(path: str) -> bool:
    is_code = path.endswith(SOURCE_ENDINGS) and not path.endswith(".sh")
    return is_code and not _TEST_FILE.search(path.rpartition("/")[2])


def lost_symbol(sentence: Passage, repo: Repo) -> Iterator[Condition]:
    """That a name is defined is no reason for a rule, but to lose it makes the line false."""
    if any(cue("source_code.stand_in").search(span.text) for span in sentence.code_spans):
        return  # beside `TestFoo`, other names are examples too
    for name, span in _symbols(sentence):
        if not repo.has_lost(name) or doubt_of(span) or Stance(span).is_absent:
            continue
        if probes := repo.earlier(span.text, partial(_definition, name)):
            seen = f"{probes[0].path} defined it when this was written; it is now in no code"
            yield Condition(name, f"`{name}` is defined", probes, seen)


def registry(sentence: Passage, repo: Repo) -> Iterator[Condition]:
    """ "Also add it to the list" has a reason while the list is written out, not discovered."""
    listed = cue("source_code.register").search
    yield from _defined((name for name, span in _symbols(sentence) if listed(span.before)), repo)
    if "mkdocs.yml" in sentence.text and cue("source_code.listing_a_page").search(sentence.text):

        def has_nav(repo: Repo) -> bool:
            return re.search(r"(?m)^nav:", repo.tooling.text("mkdocs.yml")) is not None

        if repo.now_or_earlier("mkdocs.yml", has_nav):
            probes = still_has("mkdocs.yml", "^nav:", "a `nav` list")
            yield Condition("mkdocs.yml", "mkdocs.yml lists the pages", probes)


def variable(sentence: Passage, repo: Repo) -> Iterator[Condition]:
    for name in _variables(sentence):
        look = partial(_matching, name, _READS.format(name), None)
        # Settings classes read a variable through a field of the same name in lower case.
        if probes := repo.now_or_earlier(name, look, partial(repo.is_nowhere, name, name.lower())):
            yield Condition(name, f"the code reads `{name}`", probes)


def _imported_modules(sentence: Passage, repo: Repo) -> Iterator[Condition]:
    if not cue("source_code.importing").search(sentence.text):
        return
    for span in sentence.code_spans:
        found = cue("source_code.module").fullmatch(span.text)
        if not (found and Stance(span).is_asserted):
            continue
        glob = f"**/{found[1].replace('.', '/')}{{.py,/__init__.py}}"
        has_package = partial(_has_package, found[1].partition(".")[0], repo)
        if files := repo.now_or_earlier(found[1], partial(_files_matching, glob), has_package):
            probes = (_still_there(glob, files, repo),)
            yield Condition(found[1], f"`{found[1]}` is there", probes, None, _is_ordered(span))


def _has_package(name: str, repo: Repo) -> bool:
    return bool(_files_matching(f"**/{name}/**/*.py", repo))


def _files_matching(glob: str, repo: Repo) -> list[str]:
    return list(filter(is_ours, repo.paths.files_matching(glob)))


def _symbols(sentence: Passage) -> Iterator[tuple[str, Mention]]:
    """The names that are too particular to be a keyword or a common word."""
    for span in sentence.code_spans:
        symbol = cue("source_code.symbol").fullmatch(span.text)
        if not (symbol and symbol[1].isascii()):
            continue
        name = symbol[1]
        is_helper = cue("source_code.called_a_helper").match(sentence.text, span.closing)
        is_made_up = cue("source_code.stand_in").search(name)
        is_particular = cue("source_code.compound").search(name) and not is_made_up
        if (is_helper or is_particular) and Stance(span).is_asserted:
            yield name, span


def _variables(sentence: Passage) -> Iterator[str]:
    for span in sentence.code_spans:
        found = cue("source_code.variable").fullmatch(span.text)
        is_set = found and (found[2] or sentence.says("source_code.setting_a_variable"))
        if found and is_set and not Stance(span).is_past:
            yield found[1]


def _defined(names: Iterator[str], repo: Repo) -> Iterator[Condition]:
    for name in names:
        look = partial(_definition, name)
        if probes := repo.now_or_earlier(name, look, partial(repo.is_nowhere, name)):
            yield Condition(name, f"`{name}` is defined", probes)


def _definition(name: str, repo: Repo) -> Probes | None:
    return _matching(name, _DEFINITION.format(name), MOST_DEFINITIONS, repo)


def _matching(name: str, pattern: str, most: int | None, repo: Repo) -> Probes | None:
    """Probes for the words that match, in the likeliest of the files that have any."""
    search = re.compile(pattern).search
    hits = {
        line.path: found[0]
        for line in repo.symbols.lines_with(name)
        if (found := search(line.text))
    }
    if not hits or len(hits) > (most or len(hits)):
        return None
    likeliest = sorted(hits, key=lambda path: (bool(_TEST_FILE.search(path)), *by_depth(path)))
    file = next((path for path in likeliest if hits[path] in repo.symbols.code_of(path)), None)
    return still_has(file, word(hits[file]), f"`{hits[file]}`") if file else None


def _files_named(path: str, repo: Repo) -> list[str]:
    return repo.paths.named(path)
