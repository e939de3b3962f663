"""Rules against editing what a tool writes."""

import posixpath
import re
from collections.abc import Iterator
from statistics import fmean

from retest.derive.recipes.condition import Condition, Probes, still_has
from retest.language.cues import cue
from retest.language.prose import Mention, Passage
from retest.language.stance import Stance, stance_at
from retest.probes import Exists, Matches
from retest.repo.ecosystems import is_lock_file
from retest.repo.tooling import read_all
from retest.repo.tools import KNOWN
from retest.repo.view import Repo
from retest.system.patterns import word

MOST_PATHS = 8
MOST_SAMPLES = 30

# It goes into a probe, and so into stored fingerprints: it can't be respelt.
_MARKER = r"(?i)\A[\s\S]{0,800}?((auto|@|ally |is )-?generated|generated (by|from)|do not edit)"


def generated_files(sentence: Passage, repo: Repo) -> Iterator[Condition]:
    if not (sentence.says("generated.said") or sentence.says("generated.hands_off")):
        return
    hands_off = cue("generated.hands_off").search(sentence.context)
    said = cue("generated.said").search(sentence.context) is not None
    is_subject = said or sentence.says("generated.not_to_be_edited")
    paths = [
        span
        for span in _paths_in(sentence)
        if hands_off or cue("generated.is_generated").match(sentence.text, span.closing)
    ]
    for span in paths[:MOST_PATHS]:
        is_input = cue("generated.source").search(sentence.prose, 0, span.opening)
        if (is_input or not is_subject) and not Stance(span).is_banned:
            continue
        path = span.text.removeprefix("./")
        if probes := _signs_of_generation(path, sentence.folder, repo, said):
            yield Condition(span.text, f"`{span.text}` is generated", probes)


def changelog(sentence: Passage, repo: Repo) -> Iterator[Condition]:
    writers = list(KNOWN.changelog_writers.values())
    if found := cue("generated.changeset").search(sentence.text):
        writers = [KNOWN.changelog_writers["changesets"]]
        fits = stance_at(sentence, *found.span()).is_asserted
    elif found := cue("generated.changelog").search(sentence.text):
        by_hand = cue("generated.by_hand").search(sentence.text)
        is_ordered_by_hand = by_hand and stance_at(sentence, *by_hand.span()).is_asserted
        fits = sentence.says("generated.by_a_tool") and not is_ordered_by_hand
    if not (found and fits):
        return

    def look(repo: Repo) -> Probes | None:
        for file, sign in (each for writer in writers for each in writer.items()):
            if file in repo.tree.files and sign in repo.tooling.text(file):
                return still_has(file, word(sign), f"`{sign}`")
        return None

    # Some other tool may have taken over, and then the rule still has its reason.
    if probes := repo.now_or_earlier(found[0], look, lambda: not repo.tooling.naming(found[0])):
        is_reason = sentence.says("generated.by_a_tool") or sentence.says(
            "generated.needs_an_entry"
        )
        yield Condition(found[0], "a release tool writes the changelog", probes, None, is_reason)


def _paths_in(sentence: Passage) -> Iterator[Mention]:
    yield from (span for span in sentence.code_spans if cue("generated.path").fullmatch(span.text))
    yield from (name for name, _ in sentence.find(cue("generated.unquoted_file")))


def _signs_of_generation(path: str, folder: str, repo: Repo, said: bool) -> Probes | None:
    """Unless it is `said` to be generated, only the plainest signs are taken."""
    if is_lock_file(path):
        name = posixpath.basename(path)
        exists = repo.now_or_earlier(path, lambda then: then.paths.named(name))
        return (Exists(exists[0]),) if exists else None

    def marked(repo: Repo) -> Probes | None:
        return _marked(path, folder, repo, share=0.2 if said else 0.5)

    if probes := marked(repo):
        return probes
    ignored = rf"^/?(\*\*/)?{word(path.strip('/'))}/?\**$"

    def untracked(repo: Repo) -> Probes | None:
        listed = re.search(ignored, repo.paths.read(".gitignore") or "", re.MULTILINE)
        return (Matches(".gitignore", ignored, f"a line for {path}"),) if listed else None

    if said or path.endswith("/"):
        probes = repo.now_or_earlier(path, untracked, lambda: path.strip("/") in repo.tree.folders)
    # A file that has lost its marker is no longer generated, whichever script still names it.
    probes = probes or repo.earlier(path, marked)
    if probes or not said:
        return probes
    return repo.now_or_earlier(
        path,
        lambda then: _written_by_script(path, then),
        lambda: not repo.tooling.naming(posixpath.basename(path.rstrip("/*"))),
    )


def _marked(path: str, folder: str, repo: Repo, share: float) -> Probes | None:
    """One stray header does not make a folder generated: a `share` of its files must have one."""
    tree = repo.tree
    for place in dict.fromkeys((posixpath.join(folder, path.strip("/")), path.strip("/"))):
        if place in tree.files:
            pattern, files = place, [place]
        elif "/" not in path and "*" not in path and repo.paths.named(path):
            pattern, files = f"**/{path}", repo.paths.named(path)
        else:
            pattern = place if "/" in path or place in tree.folders else f"**/{path}"
            pattern += "/**" if place in tree.folders else ""
            files = repo.paths.files_matching(pattern)
        sample = read_all(tree, files[:: len(files) // MOST_SAMPLES + 1]).values()
        if sample and fmean(bool(re.search(_MARKER, text)) for text in sample) >= share:
            note = "a note near its top that it is generated"
            return Exists(pattern), Matches(pattern, _MARKER, note)
    return None


def _written_by_script(path: str, repo: Repo) -> Probes | None:
    target = path.rstrip("/*")
    if "/" not in target:  # a bare name, such as README.md, is in many scripts that only read it
        return None
    writes = re.compile(rf"(?im)^.*(?:gen|(?<![a-z])out|>|write).*{re.escape(target)}")
    for file in repo.tooling.naming(target):
        text = repo.tooling.text(file)
        if target in text and ("gen" in file.lower() or writes.search(text)):
            return still_has(file, word(target), f"`{target}`")
    return None
