"""Rules that rest on something in the project's code: a helper, a variable or a list."""

import re
from collections.abc import Iterator
from functools import partial

from retest.derive.derived.code_search import SOURCE_ENDINGS
from retest.derive.derived.statement import Condition, Statement, word
from retest.derive.derived.survey import Survey
from retest.probes import Exists, Matches, Probe

MOST_DEFINITIONS = 3  # a name that more files define is a convention, not a helper

_USE = (
    r"\b(?:use|call|prefer|via|through|wrap(?:ped)?|using|inherits?|extends?|subclass|with the)\b"
)
_ANYWHERE = "^"
_REGISTER = r"\b(?:regist|add\b[^.;]{0,60}\bto\b|also update|touch(?:es)?\b|in sync)"
_SYMBOL = re.compile(
    r"(?:[@<]|#\[|[\w/.-]+::)?"
    r"(?:\w+(?:\.|::|:))*([A-Za-z_]\w{1,60})!?(?P<call>\(.*\))?(?: ?/?>|\])?"
)
_COMPOUND = re.compile(r"[a-z][A-Z]|[a-zA-Z]_[a-zA-Z]")
_STAND_IN = re.compile(r"(?:\b|_)(?:foo|bar|my|your)(?![a-z])|(?:Foo|Bar|My|Your)(?![a-z])")
_CALLED_A_HELPER = re.compile(r" (?:helper|util(?:ity)?|fixture|macro|singleton|wrapper)\b")
_MODULE = re.compile(r"(?:from )?([a-z_]\w*(?:\.[a-z_]\w*)+)(?: import .*)?")
_DEFINITION = (
    r"\b(?:def|class|function|fn|func|fun|interface|enum|struct|trait|macro_rules!|defmacro) "
    r"(?:\([^)]*\) |self\.)?{0}\b"
    r"|^(?:export |pub )?(?:const|let|var|type|static) {0}\b|^{0} ?[:=]"
    r"|\b(?:public|internal) [\w<>\[\], ?]+ {0}\("
)
_ENDING = "|".join(re.escape(ending) for ending in SOURCE_ENDINGS if ending != ".sh")
_SOURCE_FILE = re.compile(
    rf"(?<![\w./*<>{{}}@~-])(?:\./)?((?:\w[\w.-]*/)*[a-z_][\w-]*(?:{_ENDING}))(?![\w/]|\.\w)"
)
_OF_A_HELPER = (
    r"instead|rather than|\bnot\b|\bnever\b|helper|util|custom|shared|wrapper|logic|\bfrom\b"
)
_VARIABLE = re.compile(r"(?:export |\$)?([A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+)(=\S*(?: .*)?)?")
_READS = r"\b(?!(?i:set|unset|del|stub))\w*(?i:env)[\w.:]*[(\[.]\s*[\"']?{0}\b"
_TEST_FILE = re.compile(r"(?i)test|spec|example|mock")


def names_in(statement: Statement) -> Iterator[str]:
    yield from _symbols(statement, _ANYWHERE)
    yield from (each for name in _variables(statement) for each in (name, name.lower()))


def helper(statement: Statement, survey: Survey) -> Iterator[Condition]:
    yield from _defined(_symbols(statement, _USE), survey)
    yield from _imported_modules(statement, survey)
    cue = re.search(r"(?i)\buse\b", statement.prose)
    if not cue or not re.search(_OF_A_HELPER, statement.context, re.IGNORECASE):
        return
    for found in _SOURCE_FILE.finditer(statement.text, cue.end()):
        path = found[1]
        if _TEST_FILE.search(path.rpartition("/")[2]) or not statement.asserts(*found.span()):
            continue
        if survey.anchored(path, partial(_has_file, path)):
            yield Condition(path, f"`{path}` is there", (Exists(f"**/{path}"),))


def lost_symbol(statement: Statement, survey: Survey) -> Iterator[Condition]:
    """That a name in a rule is defined is no reason for the rule, but losing it is a lapse."""
    ordered = set(_symbols(statement, f"{_USE}|{_REGISTER}"))
    named = (name for name in _symbols(statement, _ANYWHERE) if name not in ordered)
    yield from _defined((name for name in named if survey.has_lost(name)), survey)


