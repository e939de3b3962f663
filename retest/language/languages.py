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
_ENOUGH_TO_TELL = 8  # words
_WORD = re.compile(r"[^\W\d_]+")
_PATH_OR_ADDRESS = re.compile(r"(?<![!-~])[!-~]*\w[./@_]\w[!-~]*", re.ASCII)


def language_of(prose: str) -> Language:
    """The language whose cues to try beside the English ones. `prose` holds no code."""
    written = _WORD.findall(_PATH_OR_ADDRESS.sub(" ", prose[:_SAMPLE]))
    sample = " ".join(word for word in written if not _is_acronym(word)).lower()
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
    is_english = english >= (1 if sample.isascii() else 1.5) * enough
    foreign = sum(word in words_in("not_english") for word in words)
    if other_script >= 2 * enough or foreign > english:
        return UNKNOWN
    return ENGLISH if is_english or _is_terse_english(written) else UNKNOWN


def _is_acronym(word: str) -> bool:
    """MIT is not German, nor EST French."""
    is_short_capitals = len(word) <= 3 and word.isascii() and word.isupper()
    return is_short_capitals and word.lower() not in _english_words()


def _is_terse_english(written: list[str]) -> bool:
    """Notes leave out the small words that tell a language, and names of tools belong to none."""
    words = [word for word in written if word.islower()]
    if not all(map(str.isascii, words)):
        return False
    jargon = _english_words() | words_in("nouns_too", "not_verbs", "adverbs", "jargon")
    strange = sum(word not in jargon and word.removesuffix("s") not in jargon for word in words)
    is_unaccented = all(map(str.isascii, written))
    return strange < 0.6 * len(words) or (is_unaccented and strange < _ENOUGH_TO_TELL)


@cache
def _english_words() -> frozenset[str]:
    return words_in("common", "advising", "acting", "finite") - words_in("foreign_too")
