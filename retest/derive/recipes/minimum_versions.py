"""Statements of the oldest version of a language that a project supports."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from retest.derive.recipes.condition import Condition
from retest.language.prose import Passage
from retest.language.stance import stance_at
from retest.model.versions import in_range, lowest, overlap
from retest.probes import Matches
from retest.repo.view import Repo
from retest.system.patterns import word


class Runtime(NamedTuple):
    manifest: str
    key: str  # a pattern for what comes before the range


_RUNTIMES = {
    "node": Runtime("package.json", r'"node":\s*"'),
    "pnpm": Runtime("package.json", r'"pnpm":\s*"'),
    "python": Runtime("pyproject.toml", r"""^(?:requires-)?python\s*=\s*["']"""),
    "go": Runtime("go.mod", r"^go "),
    "rust": Runtime("Cargo.toml", r'^rust-version\s*=\s*"'),
    "php": Runtime("composer.json", r'"php":\s*"'),
    "ruby": Runtime("*.gemspec", r"""required_ruby_version\s*=\s*["']"""),
    "java": Runtime("pom.xml", r"<(?:maven\.compiler\.(?:release|source)|java\.version)>"),
}
_OLDER_MANIFESTS = {
    "python": tuple(
        Runtime(name, r"""python_requires\s*=\s*["']?""") for name in ("setup.py", "setup.cfg")
    )
}
_VERSION_FILES = {
    "node": (Runtime(".nvmrc", "^"), Runtime(".node-version", "^")),
    "pnpm": (Runtime("package.json", '"pnpm@'),),
    "python": (Runtime(".python-version", "^"),),
    "ruby": (Runtime(".ruby-version", "^(?:ruby-)?"),),
    "rust": (Runtime("rust-toolchain.toml", r'^channel\s*=\s*"'),),
}
_TOOL_LISTS = (".tool-versions", "mise.toml", ".mise.toml")
_BY_MAJOR = ("node", "pnpm", "java")
_IN_USE = r"\b(?:targets?|requires?|required|uses?|pins|pinned|language|runtime|version|written)\b"
_STATED = re.compile(
    r"(?<![\w/.-])(?P<runtime>(?i:node(?:\.?js)?|pnpm|python|golang|rust|php|ruby|java|msrv)|Go)\b"
    r"(?:[\s*_`:|(@]|(?i:versions?|runtime|requirements?|minimum|required|support(?:ed)?|is)\b){1,12}"
    r"(?P<sign>>=|\u2265|\^)?\s?v?(?P<version>\d{1,2}(?:\.\d{1,3}){0,2})(?:\.x)?(?!\.?\w)"
    r"(?P<onwards>\+|[`*]*\s+(?:or|and)\s+(?:later|newer|higher|above|up|greater)"
    r"|\s?(?:-|\u2013|to|through)\s?\d+\.\d+)?"
)
_MINIMUM = r"\b(?:minimum|at least|oldest|lowest|msrv|floor|newer than)\b"
_SUPPORTED = re.compile(
    r"(?i)\b(?:supports?|supporting|compatib(?:le|ility) with|(?:must|should) (?:run|work) on"
    r"|down to)[\s*`]+$"
)
# "Python 3.10+ syntax" and "built into Node 18+" are about the language, not the project.
_OF_A_FEATURE = re.compile(
    r"(?i)[`*)]*\s+(?:\w+\s+)?(?:syntax|features?|style|typ(?:e|es|ing)|idioms?|generics|unions?"
    r"|built-?ins?|only|has|adds|provides|supports|ships|includes|apis?|stdlib|`)"
)
_FEATURE_OF = re.compile(
    r"(?i)(?:\b(?:in|into|since|from|on|for|modern|(?:bundled|ships|comes|included) with)\s+[*`]*"
    r"|`\s*(?:\(|needs|requires|is)\s*)$"
)


def floor(sentence: Passage, repo: Repo) -> Iterator[Condition]:
    for found in _STATED.finditer(sentence.text):
        name = re.sub(r"\.?js|lang", "", found["runtime"].lower()).replace("msrv", "rust")
        is_floor = found["sign"] or found["onwards"] or sentence.says(_MINIMUM)
        is_floor = is_floor or _SUPPORTED.search(sentence.text, 0, found.start())
        too_vague = name not in _BY_MAJOR and "." not in found["version"]
        if too_vague or _is_about_a_feature(found, sentence):
            continue
        if is_floor:
            runtimes = (_RUNTIMES[name], *_OLDER_MANIFESTS.get(name, ()))
            runtime = next((each for each in runtimes if _floors(each, repo)), runtimes[0])
            yield from _against_manifests(found, runtime, sentence, repo)
        elif sentence.says(_IN_USE) or len(sentence.text.split()) < 6:
            yield from _against_version_files(found, name, sentence, repo)


