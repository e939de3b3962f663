"""Which of the numbers in a program's `--version` banner is its own version."""

import re
from collections.abc import Iterator
from itertools import dropwhile
from typing import NamedTuple

from retest.language.shell import scripts_in
from retest.model.output import printable
from retest.model.versions import dotted_versions, version_in

_READ = 20_000  # characters
_REMARK = re.compile(
    r"(?i)^\W*(?:[\w.-]+:? )?(?:warn|notice\b|note:|hint:|picked up )|warning:|deprecated"
    r"|(?:update|new version|new release).{0,40}available|^\W*(?:copyright|licen[sc]e)"
    r"|licen[sc]e,? v(?:ersion )?\d"
)
_PLACE = re.compile(r"(?<![^\s'\"(=])(?:[~.]{0,2}/|\w{1,9}://)\S+")  # a path or a URL
_ASIDE = re.compile(r"\([^()]*\)")
_CALLED_A_VERSION = re.compile(r'(?i)(?:\bversion:? "?|(?<=[a-z]) (?=\w+$))v?(\d{1,18})(?![\w.,-])')
_FIELD = re.compile(r"\s*\w[\w ]{0,30}: ")
_ECHOED_COMMAND = re.compile(r"[$>] \S")
_TIME_TAKEN = re.compile(r"\bin \d+\.\d+ ?m?s\b")
_SUFFIX = re.compile(r"[-+~][\w.+~-]*")
_MADE_WITH = re.compile(r"\b(?:built|compiled|using|with)\b")
_WORD = re.compile(r"v\d+\b|[a-z](?:[\w+-]*[a-z+])?")  # `python3` says `Python`; `v8` is a name
_ASKS = re.compile(r"-{0,2}version|-v")
_NAMES_NOTHING = {"v", "ver", "version", "release", "distrib", "distribution"}


class _Mention(NamedTuple):
    version: str
    label: list[str]  # the words before it that may say whose it is
    is_field: bool  # as in `Java version: 17.0.2`
    ends_line: bool


def numbers_by_line(output: str) -> set[str]:
    """The different numbers that its lines could be taken to give as a version."""
    return set(filter(None, map(version_in, _lines(output))))


def versions_printed(output: str, command: str) -> list[str]:
    """One, unless it is in doubt which is meant."""
    lines = _after_launcher(_lines(output))
    bare = [_ASIDE.sub("", line) for line in lines]
    if mentions := [each for line in bare for each in _mentions(line)]:
        return list(dict.fromkeys(each.version for each in _own(mentions, command)))
    # A whole number, which an aside may spell out: `perl 5 (v5.36.0)`.
    whole, any_one = version_in("\n".join(bare)), version_in("\n".join(lines))
    agree = not (whole and any_one) or any_one.partition(".")[0] == whole
    return [each for each in (None if agree else whole, any_one) if each]


def _own(mentions: list[_Mention], command: str) -> list[_Mention]:
    """Those that may be the program's own, by the surest sign that there is."""
    first = mentions[0]
    asked, others = _names(command)
    if named := [
        each
        for each in mentions
        if asked.intersection(each.label) or (not each.label and (each is first or each.ends_line))
    ]:
        return named
    if any(_is_short_for(name, first.label) for name in asked | others):
        return [each for each in mentions if each.label == first.label]
    # The fields under a headline are about other things.
    return [each for each in mentions if first.is_field or not each.is_field]


def _lines(output: str) -> list[str]:
    lines = printable(output[:_READ]).splitlines()
    kept = (line for line in lines if not _REMARK.search(_ASIDE.sub("", line)))
    return [_TIME_TAKEN.sub("", _PLACE.sub("", line)) for line in kept]


def _after_launcher(lines: list[str]) -> list[str]:
    """A launcher gives its own version, or the project's, and then the command that it runs."""
    echoes = (number for number, line in enumerate(lines, 1) if _ECHOED_COMMAND.match(line))
    return lines[max(echoes, default=0) :]


def _mentions(line: str) -> Iterator[_Mention]:
    field = _FIELD.match(line)
    label = _label(field[0]) if field else []
    end = 0
    for found in dotted_versions(line) or _CALLED_A_VERSION.finditer(line):
        if found.start() < end:  # within the suffix of the one before
            continue
        before = line[end : found.start()]
        if end and _MADE_WITH.search(before):
            return
        words = _label(before.rpartition("{")[2])
        # With no name of its own, it is a second version of the same thing.
        label = (words or label) if end else list(dict.fromkeys(label + words))
        end = (_SUFFIX.match(line, found.end()) or found).end()
        yield _Mention(found[found.lastindex or 0], label, bool(field), not line[end:].strip())


def _label(text: str) -> list[str]:
    return [word for word in _WORD.findall(text.lower()) if word not in _NAMES_NOTHING][-3:]


def _names(command: str) -> tuple[set[str], set[str]]:
    """What is asked for its version, and the other names, such as a launcher's.

    `python3 -m pip --version` asks `pip`, and `kubectl version --client` also asks `client`.
    """
    asked: list[str] = []
    others: list[str] = []
    for each in (each for script in scripts_in(command) for each in script.commands):
        if each.program in ("echo", "printf"):
            continue
        words = [word.value.rpartition("/")[2].lower() for word in each.words]
        question = next((at for at, word in enumerate(words) if _ASKS.fullmatch(word)), 1)
        operands = [word for word in words[:question] if not word.startswith("-")]
        asked += operands[-1:] + [word for word in words if word.startswith("--")]
        others += operands[:-1]
    return _first_words(asked), _first_words(others)


def _first_words(texts: list[str]) -> set[str]:
    return {found[0] for text in texts if (found := _WORD.search(text))} - _NAMES_NOTHING


def _is_short_for(name: str, label: list[str]) -> bool:
    """As `ssh` is for `OpenSSH`, and `mvn` for `Apache Maven`."""
    from_its_initial = " ".join(dropwhile(lambda word: word[0] != name[0], label))
    letters = iter(from_its_initial)
    in_order = all(letter in letters for letter in name if letter.isalpha())
    return in_order or any(name in word for word in label)
