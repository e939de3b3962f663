"""What it means that an issue is closed, where both forges agree."""

import re
from collections.abc import Iterable
from datetime import datetime

from retest.model.errors import CannotTell
from retest.model.issue import Answer

OPEN = Answer(False, "is still open")
NOT_PLANNED = Answer(False, "was closed as not planned, so it is not fixed")
NOT_MERGED = Answer(False, "was closed without being merged")
DUPLICATE = "it was closed as a duplicate; name the original in the check"
UNKNOWN_STATE = "it is in a state that retest does not know"

# Labels are all that GitLab has for this, and all that GitHub had until 2022.
_DECLINED = re.compile(r"(?:.*[:/] ?)?(?:won.?t.?(?:fix|do)|not.planned)", re.IGNORECASE)
_REPEATED = re.compile(r"(?:.*[:/] ?)?duplicate", re.IGNORECASE)


def closed(time: datetime | None, labels: Iterable[str]) -> Answer:
    names = [label[:200] for label in labels]
    if any(map(_REPEATED.fullmatch, names)):
        raise CannotTell(DUPLICATE)
    if any(map(_DECLINED.fullmatch, names)):
        return NOT_PLANNED
    return Answer(True, f"was closed{_on(time)}")


def merged(time: datetime | None) -> Answer:
    return Answer(True, f"was merged{_on(time)}")


def _on(time: datetime | None) -> str:
    return f" on {time:%Y-%m-%d}" if time else ""
