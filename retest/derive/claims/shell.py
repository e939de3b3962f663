"""Commands as they are written in code spans and fences. They are read, never run."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from retest.derive.claims.passages import Mention, Passage

SHELLS = ("bash", "sh", "shell", "zsh", "fish", "console", "shell-session", "powershell", "pwsh")

_TOKEN = re.compile(
    r"""(?P<comment>(?<!\S)\#.*)|(?P<end>&&|\|\|?|;|(?<!\S)\(|\)(?!\S))"""
    r"""|(?:"[^"]{0,500}"|'[^']{0,500}'|[^\s;|&)]|\)(?=\S)|(?<=\w)\|(?=\w))+"""
)
_PREFIX = re.compile(r"\w+=.*|[$%>]|sudo|time|env|exec|corepack")
_LIKE_A_COMMAND = re.compile(r"\s*+(?:\$ )?[\w./=-]++(?:\s|$)")
_HERE_DOCUMENT = re.compile(r"""<<-?\s?["']?(\w+)""")


@dataclass(frozen=True)
class Command:
    words: list[Mention]
    line: Mention

    @property
    def program(self) -> str:
        return self.words[0].text

    def up_to(self, word: Mention) -> Mention:
        """The command as far as this word, or the word alone where a line break parts them."""
        whole = word.passage.at(self.words[0].start, word.end)
        return word if "\n" in whole.text else whole


def commands_in(passage: Passage) -> Iterator[Command]:
    for line in _shell_lines(passage) if passage.is_code else passage.code_spans:
        words: list[Mention] = []
        for token in _TOKEN.finditer(line.text):
            if token["comment"]:
                break
            if token["end"]:
                if words:
                    yield Command(words, line)
                words = []
            elif words or not _PREFIX.fullmatch(token[0]):
                words.append(line.part(*token.span()))
        if words:
            yield Command(words, line)


def _shell_lines(passage: Passage) -> Iterator[Mention]:
    if passage.block.language.lower() not in ("", *SHELLS):
        return
    lines = list(passage.lines())
    prompted = [line for line in lines if line.text.startswith("$ ")]
    continued, terminator = False, None
    for line in prompted or lines:  # where there are prompts, the other lines are output
        if terminator:
            terminator = None if line.text.strip() == terminator else terminator
            continue
        # With no language named, the block may be any code, or output.
        if not continued and (passage.block.language or _LIKE_A_COMMAND.match(line.text)):
            yield line
        continued = line.text.endswith("\\")
        if not prompted and (opening := _HERE_DOCUMENT.search(line.text)):
            terminator = opening[1]
