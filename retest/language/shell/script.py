"""What a script is made of."""

import re
from dataclasses import dataclass, field

SHELL = re.compile(r"(?:.*/)?(?:ba|da|k|z)?sh")
_SCRIPT_FLAG = re.compile(r"-[a-z]*c[a-z]*")
_FRAGMENT = re.compile(r"""[^\s'"\\;&|<>()`=,:]+""")
_INERT = re.compile(r"""\\.|'[^']*'|("(?:\\.|[^"\\])*+")""", re.DOTALL)


@dataclass(frozen=True)
class Word:
    start: int  # in characters, from the start of the script
    end: int
    text: str  # as written
    value: str  # with its quoting removed

    @property
    def is_expanded(self) -> bool:
        """Whether the shell may put something else in place of a part of it."""
        return bool(set(_INERT.sub(r"\1", self.text)) & set("$`"))

    @property
    def fragments(self) -> list[str]:
        """What may be names to the program that gets it: `open('/x')` has `open` and `/x`."""
        return _FRAGMENT.findall(self.text)


@dataclass(frozen=True)
class Redirection:
    operator: str  # without the number before it: `2>` is `>`
    target: Word  # of a here-document, its body

    @property
    def is_document(self) -> bool:
        return self.operator in ("<<", "<<-")


@dataclass(frozen=True)
class Command:
    words: tuple[Word, ...]  # from the program on
    redirections: tuple[Redirection, ...] = ()
    prefix: tuple[Word, ...] = ()  # assignments, and wrappers such as `sudo -u me`

    @property
    def program(self) -> str:
        return self.words[0].value

    @property
    def inner_script(self) -> Word | None:
        """What it gives a shell to run, after `-c` or as a here-document."""
        if not SHELL.fullmatch(self.program):
            return None
        for flag, word in zip(self.words[1:], self.words[2:], strict=False):
            if _SCRIPT_FLAG.fullmatch(flag.value):
                return word
        if all(word.value.startswith("-") for word in self.words[1:]):
            return next((each.target for each in self.redirections if each.is_document), None)
        return None


@dataclass(frozen=True)
class Stretch:
    """A subshell, whose changes end with it, or else a branch, which may not run at all."""

    start: int
    end: int
    is_subshell: bool


@dataclass
class Script:
    """Each list is in the order of the text."""

    parses: bool = True  # if not, the rest is what could be made out
    commands: list[Command] = field(default_factory=list)
    # These two also have what is part of no command, as in `x=a`, `for x in a` or `$(<a)`.
    words: list[Word] = field(default_factory=list)
    redirections: list[Redirection] = field(default_factory=list)
    loops: list[tuple[str, Word]] = field(default_factory=list)  # `for NAME in WORD`
    variables_read: list[str] = field(default_factory=list)
    variables_set: set[str] = field(default_factory=set)
    # The commands outside substitutions, and what stands between them: `&&`, `|`, `!`, `(`, `if`
    # and so on, `=` for an assignment, `>` for a lone redirection, and nothing for a line's end.
    outline: list[Command | str] = field(default_factory=list)
    stretches: list[Stretch] = field(default_factory=list)
