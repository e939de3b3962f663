"""Rules that wait on an issue or a pull request."""

import re
from collections.abc import Iterator

from retest.derive.recipes.condition import Condition
from retest.language.cues import cue
from retest.language.prose import Mention, Passage
from retest.language.stance import Stance
from retest.model.issue import Address, Forge
from retest.probes import Issue
from retest.repo.view import Repo


def awaited_issue(sentence: Passage, repo: Repo) -> Iterator[Condition]:
    """Only where it is one. A rule that merely cites an issue may well outlive its closing."""
    lasting = cue("issues.until_mended").search(sentence.prose)
    if not (lasting or sentence.says("issues.awaiting")) or sentence.says("issues.settled"):
        return
    named = _issues_in(sentence, repo)
    awaited = {at: words for words, at in named if _is_awaited(words, lasting)}
    if lasting and not named and _is_of_a_known_bug(sentence, lasting):
        # "Keep it until upstream fixes that. See org/repo#12."
        awaited = {
            at: sentence.at(*lasting.span()) for _, at in _issues_in(sentence.surroundings, repo)
        }
    if len(awaited) == 1:
        ((address, words),) = awaited.items()
        yield Condition(words.text, f"{address} is not fixed", (Issue(address.url),))


def _is_awaited(words: Mention, lasting: re.Match[str] | None) -> bool:
    sentence = words.passage
    if Stance(words).is_example:
        return False
    if lasting:  # it is what gets mended, or else is cited after that
        is_within = words.opening <= lasting.end() + len(" `")
        return words.start > lasting.start() and (
            is_within or _is_of_a_known_bug(sentence, lasting)
        )
    leads = cue("issues.awaiting").finditer(sentence.text, 0, words.end)
    return any(lead.end() >= words.start for lead in leads)


def _is_of_a_known_bug(sentence: Passage, lasting: re.Match[str]) -> bool:
    end = lasting.end() + len(" upstream")
    return bool(cue("issues.of_a_known_bug").search(sentence.prose, lasting.start(), end))


def _issues_in(passage: Passage, repo: Repo) -> list[tuple[Mention, Address]]:
    """A link's target outranks its words."""
    linked = [
        (passage.at(start, start + len(words)), target)
        for words, target in passage.links
        if (start := passage.text.find(words)) >= 0
    ]
    written = [
        (passage.at(*found.span()), found[0])
        for found in cue("issues.reference").finditer(passage.text)
        if not any(link.start <= found.start() < link.end for link, _ in linked)
    ]
    return [(words, at) for words, name in (*linked, *written) if (at := _address(name, repo))]


def _address(name: str, repo: Repo) -> Address | None:
    if "://" in name:
        address = Address.of(name)
        # Gitea and others spell an address as GitHub does, and have another API.
        is_known = address and (address.forge is Forge.GITLAB or address.host == "github.com")
        return address if is_known else None
    project, _, number = name.partition("#")
    on_gitlab = repo.tree.exists(".gitlab-ci.yml") and not repo.tree.exists(".github")
    if on_gitlab or repo.tree.exists(project):  # on which server is unknown; or it is a file's line
        return None
    return Address.of(f"https://github.com/{project}/issues/{number}")
