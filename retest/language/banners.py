"""Which of the numbers in a program's `--version` banner is its own version."""

import re
from typing import NamedTuple

from retest.language.shell import scripts_in
from retest.model.output import printable
from retest.model.versions import dotted_versions, version_in

_READ = 20_000  # characters
_REMARK = re.compile(
    r"(?i)^\W*(?:[\w.-]+:? )?(?:warn|notice\b|note:|hint:|picked up )|warning:|deprecated"
    r"|(?:update|new version|new release).{0,40}available|^\W*(?:copyright|licen[sc]e)"
)
_PLACE = re.compile(r"(?<![^\s'\"(=])(?:[~.]{0,2}/|\w{1,9}://)\S+")  # a path or a URL
_ASIDE = re.compile(r"\([^()]*\)")
_CALLED_A_VERSION = re.compile(r'(?i)(?:\bversion:? "?|(?<=[a-z]) (?=\w+$))v?(\d{1,18})(?![\w.,-])')
_FIELD = re.compile(r"\s*\w[\w ]{0,30}: ")


class _Mention(NamedTuple):
    version: str
    label: str  # the two words before it
    is_field: bool  # as in `Java version: 17.0.2`


def numbers_by_line(output: str) -> set[str]:
    """The different numbers that its lines could be taken to give as a version."""
    return set(filter(None, map(version_in, _lines(output))))


def versions_printed(output: str, command: str) -> list[str]:
    """One, unless it is in doubt which is meant."""
    lines = _lines(output)
    bare = [_ASIDE.sub("", line) for line in lines]
    mentions = _mentions(bare)
    if not mentions:  # a whole number, which an aside may spell out: `perl 5 (v5.36.0)`
        whole, any_one = version_in("\n".join(bare)), version_in("\n".join(lines))
        agree = not (whole and any_one) or any_one.partition(".")[0] == whole
        return [each for each in (None if agree else whole, any_one) if each]
    names = _names(command)
    named = [each for each in mentions if any(name in each.label for name in names)]
    if not mentions[0].is_field:  # the fields under a headline are about other things
        mentions = [each for each in mentions if not each.is_field]
    return list(dict.fromkeys(each.version for each in named or mentions))


def _lines(output: str) -> list[str]:
    lines = printable(output[:_READ]).splitlines()
    return [_PLACE.sub("", line) for line in lines if not _REMARK.search(_ASIDE.sub("", line))]


def _mentions(lines: list[str]) -> list[_Mention]:
    mentions = []
    for line in lines:
        start = 0
        for found in dotted_versions(line) or _CALLED_A_VERSION.finditer(line):
            words = re.findall(r"[a-z]{2,}", line[start : found.start()].lower())
            label = " ".join([word for word in words if word != "version"][-2:])
            version = found[found.lastindex or 0]
            mentions.append(_Mention(version, label, bool(_FIELD.match(line))))
            start = found.end()
    return mentions


def _names(command: str) -> set[str]:
    """What the programs that it runs may call themselves: `python3` says `Python`."""
    commands = (each for script in scripts_in(command) for each in script.commands)
    words = (
        word.value.rpartition("/")[2].lower()
        for each in commands
        if each.program not in ("echo", "printf")
        for word in each.words
    )
    return {found[0] for word in words if (found := re.match(r"[a-z]{2,}", word))} - {"version"}
