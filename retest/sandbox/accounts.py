"""Whom a service runs as. PostgreSQL, for one, refuses root, and a user who has no name."""

import os
import re
from pathlib import Path

from msgspec.structs import replace

from retest.sandbox.plan import Plan, User
from retest.sandbox.stage import Stage

NOBODY = User(65534, 65534)
PASSWD = Path("/etc/passwd")


def may_serve(user: User, passwd: bytes) -> bool:
    return user.uid != 0 and bool(re.search(rb"(?m)^[^:\n]*:[^:\n]*:%d:" % user.uid, passwd))


def as_nobody(plan: Plan) -> Plan:
    names = dict.fromkeys(plan.environment.keys() & {"USER", "LOGNAME"}, "nobody")
    return replace(plan, user=NOBODY, environment=plan.environment | names)


def renamed_to_serve(plan: Plan, stage: Stage) -> Plan:
    """For a user namespace, which maps only one user, but may give that user any id."""
    if not plan.serves:
        return plan
    passwd = plan.files[PASSWD].read_bytes() if PASSWD in plan.files else b""
    if may_serve(plan.user, passwd):
        return plan
    # Java looks here for the home folder, and the first line that fits wins.
    own = f"nobody:x:{NOBODY.uid}:{NOBODY.gid}::{plan.environment['HOME']}:/bin/sh\n"
    file = stage.folder() / PASSWD.name
    file.write_bytes(os.fsencode(own) + passwd)
    return replace(plan, user=NOBODY, files=plan.files | {PASSWD: file})
