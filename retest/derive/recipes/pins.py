"""Statements about the version of a dependency."""

import re
from collections.abc import Iterator
from functools import partial

from retest.derive.recipes.condition import Condition, still_has
from retest.language.prose import Passage
from retest.language.stance import stance_at
from retest.model.evidence import Outcome
from retest.probes import Dependency, observe_all
from retest.repo.view import Repo

_NAME = r"(?<![\w@/.-])[`*]{0,3}(?P<name>@?[A-Za-z][\w./-]{1,60})[`*]{0,3}"
_NUMBER = r"\d{1,4}(?:\.\d{1,4}){0,2}"
_VERSION = (
    r"(?:version\s+)?[`*]{0,3}(?P<sign><=?|==?|[~^])?\s?v?"
    rf"(?P<version>{_NUMBER})(?:\.x)?(?!\.?[\w%-])"
    r"(?! ?(?i:m?s|sec\w*|minutes?|[kmg]i?b|per|lines|items|times)\b)"
)
_BOUND = r"(?P<bound>to|at|on|below|under|past|beyond|above)"
_FILLER = (
    r"(?:is|stays?|remains?|must|should|be|currently|intentionally|deliberately|temporarily"
    r"|version|gem|crate|package|library|dependency)"
)
_PINS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"{_NAME}\s+(?:{_FILLER}\s+){{0,4}}"
        rf"(?:pinned|held|locked|capped|frozen|kept|stuck|(?:stay|remain)s?(?= (?:at|on|below)))"
        rf"(?:\s+back)?\s+(?:{_BOUND}\s+)?{_VERSION}",
        r"\b(?P<order>pins?|keep|hold|(?:stay|remain|stuck) on|stick (?:to|with)"
        rf"|(?:not|never|n't) (?:upgrade|bump|update))\s+{_NAME}"
        rf"(?:\s+pinned)?(?:\s+{_BOUND}\s+|\s*|@){_VERSION}",
        rf"\bpinned\s+(?:(?P<bound>to|at)\s+)?{_NAME}(?:@|\s*){_VERSION}",
        rf"{_NAME}(?:@|\s*){_VERSION}[`*]*\s+(?:is\s+|\()pinned\b(?P<bound>)",
    )
]
_OF_PINNING = re.compile(
    r"(?i)\b(?:pinned|held|locked|capped|frozen|fixed at)\b|(?:\bnot|never|n't) (?:upgrade|bump)"
)
_NAME_THEN_VERSION = re.compile(rf"(?={_NAME}(?:@|[^\d.;>]{{0,30}}?)(?<![\w>]){_VERSION}(?!\+))")
_FIXED = re.compile(
    r"(?i)\b(?:(?:broken|bug|buggy|fails?|crash\w*)\b[^.;]{0,60}?\b(?:before|until|below)"
    rf"|fixed in)\s+(?:{_NAME}\s+)??{_VERSION}"
)
_MAJOR = re.compile(
    r"(?<![\w@/.-])(?P<name>[A-Z][A-Za-z]{2,20}(?:\.js| CSS)?)[*`]{0,3} \(?v?(?P<major>[1-9]\d?)"
    r"(?:\.[\dx]{1,3}){0,2}(?![\w+%-]|\.\w| ?(?:or|and|to|/|\u2192|->) ?v?[\dlnah])"
)
_PACKAGE_OF = {
    "next.js": "next",
    "vue.js": "vue",
    "tailwind": "tailwindcss",
    "angular": "@angular/core",
}


def pin(sentence: Passage, repo: Repo) -> Iterator[Condition]:
    found = next(filter(None, (pattern.search(sentence.text) for pattern in _PINS)), None)
    if not found:
        yield from _pinned_in_other_words(sentence, repo)
        return
    name = _PACKAGE_OF.get(found["name"].lower(), found["name"])
    order = (found.groupdict().get("order") or "").lower()
    holds_back = order.startswith("n")
    if stance_at(sentence, *found.span()).is_past or not (
        holds_back or stance_at(sentence, *found.span()).is_asserted
    ):
        return
    bound = (found["bound"] or "").lower()
    if not (repo.dependencies.named(name) or name.lower() in repo.former_dependencies):
        if "." in found["version"] and not holds_back:
            yield from _pinned_in_tooling(found, repo)
        return
    sign = "<" if bound in ("below", "under") or (holds_back and bound == "to") else ""
    sign = found["sign"] or ("<=" if bound in ("past", "beyond", "above") else sign)
    pinned = Dependency(name, sign + found["version"])
    # That an order is obeyed says nothing of its reason. The package that forced the pin does.
    cause = _other_dependency(sentence, repo, name)
    probes = (pinned, Dependency(cause)) if cause else (pinned,)
    premise = f"`{name}` is held at {pinned.range}" + (f" for `{cause}`" if cause else "")
    yield Condition(found[0], premise, probes, is_reason=bool(cause) or order in ("", "pins"))


