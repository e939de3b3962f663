"""Today's evidence on a rule whose guard has fired, or on a file that an agent is about to read."""

import os

from retest.hosts.hook.events import Call
from retest.hosts.hook.evidence import briefing
from retest.hosts.hook.evidence.cached import BRIEFING, if_fresh
from retest.hosts.hook.evidence.told import Told


def at_guard(root: str, ids: list[str]) -> dict[str, str]:
    """A sentence for each of these rules, if there is anything to say."""
    from retest.hosts.hook.evidence import saved_probes

    if not briefing.is_wanted(root):
        return {}
    sentences = saved_probes.unchanged(root, ids)
    if others := [id for id in ids if id not in sentences]:
        from retest.hosts.hook.evidence.checking import Checker

        sentences |= Checker(root).at_guard(others)
    return sentences


def on_read(call: Call, root: str, paths: list[str]) -> str:
    """What has tested false in these files, but for what the agent was told at an earlier read."""
    if not briefing.is_wanted(root):
        return ""
    if (known := if_fresh(root, BRIEFING)).get("is_checked"):
        paths = [path for path in paths if os.path.realpath(path) in known["unsettled_files"]]
    if not paths:
        return ""
    from retest.hosts.hook.evidence.checking import Checker
    from retest.hosts.hook.evidence.wording import Fact, of_files

    found = Checker(root).on_read(paths)
    with Told(call) as told:
        news: list[Fact] = []
        for path, facts in found.items():
            before = told.swap(os.path.join(root, path), {each.key: each.id for each in facts})
            news += (each for each in facts if each.key not in before)
    return of_files(news)
