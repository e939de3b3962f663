"""Rules that rest on something in the project's code: a helper, a variable or a list."""

import re
from collections.abc import Iterator
from functools import partial

from retest.derive.recipes.condition import Condition, Probes, still_has
from retest.language.cues import cue
from retest.language.prose import Passage
from retest.language.stance import Stance, stance_at
from retest.probes import Exists
from retest.repo.ecosystems import SOURCE_ENDINGS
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
    yield from _symbols(sentence)
    yield from (each for name in _variables(sentence) for each in (name, name.lower()))


def helper(sentence: Passage, repo: Repo) -> Iterator[Condition]:
    yield from _defined(_symbols_after("source_code.use", sentence), repo)
    yield from _imported_modules(sentence, repo)
    yield from _source_files(sentence, repo)


def _source_files(sentence: Passage, repo: Repo) -> Iterator[Condition]:
    use = cue("source_code.use_itself").search(sentence.prose)
    if not (use and cue("source_code.of_a_helper").search(sentence.context)):
        return
    for found in cue("source_code.file").finditer(sentence.text, use.end()):
        path = found[1]
        if not _may_hold_a_helper(path) or not stance_at(sentence, *found.span()).is_asserted:
            continue
        if repo.now_or_earlier(path, partial(_has_file, path)):
            yield Condition(path, f"`{path}` is there", (Exists(f"**/{path}"),))


def _may_hold_a_helper(path: str) -> bool:
    is_code = path.endswith(SOURCE_ENDINGS) and not path.endswith(".sh")
    return is_code and not _TEST_FILE.search(path.rpartition("/")[2])


def lost_symbol(sentence: Passage, repo: Repo) -> Iterator[Condition]:
    """That a name in a rule is defined is no reason for the rule, but losing it is a lapse."""
    ordered = {
        *_symbols_after("source_code.use", sentence),
        *_symbols_after("source_code.register", sentence),
    }
    named = (name for name in _symbols(sentence) if name not in ordered)
    yield from _defined((name for name in named if repo.has_lost(name)), repo)


def registry(sentence: Passage, repo: Repo) -> Iterator[Condition]:
    """ "Also add it to the list" has a reason while the list is written out, not discovered."""
    yield from _defined(_symbols_after("source_code.register", sentence), repo)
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
        is_ours = partial(_has_match, f"**/{found[1].partition('.')[0]}/**/*.py", repo)
        if repo.now_or_earlier(found[1], partial(_has_match, glob), is_ours):
            yield Condition(found[1], f"`{found[1]}` is there", (Exists(glob),))


def _has_match(glob: str, repo: Repo) -> bool:
    return bool(repo.paths.files_matching(glob))


def _symbols_after(cue_name: str, sentence: Passage) -> Iterator[str]:
    if sentence.code_spans and (found := cue(cue_name).search(sentence.prose)):
        yield from _symbols(sentence, found.start())


def _symbols(sentence: Passage, start: int = 0) -> Iterator[str]:
    """The names that are too particular to be a keyword or a common word."""
    for span in sentence.code_spans:
        symbol = cue("source_code.symbol").fullmatch(span.text)
        if not (symbol and span.opening >= start and symbol[1].isascii()):
            continue
        name = symbol[1]
        is_helper = cue("source_code.called_a_helper").match(sentence.text, span.closing)
        is_made_up = cue("source_code.stand_in").search(name)
        is_particular = cue("source_code.compound").search(name) and not is_made_up
        if (is_helper or is_particular) and Stance(span).is_asserted:
            yield name


def _variables(sentence: Passage) -> Iterator[str]:
    for span in sentence.code_spans:
        found = cue("source_code.variable").fullmatch(span.text)
        is_set = found and (found[2] or sentence.says("source_code.setting_a_variable"))
        if found and is_set and not Stance(span).is_past:
            yield found[1]


def _defined(names: Iterator[str], repo: Repo) -> Iterator[Condition]:
    for name in names:
        look = partial(_matching, name, _DEFINITION.format(name), MOST_DEFINITIONS)
        if probes := repo.now_or_earlier(name, look, partial(repo.is_nowhere, name)):
            yield Condition(name, f"`{name}` is defined", probes)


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
    file = min(hits, key=lambda path: (bool(_TEST_FILE.search(path)), path.count("/"), path))
    return still_has(file, word(hits[file]), f"`{hits[file]}`")


def _has_file(path: str, repo: Repo) -> bool:
    return bool(repo.paths.named(path))