def _pinned_in_other_words(sentence: Passage, repo: Repo) -> Iterator[Condition]:
    """Which number is the pin is a guess, so the project must once have borne it out."""
    if not _OF_PINNING.search(sentence.context):
        return
    for found in _NAME_THEN_VERSION.finditer(sentence.text):
        name = found["name"]
        if (
            repo.dependencies.named(name)
            and stance_at(sentence, *found.span("version")).is_asserted
        ):
            probe = Dependency(name, (found["sign"] or "") + found["version"])
            words = sentence.text[found.start() : found.end("version")]
            if repo.now_or_earlier(words, partial(_holds, probe)):
                yield Condition(words, f"`{name}` is held", (probe,), is_reason=False)


def _pinned_in_tooling(found: re.Match[str], repo: Repo) -> Iterator[Condition]:
    """A program's version stands beside its name in a task file, a workflow or a Dockerfile."""
    name, version = "[-_]".join(map(re.escape, re.split("[-_]", found["name"]))), found["version"]
    pattern = rf"(?i)\b{name}(?:[-_]version)?\W{{1,6}}v?{re.escape(version)}\b"

    def look(repo: Repo) -> str | None:
        files = repo.tooling.naming(version) + repo.tooling.naming(f"v{version}")
        return next((file for file in files if re.search(pattern, repo.tooling.text(file))), None)

    def gone() -> bool:
        return not any(version in text for text in repo.tooling.texts.values())

    if file := repo.now_or_earlier(found[0], look, gone):
        premise = f"{file} holds {found['name']} at {version}"
        yield Condition(
            found[0],
            premise,
            still_has(file, pattern, f"{found['name']} {version}"),
            is_reason=False,
        )


def upstream_bug(sentence: Passage, repo: Repo) -> Iterator[Condition]:
    found = _FIXED.search(sentence.text)
    if not found:
        return
    named = (found["name"] or "", *(span.text.partition(" ")[0] for span in sentence.code_spans))
    packages = {name for name in named if repo.dependencies.named(name)}
    if len(packages) == 1:
        probe = Dependency(packages.pop(), f"<{found['version']}")
        if _holds(probe, repo) or repo.earlier(found[0], partial(_holds, probe)):
            premise = f"`{probe.dependency}` is older than {found['version']}"
            yield Condition(found[0], premise, (probe,))


def major_version(sentence: Passage, repo: Repo) -> Iterator[Condition]:
    """A line such as "Built with React 18". Minor versions drift too often to be worth a word."""
    for found in _MAJOR.finditer(sentence.text):
        name = found["name"].lower()
        probe = Dependency(_PACKAGE_OF.get(name, name.replace(" ", "")), found["major"])
        if (
            not repo.dependencies.named(probe.dependency)
            or not stance_at(sentence, *found.span()).is_asserted
        ):
            continue
        if sentence.says(r"\b(?:in|since|from|as of|before|after)\s+" + re.escape(found[0])):
            continue
        if _holds(probe, repo) or repo.earlier(found[0], partial(_holds, probe)):
            yield Condition(found[0], f"it uses {found[0]}", (probe,))


def _holds(probe: Dependency, repo: Repo) -> bool:
    return observe_all([probe], repo).outcome is Outcome.HOLDS


def _other_dependency(sentence: Passage, repo: Repo, pinned: str) -> str | None:
    """A package that is blamed for a pin, as in "because typer breaks"."""
    blamed = re.search(
        rf"(?i)(?:\b(?:because|since|until|breaks|for|by|with)|[:;.,\u2014])\s+{_NAME}"
        r"(?:\s+(?:breaks|needs|requires|does|is|fails|crashes|supports|can)|\W*$)",
        sentence.context,
    )
    name = blamed["name"].rstrip(".") if blamed else pinned
    if name.lower() == pinned.lower():
        return None
    required = repo.now_or_earlier(name, lambda then: then.dependencies.named(name))
    return name if required else None
