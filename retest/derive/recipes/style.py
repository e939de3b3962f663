"""Statements of line length, quotes, indentation and semicolons, which a formatter decides."""

import re
from collections.abc import Iterator, Mapping
from functools import partial
from typing import NamedTuple

from retest.derive.recipes.condition import Condition, still_set
from retest.language.prose import Passage
from retest.language.stance import stance_at
from retest.repo.tooling import Setting, spelt
from retest.repo.view import Repo


class Aspect(NamedTuple):
    said: re.Pattern[str]  # its one group that takes part is the value
    names: tuple[str, ...]  # of the settings that decide it
    defaults: Mapping[str, tuple[str, ...]]  # a value, and the tools that need no setting for it
    meanings: Mapping[str, str] = {}  # a setting's value, as people say it
    is_vague: bool = False  # the words may mean something else, unless a setting once agreed


_GAP = r"[\s*_`:=|(]+"
_LINE_LENGTH = (
    *("line-length", "line_length", "max-line-length", "printWidth", "lineWidth"),
    *("max_width", "maxwidth", "ColumnLimit", "max_line_length"),
)
_ASPECTS = (
    Aspect(
        re.compile(
            rf"(?i)\bline[ -](?:length|width)(?:{_GAP}(?:limit|is|of|to|at|max\w*|under)\b)*"
            rf"{_GAP}(\d{{2,3}})\b"
            r"|\b(\d{2,3})[ -](?:char(?:acter)?|col(?:umn)?)s?[ -](?:max\w* )?(?:lines?\b|per line)"
            r"|\blines? (?:\w+ ){0,4}?(?:under|to|most|within|exceed|than|at)"
            r" (\d{2,3}) (?:char|col)\w*"
        ),
        _LINE_LENGTH,
        {"88": ("ruff", "black"), "80": ("prettier", "biome"), "100": ("cargo", "oxfmt")},
    ),
    Aspect(
        re.compile(r"(?i)\b(single|double)[ -]quotes\b"),
        ("quote-style", "quoteStyle", "singleQuote"),
        {"double": ("ruff", "black", "prettier", "biome")},
        {"true": "single", "false": "double"},
    ),
    Aspect(
        re.compile(
            r"(?i)\b(tab|space)s?(?: for)?[ -]indent\w*"
            r"|\bindent\w*(?: with)?[\s*:]+(?:\d )?(tab|space)s\b"
            r"|\b(tab|space)s[\s,(]+(?:not|never|instead of|over) (?:tab|space)s\b"
        ),
        ("indent-style", "indentStyle", "useTabs", "hard_tabs", "indent_style"),
        {"space": ("ruff", "black", "prettier", "cargo"), "tab": ("biome", "go.mod")},
        {"true": "tab", "false": "space"},
    ),
    Aspect(
        re.compile(r"(?i)\b(no|always use|with) semicolons\b|\bsemicolons[\s*:]+(required)\b"),
        ("semi", "semicolons"),
        {},
        {"false": "no", "asneeded": "no", "true": "with", "always": "with"},
    ),
    Aspect(
        re.compile(r"(?i)\b(\d{2,3})[ -](?:char(?:acter)?|col(?:umn)?)s?\b"),
        _LINE_LENGTH,
        {},
        is_vague=True,
    ),
    Aspect(
        re.compile(r"(?i)\b([248])[ -]spaces?(?: for)? indent|\bindent\w*\W+(?:with )?([248]) sp"),
        ("tabWidth", "indentWidth", "indent-width", "tab_spaces", "IndentWidth"),
        {},
        is_vague=True,
    ),
    Aspect(
        re.compile(r"(?i)\bcoverage\b[^.;%]{0,40}?\b(\d{2,3})%|\b(\d{2,3})% (?:\w+ )?coverage"),
        ("fail_under", "fail-under"),
        {},
        is_vague=True,
    ),
)
_SAME_AS = {"always use": "with", "required": "with"}
_NOT_OF_CODE = (
    r"\b(?:commit|subject|title|body|comments?|docstrings?|markdown|docs?|prose|json|yaml|html"
    r"|jsx|sql|shell|bash|makefiles?|attributes?|messages?|output|terminal|changelog|description)\b"
)
_LOOSELY = r"practical|possible|\baim\b|\btry\b|ideally|around|about|soft|~"
_FORMATTER = r"(?i)\b(ruff|black|prettier|biome|rustfmt|oxfmt)\b"
# Each language's manifests, and the words that name it or its tools in a rule or a file's name.
_LANGUAGES = {
    (
        "pyproject.toml",
        "setup.py",
    ): r"python|ruff|black\b|flake8|pylint|pyproject|setup\.cfg|tox\.ini",
    ("package.json",): r"javascript|typescript|prettier|biome|eslint|oxfmt|deno|dprint",
    ("Cargo.toml",): r"\brust",
    ("go.mod",): r"golang|gofmt|(?-i:\bGo\b)",
    ("Gemfile",): r"\bruby|rubocop",
    ("Package.swift",): r"swift",
    ("composer.json",): r"\bphp",
    ("pom.xml", "build.gradle", "build.gradle.kts"): r"\bjava\b|kotlin",
}


