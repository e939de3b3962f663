"""When, where and under what name a record is made."""

import os
import platform
from datetime import UTC, date, datetime


def now() -> datetime:
    return datetime.now(UTC)


def today() -> date:
    return now().astimezone().date()


def new_id() -> str:
    return os.urandom(16).hex()


def in_ci() -> bool:
    return os.environ.get("CI", "").lower() not in ("", "0", "false")


def machine_name() -> str:
    # CI runners get a new host name each run, which would leave their lapses open for ever.
    name = os.environ.get("RETEST_MACHINE") or ("ci" if in_ci() else platform.node())
    return name.encode(errors="replace").decode()
