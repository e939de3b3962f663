"""The variables that a script takes from its environment, itself or in code that it holds."""

import re
from collections.abc import Container, Iterator, Sequence

from retest.language.shell.script import Script, Word

# Interpreters, and what code for each says when it turns to the environment.
_LANGUAGES = {
    r"python[\d.]*|pypy3?|php": r"\benviron\b|\bgetenv\b|\bexpandvars\b|\$_(?:ENV|SERVER)",
    r"node|nodejs|bun|deno|tsx|ts-node": r"\b(?:process|Deno|Bun|meta)\W{1,12}env\b",
    r"ruby|perl|[gm]?awk|jq": r"\bENV(?:IRON)?\b|\benv\.",
}
_NAME = re.compile(r"[A-Za-z_]\w+")
_SET_IN_CODE = re.compile(r"""(?:\[["']|env\.|ENV\{["']?)(\w+)["'\]}]*\s*=(?![=~])""")
_SET_FROM_ITSELF = re.compile(r"(\w+)=.*\$\{?\1\b", re.DOTALL)


def inherited_variables(scripts: Sequence[Script], not_code: Container[Word] = ()) -> list[str]:
    """It errs towards too many: any name in code that reads the environment is one."""
    words = [word for script in scripts for word in _texts(script) if word not in not_code]
    read = [name for script in scripts for name in script.variables_read]
    assigned = {name for script in scripts for name in script.variables_set}
    assigned -= {found[1] for word in words if (found := _SET_FROM_ITSELF.match(word.text))}
    programs = {word.value.rpartition("/")[2] for word in words}
    for interpreter, access in _LANGUAGES.items():
        if any(re.fullmatch(interpreter, program) for program in programs):
            for code in (word.value for word in words if re.search(access, word.value)):
                read += _NAME.findall(code)
                assigned.update(_SET_IN_CODE.findall(code))
    for script in scripts:
        read += _asked_of_env(script)
    return [name for name in read if name not in assigned]


def _texts(script: Script) -> list[Word]:
    return [*script.words, *(each.target for each in script.redirections if each.is_document)]


def _asked_of_env(script: Script) -> Iterator[str]:
    """As in `printenv NAME`, and `env | grep NAME`."""
    for command, following in zip(script.commands, [*script.commands[1:], None], strict=False):
        if command.program in ("printenv", "env"):
            asker = following if len(command.words) == 1 else command
            for word in asker.words[1:] if asker else ():
                yield from _NAME.findall(word.value)
