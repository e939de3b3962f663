"""What the words around a name say about whether it should exist."""

from enum import StrEnum

from retest.language.cues import cue
from retest.language.disowning import is_disowned
from retest.language.inline import BLOT
from retest.language.prose import Mention
from retest.language.stance import Stance


class Doubt(StrEnum):
    """Why a thing that is not there may be no fault."""

    ELSEWHERE = "it may be in another repository, or on another machine"
    OPTIONAL = "it may be optional, or a default"
    UNCOMMITTED = "it may not be committed"
    PAST = "it may be a remark on the past"
    CONVENTION = "it may only show how to name one"
    EXAMPLE = "it may be an example"
    UNMADE = "it may be yet to be made"
    AVOIDED = "it is only named as a thing to avoid"
    PATTERN = "it may stand for several paths"
    ADDRESS = "it may be part of a URL"
    NAME = "the project uses it as a name, which need not be a path"
    FOREIGN = "the words about it, which are not English, may say so"
    ONE_MACHINE = "it is a path on one machine"
    OUTSIDE = "it is outside this repository"
    BORROWED = "skills, subagents and commands are often written for other projects"
    SHORTENED = "it may leave out some folders"
    SUBMODULE = "it may be in a submodule"
    EMPTY = "it may be an empty folder, which git does not keep"
    SKETCH = "it may be a sketch"
    NO_SIGN = "nothing shows that it should be here"
    OTHER_MACHINE = "it may be said of another machine, or of a container"
    SUPPOSED = "it may only be supposed"
    OFF_PATH = "it may be installed without being on PATH"
    SHORT_PATH = "your shell's PATH may have a copy that this one leaves out"
    UNMOUNTED = "it may be on a drive that is not mounted"
    ALIAS = "`~` may stand for the project's source folder, as it does in imports"
    MADE_BY_PROJECT = "it is named after the project, which may make it wherever it is run"
    OF_PROJECT = "it may be the project that does without it"
    IN_PROJECT = "the one on PATH is the project's own, and may not be the one meant"
    ONE_OF_SEVERAL = "it may be one of several versions that are installed"
    UNASKED = "retest knows no safe way to ask that program for its version"
    SCRATCH = "it may be a scratch file, which was not meant to last"
    NO_BASE = "the note does not say which repository it means"


_IN_THE_SENTENCE = {
    "doubts.elsewhere": Doubt.ELSEWHERE,
    "doubts.optional": Doubt.OPTIONAL,
    "doubts.uncommitted": Doubt.UNCOMMITTED,
    "doubts.planned": Doubt.UNMADE,
    "doubts.unmade_abroad": Doubt.UNMADE,
}
_BEFORE_THE_NAME = {
    "doubts.kept_out": Doubt.UNCOMMITTED,
    "doubts.origin": Doubt.PAST,
    "doubts.default": Doubt.OPTIONAL,
    "doubts.convention": Doubt.CONVENTION,
    "doubts.illustration": Doubt.EXAMPLE,
    "doubts.making": Doubt.UNMADE,
}


def doubt_of(mention: Mention) -> Doubt | None:
    """Why the text may not mean that the thing is in this project now."""
    if is_disowned(mention):
        return Doubt.AVOIDED
    lead = mention.passage.introduction
    before = f"{lead} {mention.before}" if lead.rstrip("*_ ").endswith(":") else mention.before
    sentence = before + BLOT + mention.after
    for doubts, words in ((_IN_THE_SENTENCE, sentence), (_BEFORE_THE_NAME, before)):
        for name, doubt in doubts.items():
            if cue(name).search(words):
                return doubt
    if Stance(mention).is_avoided:
        return Doubt.AVOIDED
    passage = mention.passage
    if cue("doubts.made_after").match(mention.after) or passage.text.startswith("[ ]"):
        return Doubt.UNMADE
    # The first heading is the document's title, which may be the project's name.
    titles = " ".join(passage.headings[1:] or passage.headings)
    is_sketch = cue("doubts.title_of_sketches").search(titles)
    return Doubt.EXAMPLE if is_sketch else None


def doubt_of_command(mention: Mention) -> Doubt | None:
    """As `doubt_of`, but a command that creates something must itself exist."""
    why = doubt_of(mention)
    if why is Doubt.EXAMPLE:
        return why if Stance(mention).is_example else None
    return why if why in (Doubt.ELSEWHERE, Doubt.AVOIDED, Doubt.OPTIONAL) else None


def is_pointed_at(mention: Mention) -> bool:
    """Whether the reader is sent there: "see X", "defined in X"."""
    before, after = mention.before, mention.after
    return bool(cue("doubts.pointer").search(before) or cue("doubts.pointer_after").match(after))
