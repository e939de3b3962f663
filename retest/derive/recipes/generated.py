"""Rules against editing what a tool writes."""

import posixpath
import re
from collections.abc import Iterator
from statistics import fmean

from retest.derive.derived.statement import Condition, Mention, Statement, word
from retest.derive.derived.survey import Survey
from retest.derive.derived.tooling import read_all
from retest.probes import Exists, Matches, Probe

MOST_PATHS = 8
MOST_SAMPLES = 30

_GENERATED = (
    r"(?i)generated\b|\bregenerat|\boverwritten\b|\bbuild (?:output|artifact)"
    r"|\b(?:is|are) (?:produced|built|written|rendered|compiled|synced) (?:by|from)\b"
)
_IS_GENERATED = re.compile(r" (?:is|are) (?:\w+ly |auto-?)?generated\b")
_HANDS_OFF = (
    r"(?i)(?:\bnot|n['\u2019]t|\bnever|\bavoid)\W+(?:\w+\W+){0,3}?(?:edit|modif|touch|chang|updat"
    r"|add)|by hand|hand.edit|manually"
)
_MARKER = r"(?i)\A[\s\S]{0,800}?((auto|@|ally |is )-?generated|generated (by|from)|do not edit)"
_PATH = re.compile(r"(?=.*[./])[\w@*.{},/-]+")
_UNQUOTED_FILE = re.compile(r"(?<![^\s*])\w[\w/-]{1,200}\.[a-z]{2,4}(?![\w/(-])")
_LOCK_FILE = re.compile(r"[.-]lock\b|\.sum$")
_SOURCE_OF = re.compile(r"(?i)\b(?:from|by|via|with|edit|update|modify|change|see)\s+(?:the\s+)?$")
# Each tool that writes a changelog, or demands an entry: its settings file, and a word in that.
_CHANGELOG_TOOLS: tuple[tuple[str, str], ...] = (
    (".changeset/config.json", "changelog"),
    ("release-please-config.json", "packages"),
    (".craft.yml", "auto"),
    ("cliff.toml", "changelog"),
    ("release-plz.toml", "changelog"),
    (".changie.yaml", "changesDir"),
    ("towncrier.toml", "towncrier"),
    ("pyproject.toml", "tool.towncrier"),
    ("pyproject.toml", "tool.semantic_release"),
    ("package.json", "@semantic-release/changelog"),
)


def generated_files(statement: Statement, survey: Survey) -> Iterator[Condition]:
    context = statement.context
    if not (re.search(_HANDS_OFF, context) or _IS_GENERATED.search(statement.text)):
        return
    said = re.search(_GENERATED, context) is not None
    if not (statement.says(_GENERATED) or statement.says(_HANDS_OFF)):
        return
    paths = [span for span in statement.spans if _PATH.fullmatch(span.text)]
    paths += (Mention(each[0], *each.span()) for each in _UNQUOTED_FILE.finditer(statement.prose))
    if not re.search(_HANDS_OFF, context):
        paths = [span for span in paths if _IS_GENERATED.match(statement.text, span.end)]
    for span in paths[:MOST_PATHS]:
        is_input = _SOURCE_OF.search(statement.prose, 0, span.start)
        is_subject = said or statement.says(r"(?:not|never) be (?:edit|modif|touch|chang)")
        if (is_input or not is_subject) and not statement.forbids(span.start):
            continue
        path = span.text.removeprefix("./")
        if probes := _signs_of_generation(path, statement.folder, survey, said):
            yield Condition(span.text, f"`{span.text}` is generated", probes)


def changelog(statement: Statement, survey: Survey) -> Iterator[Condition]:
    tools = _CHANGELOG_TOOLS
    if found := re.search(r"(?i)\bchangesets?\b", statement.text):
        tools = _CHANGELOG_TOOLS[:1]
        fits = statement.asserts(*found.span())
    elif found := re.search(r"(?i)\bchangelog\b", statement.text):
        fits = statement.says(r"generated|automatic|release-please|\bby hand|manually")
    if not (found and fits):
        return

    def look(survey: Survey) -> tuple[Probe, ...] | None:
        for file, sign in tools:
            if file in survey.tree.files and sign in survey.tooling.get(file, ""):
                return Exists(file), Matches(file, word(sign))
        return None

    # Some other tool may have taken over, and then the rule still has its reason.
    if probes := survey.anchored(found[0], look, lambda: not survey.tooling_with(found[0])):
        yield Condition(found[0], "a release tool writes the changelog", probes)


def _signs_of_generation(
    path: str, folder: str, survey: Survey, said: bool
) -> tuple[Probe, ...] | None:
    """Unless it is `said` to be generated, only the plainest signs are taken."""
    if _LOCK_FILE.search(path):
        name = posixpath.basename(path)
        exists = survey.anchored(path, lambda then: then.named(name))
        return (Exists(exists[0]),) if exists else None

    def marked(survey: Survey) -> tuple[Probe, ...] | None:
        return _marked(path, folder, survey, share=0.2 if said else 0.5)

    if probes := marked(survey):
        return probes
    ignored = rf"^/?(\*\*/)?{word(path.strip('/'))}/?\**$"

    def untracked(survey: Survey) -> tuple[Probe, ...] | None:
        listed = re.search(ignored, survey.ignore_rules, re.MULTILINE)
        return (Matches(".gitignore", ignored),) if listed else None

    if said or path.endswith("/"):
        probes = survey.anchored(path, untracked, lambda: path.strip("/") in survey.tree.folders)
    # A file that has lost its marker is no longer generated, whichever script still names it.
    probes = probes or survey.earlier(path, marked)
    if probes or not said:
        return probes
    return survey.anchored(
        path,
        lambda then: _written_by_script(path, then),
        lambda: not survey.tooling_with(posixpath.basename(path.rstrip("/*"))),
    )


def _marked(path: str, folder: str, survey: Survey, share: float) -> tuple[Probe, ...] | None:
    """One stray header does not make a folder generated: a `share` of its files must have one."""
    tree = survey.tree
    for place in dict.fromkeys((posixpath.join(folder, path.strip("/")), path.strip("/"))):
        if place in tree.files:
            pattern, files = place, [place]
        elif "/" not in path and "*" not in path and survey.named(path):
            pattern, files = f"**/{path}", survey.named(path)
        else:
            pattern = place if "/" in path or place in tree.folders else f"**/{path}"
            pattern += "/**" if place in tree.folders else ""
            files = survey.matching(pattern)
        sample = read_all(tree, files[:: len(files) // MOST_SAMPLES + 1]).values()
        if sample and fmean(bool(re.search(_MARKER, text)) for text in sample) >= share:
            return Exists(pattern), Matches(pattern, _MARKER)
    return None


def _written_by_script(path: str, survey: Survey) -> tuple[Probe, ...] | None:
    target = path.rstrip("/*")
    if "/" not in target:  # a bare name, such as README.md, is in many scripts that only read it
        return None
    writes = re.compile(rf"(?im)^.*(?:gen|out|>|write).*{re.escape(target)}")
    for file in survey.tooling_with(target):
        text = survey.tooling[file]
        if target in text and ("gen" in file.lower() or writes.search(text)):
            return Exists(file), Matches(file, word(target))
    return None
