"""The hook's log, as its first release wrote it."""

import shutil
from pathlib import Path

from retest.model.directive import digest
from retest.model.guard import Guard
from retest.store import hits
from retest.system.places import user_data


def test_it_opens_whole_and_its_guards_keep_their_keys():
    shutil.copytree(Path(__file__).parent / "fixtures/hook", user_data() / "hits" / digest("/p"))
    log = hits.read("/p")
    assert [each.done for each in log.hits] == ["refused", "reminded", "let-go", "fault"]
    assert (log.whole_since, log.unread) == (1790000000, 0)
    first = log.hits[0]
    assert (first.directive, first.session, first.call) == ("no-force-push", "s", "c0")
    key = hits.guard_key("no-force-push", Guard(runs="git push", with_=("--force", "-f")))
    assert list(hits.armed_since("/p")) == [key]
