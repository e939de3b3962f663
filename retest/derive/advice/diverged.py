"""Two copies of a rule, in two files, that no longer say the same."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress

from retest.derive.advice.audiences import audiences
from retest.derive.advice.host_files import HostFiles
from retest.derive.advice.near_copies import Pair, Rule, near_copies
from retest.derive.advice.wording import BAN, telling_words, topic_of
from retest.language.cues import cue
from retest.language.inline import without_code
from retest.model.directive import plain
from retest.model.document import Document
from retest.model.errors import CannotTell
from retest.model.finding import Finding
from retest.repo.files import CommitTree
from retest.repo.history import GitHistory

_SHARED_BY_NO_CHANCE = 8  # telling words
_MOST_LISTED = 3  # for one pair of files; past this, one finding covers them all
_MOST_LINES = 10  # that such a finding names
_LONGEST_QUOTE = 200


def diverged(hosts: HostFiles, told: Collection[tuple[str, int]]) -> Iterator[Finding]:
    """`told`: the lines that have had sharper advice."""
    by_files: dict[tuple[str, str], list[Pair]] = defaultdict(list)
    for pair in _edited_copies(hosts):
        first, copy = pair.first.span, pair.copy.span
        if (first.path, first.line) not in told and (copy.path, copy.line) not in told:
            by_files[copy.path, first.path].append(pair)
    for (path, other), pairs in by_files.items():
        if len(pairs) > _MOST_LISTED:
            lines = sorted(pair.copy.span.line for pair in pairs)
            where = ", ".join(map(str, lines[:_MOST_LINES])) + ", …" * (len(lines) > _MOST_LINES)
            detail = f"{len(lines):,} rules here differ from their copies in {other}: lines {where}"
            yield hosts.advice("diverged", path, lines[0], detail)
        else:
            for one, another, _ in pairs:
                says = f', which says "{one.text}"' if len(one.text) <= _LONGEST_QUOTE else ""
                detail = f"it differs from its copy at {one.span}{says}"
                yield hosts.advice("diverged", path, another.span.line, detail)


def _edited_copies(hosts: HostFiles) -> Iterator[Pair]:
    """Not a paraphrase, nor a second rule on the same pattern, nor the same for another host."""
    history = GitHistory(hosts.tree, hosts.documents)
    for documents in (each for each in audiences(hosts) if len(each) > 1):
        for pair in near_copies([rule for each in documents for rule in _rules_in(each, hosts)]):
            one, other, in_mirrors = pair
            changed = set(one.words) ^ set(other.words)
            if not changed or any(map(cue("rewordings.host").search, changed)):
                continue
            if (
                in_mirrors
                or _differ_in_substance(one, other)
                or _once_read_as(one, other, history, hosts)
                or _once_read_as(other, one, history, hosts)
            ):
                yield pair


def _rules_in(document: Document, hosts: HostFiles) -> Iterator[Rule]:
    blocks = {block.line: block for block in document.blocks}
    for rule in hosts.rules[document.path]:
        if rule.source and (block := blocks.get(rule.source.line)):
            yield Rule(rule.source, rule.rule, telling_words(rule.rule), topic_of(block, document))


def _differ_in_substance(one: Rule, other: Rule) -> bool:
    """One has a condition that the other lacks, or only their code or numbers differ."""
    dropped, added = set(one.words) - set(other.words), set(other.words) - set(one.words)
    is_long = len(set(one.words) - dropped) >= _SHARED_BY_NO_CHANCE
    if not (is_long or one.topic == other.topic):
        return False
    if not (dropped and added) and any(map(cue("rewordings.condition").fullmatch, dropped | added)):
        return True
    prose = {word for rule in (one, other) for word in telling_words(without_code(rule.text))}
    is_reworded = not all(map(cue("rewordings.value").fullmatch, prose & (dropped | added)))
    may_ban_both = BAN in one.words and bool(dropped and added) and not is_long
    return not (is_reworded or may_ban_both)


def _once_read_as(rule: Rule, other: Rule, history: GitHistory, hosts: HostFiles) -> bool:
    """Whether its file had the other's words until it gained its own."""
    with suppress(CannotTell):
        commit, path = history.first_saying(rule.text), rule.span.path
        before = CommitTree(hosts.tree.root, f"{commit}^" if commit else "HEAD", only=[path])
        then = plain(before.read(path) or "")
        return plain(other.text) in then and plain(rule.text) not in then
    return False
