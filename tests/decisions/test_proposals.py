import json

import pytest

from retest.cli.decide import print_decided
from retest.model.errors import RetestError
from retest.operations.decide import accept, aftermath
from retest.operations.decide.proposals import pending, propose
from retest.operations.job import Location
from tests.decisions.support import LOCALES, clone, id_of, load, logged, read, sweep

EIGHT = {"holds_while": {"names": "locales/*.json", "count": 8}}
STORE = ".retest/proposals.json"


@pytest.fixture
def stale(repo):
    repo.commit(LOCALES)
    assert sweep(repo) == 1
    return repo


def proposed(repo, text="There are 8 locales", check=EIGHT, id="locales", why="one was added"):
    return propose(Location(repo.root, for_agent=True), id, text, check, why)


def waiting(repo):
    with load(repo) as project:
        return pending(project)


def test_a_proposal_waits_and_changes_nothing(stale):
    result = proposed(stale)
    assert "+There are **8** locales" in result.diff
    ((id, stored),) = waiting(stale).items()
    assert (id, stored.text, stored.check) == ("locales", "There are 8 locales", EIGHT)
    assert stale.git("status", "--porcelain") == ""
    assert (logged(stale), sweep(stale)) == ([], 1)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"check": None}, "would say lapsed"),
        ({"check": {"holds_while": "true"}}, "refused"),
        ({"check": {"holds_while": {"file": "**", "matches": "[8]"}}}, "through AGENTS.md"),
        ({"check": {"kind": "preference"}}, "a check has no `kind`"),
        ({"check": {"holds_while": None}}, "no check"),
        ({"check": {"holds_while": {"exists": "/etc/hostname"}}}, "outside the project"),
        ({"text": "There are 8\n\n# locales"}, "structure"),
        ({"text": ""}, "takes no check"),
        ({"why": " "}, "say why"),
        ({"id": "never-force"}, "does not need review"),
    ],
)
def test_a_proposal_that_would_not_mend_it_is_refused(stale, arguments, cause):
    with pytest.raises(RetestError, match=cause):
        proposed(stale, **arguments)
    assert waiting(stale) == {}


@pytest.mark.parametrize(
    ("file", "old", "new"), [("AGENTS.md", b"in all", b"so far"), ("retest.toml", b"=7", b"=6")]
)
def test_a_proposal_goes_stale_with_its_line_or_check(stale, file, old, new):
    proposed(stale)
    stale.write({file: read(stale, file).replace(old, new)})
    assert (sweep(stale), waiting(stale)) == (1, {})


def test_proposals_that_came_through_git_are_not_believed(stale):
    proposed(stale)
    stale.git("add", "--force", STORE)
    stale.commit()
    other = clone(stale)
    assert (sweep(other), waiting(other)) == (1, {})
    with pytest.raises(RetestError, match="git tracks"):
        proposed(other)


@pytest.mark.parametrize("content", ["{", "[]", json.dumps({"version": 2, "proposals": {}})])
def test_a_damaged_store_is_started_afresh(stale, content):
    assert waiting(stale.write({STORE: content})) == {}
    proposed(stale)
    assert list(waiting(stale)) == ["locales"]


def test_an_irreversible_rule_gets_new_words_that_are_true_and_no_check(repo):
    rule = "- Never force-push to main; run `scripts/{}.sh` instead.\n"
    repo.commit({"AGENTS.md": rule.format("land"), "scripts/land.sh": "a\n"})
    repo.commit({"scripts/land.sh": None, "scripts/ship.sh": "b\n"})
    assert sweep(repo) == 1
    id, text = id_of(repo, "force-push"), rule.format("ship")[2:]
    with pytest.raises(RetestError, match="nothing may run"):
        proposed(repo, text, {"holds_while": "test -f scripts/ship.sh"}, id)
    with pytest.raises(RetestError, match="still be false"):
        proposed(repo, "Never force-push; run `scripts/land.sh`.", None, id)
    proposed(repo, text, None, id)
    assert (waiting(repo)[id].text, waiting(repo)[id].check) == (text.strip(), None)


def test_vettings_warnings_reach_the_agent_and_whoever_accepts(stale, capsys):
    stale.commit({"count.py": "# eight of them\neight = 8\n"})
    result = proposed(stale, check={"holds_while": {"file": "count.py", "matches": "eight"}})
    assert "also matches comments" in result.warnings[0]
    with load(stale) as project:
        (state,) = project.states_of([project.find("locales")])
        decided = accept(project, state, "a reason", pending(project)["locales"])
    print_decided(aftermath(Location(stale.root), decided, ()))
    assert "Warning: /eight/ also matches" in capsys.readouterr().out