def style(sentence: Passage, repo: Repo) -> Iterator[Condition]:
    judged = set()
    for aspect in _ASPECTS:
        found = aspect.said.search(sentence.text)
        if found and aspect.names in judged:
            continue
        if not found or sentence.says(_NOT_OF_CODE) or stance_at(sentence, *found.span()).is_past:
            continue
        judged.add(aspect.names)
        value = next(filter(None, found.groups())).lower()
        value = _SAME_AS.get(value, value)
        if stance_at(sentence, *found.span()).is_banned and not value.isdigit():
            continue
        if re.search(r"(?i)commit|markdown|writing", sentence.titles):
            continue
        agreeing = _set_to(aspect, value, sentence, repo)
        if not (agreeing and sentence.is_under(agreeing.file)):
            clash = _contradicted(found, aspect, value, sentence, repo)
            if clash:
                yield clash
                continue
        if agreeing:
            probes = still_set(agreeing, agreeing.value)
            yield Condition(found[0], str(agreeing), probes, is_reason=not aspect.is_vague)


def _contradicted(
    found: re.Match[str], aspect: Aspect, value: str, sentence: Passage, repo: Repo
) -> Condition | None:
    others = [
        each
        for each in _settings(aspect, sentence, repo)
        if sentence.is_under(each.file)
        and not each.file.endswith(".editorconfig")  # it covers every language at once
    ]
    if not others or not (value.isdigit() or stance_at(sentence, *found.span()).is_asserted):
        return None
    once = repo.earlier(found[0], partial(_set_to, aspect, value, sentence))
    if once and sentence.is_under(once.file):
        same = next((each for each in others if each.name == once.name), None)
        return (
            Condition(found[0], str(once), still_set(once, once.value), str(same)) if same else None
        )
    if aspect.is_vague:
        return None
    # With no history to go by, only a plain clash counts: no tool here could be doing as it says.
    governing = " ".join(f"{each.file} {each.key}" for each in others).lower()
    unset = [*aspect.defaults.get(value, ()), *re.findall(_FORMATTER, sentence.text)]
    if (
        any(repo.tooling.naming(tool) and tool.lower() not in governing for tool in unset)
        or _set_to(aspect, value, sentence, repo)
        or _may_mean_another(sentence, governing, repo)
        or sentence.says(_LOOSELY)
        or not stance_at(sentence, *found.span()).is_asserted
    ):
        return None
    stated = others[0]._replace(value=_as_set(value, others[0]))
    return Condition(found[0], str(stated), still_set(stated, stated.value), str(others[0]))


def _settings(aspect: Aspect, sentence: Passage, repo: Repo) -> list[Setting]:
    """Those that may decide it: not, for a rule about Ruby, the settings for JavaScript."""
    meant = _languages(sentence.text) or _languages(sentence.titles)
    settings = (
        each
        for name in aspect.names
        for each in repo.tooling.settings.get(name, ())
        if not isinstance(each.value, list) and not (meant and _languages(each.file) - meant)
    )
    return sorted(settings, key=lambda each: each.file.count("/"))


def _languages(text: str) -> set[tuple[str, ...]]:
    return {each for each, words in _LANGUAGES.items() if re.search(words, text, re.IGNORECASE)}


def _may_mean_another(sentence: Passage, governing: str, repo: Repo) -> bool:
    """Whether a rule that names no language could be about one that these settings leave alone."""
    if _languages(sentence.text + sentence.titles):
        return False
    unset = _LANGUAGES.keys() - _languages(governing)
    return any(next(repo.paths.nearest(sentence.folder, *manifests), None) for manifests in unset)


def _meaning(aspect: Aspect, setting: Setting) -> str:
    value = spelt(setting.value).lower()
    return aspect.meanings.get(value, value)


def _set_to(aspect: Aspect, value: str, sentence: Passage, repo: Repo) -> Setting | None:
    def fitness(setting: Setting) -> tuple[bool, bool]:
        tool = re.sub(r"^.*/|^\.|rc\b.*|(?<=\w)\..*", "", setting.file)
        return sentence.is_under(setting.file), tool in sentence.context.lower()

    agreeing = (
        each for each in _settings(aspect, sentence, repo) if _meaning(aspect, each) == value
    )
    return max(agreeing, key=fitness, default=None)


def _as_set(value: str, like: Setting) -> object:
    """A stated value, in the terms of the setting that contradicts it."""
    if spelt(like.value) in ("true", "false"):
        return spelt(like.value) == "false"
    return int(value) if value.isdigit() else {"no": "asNeeded", "with": "always"}.get(value, value)
