"""Which language a text is in. English cues apply to every file, and its language's beside them."""

import re
from functools import cache
from typing import Literal

from msgspec import Struct

from retest.language.cues import cue
from retest.language.words import words_in


class Language(Struct, frozen=True):
    name: str
    file: str = ""  # of its own cues

    def cues(self, topic: Literal["order", "harm", "condition", "reason"]) -> list[str]:
        return [f"{self.file}.{topic}"] if self.file else []

    def finds(self, topic: Literal["order", "reason"], text: str) -> bool:
        return any(cue(name).search(text) for name in self.cues(topic))


ENGLISH = Language("English")
UNKNOWN = Language("unknown")
# Japanese comes before Chinese, whose characters it shares.
_FILES = ("japanese", "chinese", "korean", "russian", "spanish", "portuguese", "french", "german")
LANGUAGES = tuple(Language(file.capitalize(), file) for file in _FILES)

_SAMPLE = 20_000  # characters
_TELLING_SHARE = 0.08  # of a text's words
_WORD = re.compile(r"[^\W\d_]+")
_PATH_OR_ADDRESS = re.compile(r"(?<![!-~])[!-~]*\w[./@_]\w[!-~]*", re.ASCII)


def language_of(prose: str) -> Language:
    """The language whose cues to try beside the English ones. `prose` holds no code."""
    written = _WORD.findall(_PATH_OR_ADDRESS.sub(" ", prose[:_SAMPLE]))
    sample = " ".join(written).lower()
    words = sample.split()
    known = _english_words()
    english = sum(word in known or word.removesuffix("s") in known for word in words)
    english += len(cue("english.telltale").findall(sample)) // 2
    enough = max(_TELLING_SHARE * len(words), 1)
    if sample.isascii() and english >= 3 * enough:
        return ENGLISH
    counts = {each: len(cue(f"{each.file}.telltale").findall(sample)) for each in LANGUAGES}
    japanese, likeliest = LANGUAGES[0], max(counts, key=counts.__getitem__)
    for language in (japanese, likeliest):
        if counts[language] >= max(enough, 1 + sample.isascii()):
            return language
    other_script = sum(min(word) > "\u036f" for word in words)
    too_short_to_tell = sample.isascii() and sum(map(str.islower, written)) < 8
    is_english = english >= (1 if sample.isascii() else 1.5) * enough or too_short_to_tell
    return ENGLISH if is_english and other_script < 2 * enough else UNKNOWN


@cache
def _english_words() -> frozenset[str]:
    return words_in("common", "advising", "acting", "finite") - words_in("foreign_too")