def _against_manifests(
    found: re.Match[str], runtime: Runtime, sentence: Passage, repo: Repo
) -> Iterator[Condition]:
    series = ".".join(found["version"].split(".")[:2])
    if runtime.manifest == "package.json" and series.endswith(".0"):
        series = series.removesuffix(".0")
    floors = _floors(runtime, repo)
    manifest = max(filter(sentence.is_under, floors), key=len, default=None)
    if manifest is None:
        return
    range = floors[manifest]
    probe = Matches(
        manifest, rf"{runtime.key}[\^~>= v]*{word(series)[2:]}", f"{found['runtime']} {series}"
    )
    premise = f"{manifest} supports {found['runtime']} from {series}"
    if re.search(probe.matches, repo.tooling.text(manifest), re.MULTILINE):
        yield Condition(found[0], premise, (probe,))
        return

    def agreed(repo: Repo) -> bool:
        return in_range(lowest(_floors(runtime, repo).get(manifest, "*")), series)

    # Contributors may well need a newer version than users do, so only a raised floor counts.
    raised = in_range(lowest(range), f">{series}")
    is_limit = sentence.text.endswith("newer than ", 0, found.start())
    if raised and (is_limit or stance_at(sentence, *found.span()).is_asserted):
        elsewhere = any(in_range(lowest(each), series) for each in floors.values())
        if not elsewhere or repo.earlier(found[0], agreed):
            seen = f"{manifest} asks for {found['runtime']} {range}"
            yield Condition(found[0], premise, (probe,), seen)


def _against_version_files(
    found: re.Match[str], name: str, sentence: Passage, repo: Repo
) -> Iterator[Condition]:
    """A bare "Node 20" may mean any of these files, so it is false once it has left them all."""
    series = re.escape(".".join(found["version"].split(".")[: 1 if name in _BY_MAJOR else 2]))
    files = (*_VERSION_FILES.get(name, ()), _RUNTIMES[name])
    files += tuple(Runtime(file, rf"^{name}(?:js|lang)?[ =]+[\"']?") for file in _TOOL_LISTS)

    def look(repo: Repo) -> Matches | None:
        for file, key in files:
            pattern = rf"{key}[\^~>= v]*{series}\b"
            for path in repo.paths.nearest(sentence.folder, file):
                if re.search(pattern, repo.tooling.text(path), re.MULTILINE):
                    return Matches(path, pattern, found[0])
        return None

    def still_allowed() -> bool:
        ranges = _floors(_RUNTIMES[name], repo).values()
        return any(overlap(each, found["version"]) for each in ranges)

    now = look(repo)
    probe = now or (stance_at(sentence, *found.span()).is_asserted and repo.earlier(found[0], look))
    if not probe or probe.file not in repo.tooling.texts:
        return
    if now or probe.file in sentence.context or not still_allowed():
        seen = (
            None
            if now
            else f"{probe.file} no longer asks for {found['runtime']} {found['version']}"
        )
        yield Condition(found[0], f"{probe.file} asks for {found[0]}", (probe,), seen, False)


def _is_about_a_feature(found: re.Match[str], sentence: Passage) -> bool:
    if sentence.says(r"\b(?:oldest|minimum|lowest)\b[^.;]{0,30}\bsupport"):
        return False
    before = _FEATURE_OF.search(sentence.text, 0, found.start())
    supported = sentence.says(r"\b(?:runs?|works?|written|support|compatible)\w* (?:on|in|for)")
    return bool(_OF_A_FEATURE.match(sentence.text, found.end()) or (before and not supported))


def _floors(runtime: Runtime, repo: Repo) -> dict[str, str]:
    """The range that each manifest asks for."""
    pattern = re.compile(rf"{runtime.key}([\^~>= v]*\d(?:(?!</)[^\"'\n/])*)", re.MULTILINE)
    ranges = {}
    for path, text in repo.tooling.texts.items():
        if path.endswith(runtime.manifest.lstrip("*")) and (found := pattern.search(text)):
            try:
                lowest(found[1])
            except ValueError:
                continue
            ranges[path] = found[1].strip()
    return ranges
