"""GitHub's REST API. To it every pull request is an issue too, and a transfer is a redirect."""

from datetime import datetime

from msgspec import UNSET, Struct, UnsetType

from retest.model.errors import CannotTell
from retest.model.issue import Address, Answer
from retest.system.forges import closing
from retest.system.forges.client import Client


class _Label(Struct):
    name: str = ""


class _Request(Struct):
    merged_at: datetime | UnsetType | None = UNSET  # older servers leave it out of an issue


class _Item(Struct):
    """An issue, or a pull request."""

    state: str
    state_reason: str | None = None
    closed_at: datetime | None = None
    labels: tuple[_Label | str, ...] = ()
    pull_request: _Request | None = None
    merged: bool | None = None
    merged_at: datetime | UnsetType | None = UNSET


def ask(client: Client, address: Address) -> Answer:
    item = _get(client, address, "pulls" if address.is_request else "issues")
    if item.state == "open":
        return closing.OPEN
    if item.state != "closed":
        raise CannotTell(closing.UNKNOWN_STATE)
    if address.is_request or item.pull_request:
        if not address.is_request and item.pull_request and item.pull_request.merged_at is UNSET:
            item = _get(client, address, "pulls")
        return _of_closed_request(item)
    match item.state_reason:
        case "not_planned":
            return closing.NOT_PLANNED
        case "duplicate":
            raise CannotTell(closing.DUPLICATE)
        case "completed" | None:
            labels = (each if isinstance(each, str) else each.name for each in item.labels)
            return closing.closed(item.closed_at, labels)
    raise CannotTell(closing.UNKNOWN_STATE)


def _of_closed_request(item: _Item) -> Answer:
    time = (item.pull_request or item).merged_at
    if time or item.merged:
        return closing.merged(time or None)
    if time is None or item.merged is False:
        return closing.NOT_MERGED
    raise CannotTell("it is closed, and the server does not say whether it was merged")


def _get(client: Client, address: Address, kind: str) -> _Item:
    headers = {"Accept": "application/vnd.github+json"}
    headers |= {"Authorization": f"Bearer {client.token}"} if client.token else {}
    return client.get(f"/repos/{address.project}/{kind}/{address.number}", _Item, headers)
