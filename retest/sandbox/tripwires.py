"""Making a script report a command that it could not find, even where it hides its errors.

A wire is one more argument, which expands to nothing. It looks for the program just as the shell
is about to, so a branch that is not taken, or a tool that the script installs first, trips none.
"""

import re
from shlex import quote

from retest.language.shell import Command, Script, Word, programs_run, read_script, scripts_in
from retest.sandbox.protocol import OWN_SHELL

TRIPPED = re.compile(rf"{OWN_SHELL}: (.*): never ran\n")

# Without one of these, the shell's own complaint reaches the output.
_MAY_GO_UNHEARD = re.compile(
    r"2>|&>|sh\s+[-<]|-exec|\b(?:xargs|env|time(?:out)?|nice|nohup|stdbuf|sudo)\s"
)
_MAY_END_UNREAD = re.compile(r"\b(?:exit|exec)\b")  # a shell parses each line as it comes to it
_BUILT_IN = {
    *[
        ".",
        ":",
        "[",
        "[[",
        "cd",
        "echo",
        "exit",
        "export",
        "false",
        "printf",
        "read",
        "return",
        "set",
        "test",
        "true",
    ]
}
_LITERAL = re.compile(r"[\w./+-]+")
_LONGEST = 20_000  # it is sent up to three times, in one argument
# To a plain `sh`, `a &>b` is `a &` and then `>b`, which succeeds whatever `a` does.
_REFUSE_BOTH_STREAMS = (
    """(: &>/dev/null; [ -z "$!" ]) || { echo "$0: Syntax error: '&>' is bash's"; exit 2; }; """
)
_SEEK = (
    '_seek() {{ [ $# = 0 ] || case $1 in */*) [ -x "$1" ];; *) command -v -- "$1";; esac '
    '>/dev/null || echo "{shell}: $1: never ran" >&{descriptor}; }}; '
)


def with_tripwires(text: str) -> str:
    """The script to run in its place. Unless a program is missing, that runs it as written."""
    if len(text) > _LONGEST:
        return text
    # No line is added, so the numbers in a shell's messages stay right.
    may_end_unread = "\n" in text.strip() and _MAY_END_UNREAD.search(text)
    first = f'/bin/sh -n -c {quote(text)} "$0" || exit; ' if may_end_unread else ""
    if "&>" in text and any(
        each.operator.startswith("&") for each in read_script(text).redirections
    ):
        first += _REFUSE_BOTH_STREAMS
    if not _MAY_GO_UNHEARD.search(text):
        return first + text
    descriptor = next((n for n in "78965" if not re.search(rf"{n}[<>]|&{n}", text)), "7")
    wired = _wired(text, descriptor)
    if wired == text:
        return first + text
    detour = f'exec /bin/sh -c {quote(wired)} "$0" {descriptor}>&1'
    return f"{first}{_all_are_found(list(scripts_in(text)))} || {detour}; {text}"


def _wired(text: str, descriptor: str) -> str:
    script = read_script(text)
    edits: list[tuple[int, int, str]] = []
    for command in script.commands if script.parses else ():
        wires = [f" $(_seek {word.text})" for word in _sought(command)]
        if inner := _inner_script(command):
            edits.append((inner.start, inner.end, quote(_wired(inner.value, descriptor))))
            if _may_not_parse(command, inner):
                parse = f"{command.words[0].text} -n -c {quote(inner.value)} {OWN_SHELL}"
                wires.append(f" $({parse} 2>&{descriptor})")
        if wires:
            edits.append((command.words[-1].end, command.words[-1].end, "".join(wires)))
    start = "_seek '[['; " if _has_double_brackets(script) else ""  # they take no more arguments
    if not (edits or start):
        return text
    for begin, end, new in sorted(edits, reverse=True):
        text = text[:begin] + new + text[end:]
    return _SEEK.format(shell=OWN_SHELL, descriptor=descriptor) + start + text


def _all_are_found(scripts: list[Script]) -> str:
    """A test, of builtins alone, that no wire can be tripped."""
    commands = [command for script in scripts for command in script.commands]
    names = dict.fromkeys(word.text for command in commands for word in _sought(command))
    moves = any(command.program in ("cd", "pushd") for command in commands)
    if (
        any(not _LITERAL.fullmatch(name) or (moves and "/" in name[1:]) for name in names)
        or any(_may_not_parse(each, inner) for each in commands if (inner := _inner_script(each)))
        or any("PATH" in script.variables_set for script in scripts)
        or _has_double_brackets(scripts[0])
    ):
        return "false"
    tests = (f"[ -x {name} ]" if "/" in name else f"command -v -- {name}" for name in names)
    return f"{{ {' && '.join(tests) or ':'}; }} >/dev/null"


def _sought(command: Command) -> list[Word]:
    """Not a word that would run something, if it were expanded a second time."""
    words = (word for word in programs_run(command) if word.text not in _BUILT_IN)
    return [word for word in words if not set(word.text) & set("(`\n")]


def _inner_script(command: Command) -> Word | None:
    """What follows `sh -c`, if that is known before it runs."""
    inner = command.inner_script
    return inner if inner and inner in command.words and not inner.is_expanded else None


def _may_not_parse(command: Command, inner: Word) -> bool:
    return not (command.program.endswith("bash") and read_script(inner.value).parses)


def _has_double_brackets(script: Script) -> bool:
    return any(command.program == "[[" for command in script.commands)
