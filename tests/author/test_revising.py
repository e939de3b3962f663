"""An agent may replace what an agent wrote, and nothing else."""

import tomllib

import pytest
from mcp.server.mcpserver.exceptions import ToolError

from retest.hosts.server.tools import Tools
from tests.hosts.projects import FILES, HOLDS, SLOW_OVEN, id_of

TILL = "Orders come in through the shop's till."


@pytest.fixture
def tools(repo):
    return Tools(repo.write(FILES).root)


def entry(repo, section="directive"):
    (only,) = tomllib.loads((repo.root / "retest.toml").read_text())[section].values()
    return only


def by_agent(repo, id):
    return repo.retest("show", id, "--json").json["directive"]["by_agent"]


def edit(repo, name, old, new):
    repo.write({name: (repo.root / name).read_text().replace(old, new)})


def test_a_revision_leaves_nothing_of_the_old_check(repo, tools):
    tools.attach_check("never-bake", SLOW_OVEN | {"timeout": "9s"}, reason="It is slow.")
    tools.attach_check("never-bake", HOLDS)
    assert entry(repo).keys() == {"source", "rule", "reason", "holds_while", "by_agent"}
    assert entry(repo)["holds_while"] == HOLDS["holds_while"]
    assert by_agent(repo, "never-bake") == ["check", "reason"]


def test_a_check_that_a_person_has_edited_is_theirs(repo, tools):
    tools.attach_check("never-bake", SLOW_OVEN, reason="It is slow.")
    edit(repo, "retest.toml", '"slow"', '"= slow"')
    assert by_agent(repo, "never-bake") == ["reason"]
    with pytest.raises(ToolError, match="already has a check"):
        tools.attach_check("never-bake", HOLDS)


def test_a_reason_that_the_rule_states_is_not_the_agents(repo, tools):
    tools.attach_check("pass-utc", HOLDS, reason="it prints local time.")
    assert by_agent(repo, "pass-utc") == ["check"]


@pytest.mark.parametrize("since", ["confirmed", "open lapse", "says lapsed"])
def test_no_revision_undoes_a_decision_or_hides_a_lapse(repo, tools, since):
    tools.attach_check("never-bake", SLOW_OVEN)
    if since == "confirmed":
        repo.retest("confirm", "never-bake", "--note", "Yes.")
    else:
        repo.write({"oven.conf": "instant\n"})
    if since == "open lapse":
        tools.run_rule("never-bake")
    with pytest.raises(ToolError, match=since):
        tools.attach_check("never-bake", HOLDS)


def test_a_claim_follows_its_line_but_its_id_is_not_taken_for_another(repo, tools):
    tools.record_claim("till", "AGENTS.md", TILL, HOLDS)
    with pytest.raises(ToolError, match="id of another claim"):
        tools.record_claim("till", "AGENTS.md", "the stamp script", HOLDS)
    with pytest.raises(ToolError, match="revise it under that id"):
        tools.record_claim("other", "AGENTS.md", TILL, SLOW_OVEN)
    edit(repo, "AGENTS.md", "shop's till", "hatch")
    tools.record_claim("till", "AGENTS.md", "through the hatch", SLOW_OVEN)
    assert entry(repo, "claim")["text"] == "through the hatch"


def test_a_rule_can_be_raised_to_irreversible_and_never_lowered(repo, tools):
    tools.attach_check("never-bake", SLOW_OVEN)
    tools.leave_unchecked("AGENTS.md", [3, 7], "irreversible")
    tools.leave_unchecked("AGENTS.md", [6, 7], "taste")
    statuses = repo.statuses()
    raised = [id_of(repo, start) for start in ("orders", "never-bake", "never-force")]
    assert {statuses[id] for id in raised} == {"unverifiable"}
    for id in raised:
        with pytest.raises(ToolError):
            tools.attach_check(id, HOLDS)


def test_a_claim_in_an_irreversible_rule_may_look_but_not_run(repo, tools):
    tools.record_claim("main", "AGENTS.md", "force-push to main", HOLDS)
    assert repo.statuses()[id_of(repo, "never-force")] == "unverifiable"
    with pytest.raises(ToolError, match="irreversible"):
        tools.record_claim("push", "AGENTS.md", "Never force-push", {"holds_while": "git push -f"})


def test_an_item_is_still_shown_with_the_never_that_heads_its_list(repo, tools):
    repo.write({"CLAUDE.md": "# Shop\n\n## Never\n\n- Sift the rye flour.\n"})
    tools.attach_check("never-sift", SLOW_OVEN)
    assert "Never: Sift the rye flour." in repo.retest("status").out


def test_add_by_agent_revises_and_overrules_no_guess(repo):
    repo.write(FILES)
    for probe in ('{ exists = "stamp.sh" }', '{ exists = "oven.conf" }'):
        assert repo.retest("add", "never-bake", "--by-agent", "--holds-while", probe).code == 0
    lowered = repo.retest("add", "never-force", "--by-agent", "--kind", "preference")
    assert (lowered.code, "irreversible" in lowered.words) == (2, True)
    for name in ("report.md", "report.html"):
        repo.retest("report", "-o", repo.root / name)
        assert "check by an agent" in (repo.root / name).read_text()
