"""Whether a thing is named only to be warned against, or as given up."""

from retest.language.cues import cue
from retest.language.inline import folded
from retest.language.prose import Mention, Passage


def is_disowned(mention: Mention) -> bool:
    """It takes words about this very thing: "Nobody should run X", "Wrong: X", "# forbidden"."""
    if mention.passage.is_code:
        return _is_disowned_in_code(mention)
    if cue("disowning.before").search(mention.before):
        return True
    if cue("disowning.after").match(mention.after):
        return True
    opens_item = mention.is_in_first_sentence and cue("disowning.use").match(f" {mention.before}")
    return bool(opens_item) and _is_under_a_warning(mention.passage)


def _is_disowned_in_code(mention: Mention) -> bool:
    """The nearest comment that takes a side decides."""
    for comment in (mention.after, *mention.comments):
        label = cue("disowning.explanation").split(folded(comment), maxsplit=1)[0]
        if cue("disowning.title").fullmatch(label):
            return True
        if cue("disowning.approval").fullmatch(label):
            return False
    return _is_under_a_warning(mention.passage)


def _is_under_a_warning(passage: Passage) -> bool:
    return bool(cue("disowning.title").fullmatch(passage.introduction or folded(passage.heading)))
