"""Telling one mention of a name from the others."""

import re

from retest.language.prose import Mention

_REACH = 40  # characters
_WORD_BEFORE = re.compile(r"(?:\w++[ `]*+)?$")
_WORD_AFTER = re.compile(r"(?:[ `]*+\w++)?")


def phrase_around(mention: Mention) -> str:
    """It, with the word on each side, unless punctuation comes between.

    History finds by these when this very mention was written. An older one of the same name may
    have been true, while this one says, in a language that we can't read, that the thing is gone.
    """
    text = mention.passage.text
    before = _WORD_BEFORE.search(text, max(mention.start - _REACH, 0), mention.start)
    after = _WORD_AFTER.match(text, mention.end, mention.end + _REACH)
    return mention.text.join(found[0] if found else "" for found in (before, after))
