"""Reading a `[service.NAME]` table, and the `services` of an entry."""

import re

from msgspec.structs import replace

from retest.model.check import Service, Services
from retest.model.config import SHARED_FILE
from retest.model.tables import Invalid, Keys, choose_from, ensure_filled, read_table

_NAME = re.compile(r"\w[\w.-]{0,99}")


def read_service(name: str, table: object) -> Service:
    at = ("service", name)
    if not _NAME.fullmatch(name):
        raise Invalid(at, f'"{name[:100]}" can\'t name a service', "use letters, digits, - and _")
    if name in ("start", "ready") and isinstance(table, str):
        raise Invalid(at, "this service has no name", "head its table like [service.db]")
    service = read_table(Service, table, at)
    for key, command in service.written().items():
        ensure_filled(command, (*at, key))
    return replace(service, name=name)


def services_named(names: tuple[str, ...], defined: Services, at: Keys) -> tuple[Service, ...]:
    return tuple(_named(name, defined, at) for name in dict.fromkeys(names))


def _named(name: str, defined: Services, at: Keys) -> Service:
    if name not in defined:
        table = f"add [service.NAME] to {SHARED_FILE}, with its `start` and `ready`"
        cause = f'there is no service named "{name[:100]}"'
        raise Invalid(at, cause, choose_from(name, defined) if defined else table)
    if service := defined[name]:
        return service
    raise Invalid(at, f"[service.{name}] has a fault", "mend that first")
