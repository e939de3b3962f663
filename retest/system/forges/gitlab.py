"""GitLab's REST API. An issue that was moved, or is a duplicate, is plain `closed` to it."""

from datetime import datetime
from urllib.parse import quote

from msgspec import Struct, field

from retest.model.errors import CannotTell
from retest.model.issue import Address, Answer
from retest.system.forges import closing
from retest.system.forges.client import Client


class _Links(Struct, frozen=True):
    closed_as_duplicate_of: str | None = None


class _Item(Struct):
    """An issue, or a merge request."""

    state: str
    closed_at: datetime | None = None
    merged_at: datetime | None = None
    labels: tuple[str, ...] = ()
    moved_to_id: int | None = None
    links: _Links = field(name="_links", default=_Links())


def ask(client: Client, address: Address) -> Answer:
    kind = "merge_requests" if address.is_request else "issues"
    path = f"/projects/{quote(address.project, safe='')}/{kind}/{address.number}"
    item = client.get(path, _Item, {"PRIVATE-TOKEN": client.token} if client.token else {})
    match item.state:
        case "opened" | "locked":  # a merge request is locked while it is being merged
            return closing.OPEN
        case "merged":
            return closing.merged(item.merged_at)
        case "closed" if address.is_request:
            return closing.NOT_MERGED
        case "closed" if item.moved_to_id:
            raise CannotTell("it was moved to another project; name its new address in the check")
        case "closed" if item.links.closed_as_duplicate_of:
            raise CannotTell(closing.DUPLICATE)
        case "closed":
            return closing.closed(item.closed_at, item.labels)
    raise CannotTell(closing.UNKNOWN_STATE)
