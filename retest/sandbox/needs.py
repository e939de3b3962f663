"""What a command's text shows that it needs from its surroundings."""

import re
from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from retest.language.exit_status import DO_NO_WORK
from retest.language.shell import Command, Script, Word, scripts_in
from retest.language.shell.places import Places
from retest.language.shell.variables import inherited_variables
from retest.system.secrets import SECRET_WORDS

_PLAIN = re.compile(r"[\w./ -]*")
_MOVE_OR_ASK = {"cd", "printenv"}
_SEARCHERS = {"grep", "egrep", "fgrep", "rg", "sed", "awk"}
# With one of these flags, the first operand may be a file's name and not the pattern.
_DISPLACES_PATTERN = re.compile(r"-(?:[a-zA-Z]*[fg]|-file|-regexp|-include$|-glob$|e.)")
_TAKES_A_NAME = {"-name", "-iname", "--exclude"}
# In inline code, a string that is sought in some text.
_STRING = r"""\\?['"][^'"\s]{1,200}['"]"""
_SOUGHT = re.compile(
    rf"{_STRING}\s+(?:not\s+)?in\b"
    rf"|(?:\.(?:(?:starts|ends)[wW]ith|includes|count)|\bre\.(?:search|match|findall))\(r?{_STRING}"
)
_ASKS_A_DAEMON = re.compile(
    r"systemctl|journalctl|docker(?: compose)? (?:build|exec|images?|info|inspect|ps|pull|run|up)\b"
)
_SECRET_SETTING = re.compile(rf"[\w.]{{0,99}}\.\w{{0,99}}(?i:{SECRET_WORDS})\w*")


@dataclass
class Needs:
    variables: list[str]  # that it reads and does not set
    daemons: list[str]  # the calls that ask one
    secret_settings: list[str]  # of git's
    names: dict[str, bool]  # each that may be a path or a program, and whether its content counts
    listed: list[str]  # folders that it looks through


def plain_words(command: str) -> list[str] | None:
    """Its words, if it has no syntax and can need nothing but what they name."""
    words = command.split()
    asks = _ASKS_A_DAEMON.search(" ".join(words)) or "config" in words
    goes_out = any(word.startswith(("/", "..")) or word in _MOVE_OR_ASK for word in words)
    return words if _PLAIN.fullmatch(command) and not (asks or goes_out) else None


def needs_of(command: str) -> Needs:
    scripts = list(scripts_in(command))
    commands = [each for script in scripts for each in script.commands]
    names: dict[str, bool] = {}
    listed: list[str] = []
    for script in scripts:
        places = Places(script)
        listed += places.listed()
        for word, name, is_read in _names(script):
            for each in places.meanings(name, word):
                names[each] = is_read or names.get(each, False)
    patterns = [found for c in commands if c.program != "awk" and (found := _pattern(c))]
    if not all(script.parses for script in scripts):  # the fault may be the grammar's
        names = dict.fromkeys(_fragments(Word(0, len(command), command, command)), True) | names
    for script in scripts:
        for redirection in script.redirections:
            if redirection.operator == ">" and redirection.target.value.startswith("/tmp/"):
                names.pop(redirection.target.value, None)  # the command's own
    return Needs(
        variables=inherited_variables(scripts, patterns),
        daemons=[call for each in commands if (call := _daemon_call(each))],
        secret_settings=[name for each in commands for name in _secret_settings(each)],
        names=names,
        listed=listed,
    )


def paths_named(command: str) -> Iterator[str]:
    """Each argument as a path from where the command starts, and each folder that it searches."""
    for script in scripts_in(command):
        places = Places(script)
        yield from places.listed()
        no_paths = {each.words[0].start for each in script.commands if not _runs_a_file(each)}
        for each in script.commands:
            if each.program in DO_NO_WORK:
                no_paths.update(word.start for word in each.words)
            elif [word.value for word in each.words[:2]] == ["git", "grep"]:
                yield from _searched_by_git(each, places)
        for word, name, _ in _names(script):
            if name and word.start not in no_paths:
                yield from filter(None, islice(places.meanings(name, word), 1, None))


def _runs_a_file(command: Command) -> bool:
    return "/" in command.program


def _searched_by_git(command: Command, places: Places) -> Iterator[str]:
    """Given nothing but a pattern, it searches the folder that it is in."""
    operands = [word for word in command.words[2:] if not word.value.startswith("-")]
    if len(operands) == 1:
        yield from islice(places.meanings(".", operands[0]), 1, None)


def _names(script: Script) -> Iterator[tuple[Word, str, bool]]:
    passed_over: set[int] = set()
    only_named: set[int] = set()
    for command in script.commands:
        passed_over.update(w.start for w in (_pattern(command), command.inner_script) if w)
        only_named.update(word.start for word in _only_named(command))
    documents = [each.target for each in script.redirections if each.is_document]
    for word in (*script.words, *documents):
        if word.start not in passed_over:
            is_read = word.start not in only_named
            for name in _names_in(word, script):
                yield word, name, is_read


def _names_in(word: Word, script: Script) -> list[str]:
    if "(" in word.text or "`" in word.text:  # a substitution's words have their own turn
        text = list(word.text)
        first, last = (bisect(script.words, at, key=_start) for at in (word.start, word.end - 1))
        for inner in script.words[first:last]:
            text[inner.start - word.start : inner.end - word.start] = " " * len(inner.text)
        word = replace(word, text="".join(text))
    fragments = _fragments(replace(word, text=_SOUGHT.sub(" ", word.text)))
    if fragments == [word.value]:
        return fragments
    return [*fragments, word.value, word.value.partition("=")[2]]


def _start(word: Word) -> int:
    return word.start


def _fragments(word: Word) -> list[str]:
    """After two slashes comes a comment, a regular expression or the rest of a URL."""
    return [fragment for fragment in word.fragments if not fragment.startswith("//")]


def _pattern(command: Command) -> Word | None:
    """What grep seeks, or the script of sed or awk, also under `git`, `xargs` or `find`."""
    words = iter(command.words)
    if any(word.value.rpartition("/")[2] in _SEARCHERS for word in words):
        for word in words:
            if not word.value.startswith("-"):
                return None if word.text.startswith(("~", "$")) else word
            if _DISPLACES_PATTERN.match(word.value):
                break
    return None


def _only_named(command: Command) -> Iterator[Word]:
    """Words whose file is not opened. One that the sandbox empties still has its name."""
    call = [word.value for word in command.words[:2]]
    if command.program == "ls" or call in (["git", "check-ignore"], ["git", "ls-files"]):
        yield from command.words[1:]
    flags = ("-e", "-f") if command.program in ("test", "[", "[[") else _TAKES_A_NAME
    for before, word in zip(command.words, command.words[1:], strict=False):
        if before.value in flags or word.value.startswith("--exclude="):
            yield word


def _daemon_call(command: Command) -> str | None:
    found = _ASKS_A_DAEMON.match(" ".join(word.value for word in command.words[:3]))
    return found[0] if found else None


def _secret_settings(command: Command) -> list[str]:
    values = [word.value for word in command.words]
    if "git" not in values or "config" not in values:
        return []
    return [found[0] for value in values if (found := _SECRET_SETTING.match(value))]
