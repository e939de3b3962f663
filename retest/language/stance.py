"""Whether the text orders a thing, bans it, only supposes it, or speaks of it as past."""

import re
from functools import cached_property

from retest.language.cues import cue
from retest.language.disowning import is_disowned
from retest.language.inline import folded
from retest.language.prose import Mention, Passage


class Stance:
    """What a mention's sentence, lead and heading say of it. The cues are English.

    The wide answers take in the whole clause or sentence, and suit a reader that had rather say
    nothing. The close ones, such as `is_avoided`, need words about this very thing.
    """

    def __init__(self, mention: Mention) -> None:
        self._mention = mention
        self._passage = mention.passage

    @property
    def is_asserted(self) -> bool:
        """Said of this project today: not banned, denied, supposed or past."""
        denied = self.is_banned or self._is_dismissed or self.is_disowned
        return not (denied or self.is_supposed or self.is_past)

    @property
    def is_ordered(self) -> bool:
        """Close: "Use X"."""
        ordered = self._ban is None and cue("stance.order").search(self._before)
        return bool(ordered or self._turns_a_ban) and not self.is_disowned

    @property
    def is_banned(self) -> bool:
        """Wide: it is in a clause that says what not to do, or what is not so."""
        return self._ban is not None

    @property
    def is_avoided(self) -> bool:
        """Close: "Don't use X", as against "Don't edit X", which takes X to be there."""
        if cue("stance.called_forbidden").match(self._mention.after):
            return True
        return bool(self._ban and cue("stance.use_of").fullmatch(self._before, self._ban.end()))

    @property
    def is_disowned(self) -> bool:
        """Close: "Nobody should run X", "Wrong: X", "We stopped using X"."""
        return is_disowned(self._mention)

    @property
    def is_supposed(self) -> bool:
        """Wide: it follows an "if", a "might" or a "such as"."""
        return bool(cue("stance.supposing").search(self._before))

    @property
    def is_example(self) -> bool:
        """Close: "For example, X"."""
        return bool(cue("stance.example").search(self._before))

    @property
    def is_past(self) -> bool:
        """Wide: the sentence tells of another time. A reason that follows may be history."""
        mention = self._mention
        own = folded(self._passage.prose[mention.start : mention.end])
        rest = cue("stance.reason").split(mention.after, maxsplit=1)[0]
        return bool(cue("stance.another_time").search(mention.before + own + rest))

    @property
    def is_absent(self) -> bool:
        """Close: the text itself says that it is gone, or must not be there."""
        before, after = self._before, self._mention.after
        return bool(
            cue("stance.absent_before").search(before)
            or cue("stance.absent_after").match(after)
            or before.count("~~") % 2  # struck out
            or cue("stance.removed_in_cjk").search(before + after)
            or self._is_in_a_log
        )

    @property
    def _is_in_a_log(self) -> bool:
        """Under "Changelog", a line that speaks of the changelog is a rule for it, not an entry."""
        title = cue("stance.title_of_the_past").match(self._passage.heading)
        return bool(title) and "changelog" not in self._passage.text.lower()

    @property
    def _is_dismissed(self) -> bool:
        return bool(cue("stance.dismissed").match(self._mention.after))

    @property
    def _ban(self) -> re.Match[str] | None:
        """The last word that takes a side decides: "Never X; use Y"."""
        if self._sides and self._sides[-1]["against"] and not self._turns_a_ban:
            return self._sides[-1]
        return None

    @property
    def _turns_a_ban(self) -> bool:
        """As "Never use X instead of Y" orders Y."""
        last_two = [side for side in self._sides[-2:] if side["against"]]
        return len(last_two) == 2 and bool(
            cue("negation.never").match(last_two[0][0])
            and cue("stance.contrast").match(last_two[1][0])
        )

    @cached_property
    def _sides(self) -> list[re.Match[str]]:
        return list(cue("stance.side").finditer(self._before))

    @cached_property
    def _before(self) -> str:
        """Under a title such as "Never:", each item goes on from that word."""
        titles = (folded(self._passage.heading), self._passage.introduction)
        under_ban = any(map(cue("stance.title_of_bans").fullmatch, titles))
        return "never " * under_ban + self._mention.before


def stance_at(passage: Passage, start: int, end: int) -> Stance:
    return Stance(passage.at(start, end))