def registry(statement: Statement, survey: Survey) -> Iterator[Condition]:
    """ "Also add it to the list" has a reason while the list is written out, not discovered."""
    yield from _defined(_symbols(statement, _REGISTER), survey)
    if "mkdocs.yml" in statement.text and re.search(r"(?i)\bnav|\badd", statement.text):

        def has_nav(survey: Survey) -> bool:
            return re.search(r"(?m)^nav:", survey.tooling.get("mkdocs.yml", "")) is not None

        if survey.anchored("mkdocs.yml", has_nav):
            probes = Exists("mkdocs.yml"), Matches("mkdocs.yml", "^nav:")
            yield Condition("mkdocs.yml", "mkdocs.yml lists the pages", probes)


def variable(statement: Statement, survey: Survey) -> Iterator[Condition]:
    for name in _variables(statement):
        look = partial(_matching, name, _READS.format(name), None)
        # Settings classes read a variable through a field of the same name in lower case.
        if probes := survey.anchored(name, look, partial(survey.is_nowhere, name, name.lower())):
            yield Condition(name, f"the code reads `{name}`", probes)


def _imported_modules(statement: Statement, survey: Survey) -> Iterator[Condition]:
    for span in statement.spans if re.search(r"(?i)\bimport|\bfrom `", statement.text) else ():
        found = _MODULE.fullmatch(span.text)
        if not (found and statement.asserts(span.start, span.end)):
            continue
        glob = f"**/{found[1].replace('.', '/')}{{.py,/__init__.py}}"
        is_ours = partial(_has_match, f"**/{found[1].partition('.')[0]}/**/*.py", survey)
        if survey.anchored(found[1], partial(_has_match, glob), is_ours):
            yield Condition(found[1], f"`{found[1]}` is there", (Exists(glob),))


def _has_match(glob: str, survey: Survey) -> bool:
    return bool(survey.matching(glob))


def _symbols(statement: Statement, cue: str) -> Iterator[str]:
    """The names after a cue that are too particular to be a keyword or a common word."""
    found = re.search(cue, statement.prose, re.IGNORECASE) if statement.spans else None
    for span in statement.spans if found else ():
        symbol = _SYMBOL.fullmatch(span.text)
        if not (found and symbol and span.start >= found.start() and symbol[1].isascii()):
            continue
        is_helper = _CALLED_A_HELPER.match(statement.text, span.end)
        is_particular = _COMPOUND.search(symbol[1]) and not _STAND_IN.search(symbol[1])
        if (is_helper or is_particular) and statement.asserts(span.start, span.end):
            yield symbol[1]


def _variables(statement: Statement) -> Iterator[str]:
    for span in statement.spans:
        found = _VARIABLE.fullmatch(span.text)
        is_set = found and (found[2] or statement.says(r"\b(?:set|export|requires?|needs?)\b"))
        if found and is_set and not statement.recalls(span.end):
            yield found[1]


def _defined(names: Iterator[str], survey: Survey) -> Iterator[Condition]:
    for name in names:
        look = partial(_matching, name, _DEFINITION.format(name), MOST_DEFINITIONS)
        if probes := survey.anchored(name, look, partial(survey.is_nowhere, name)):
            yield Condition(name, f"`{name}` is defined", probes)


def _matching(
    name: str, pattern: str, most: int | None, survey: Survey
) -> tuple[Probe, ...] | None:
    """Probes for the words that match, in the likeliest of the files that have any."""
    search = re.compile(pattern).search
    hits = {line.path: found[0] for line in survey.code_with(name) if (found := search(line.text))}
    if not hits or len(hits) > (most or len(hits)):
        return None
    file = min(hits, key=lambda path: (bool(_TEST_FILE.search(path)), path.count("/"), path))
    return Exists(file), Matches(file, word(hits[file]))


def _has_file(path: str, survey: Survey) -> bool:
    return any(f"/{each}".endswith(f"/{path}") for each in survey.named(path.rpartition("/")[2]))
