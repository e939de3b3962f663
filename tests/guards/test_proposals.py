"""An agent can propose a guard, and can do nothing else to one."""

import pytest
from mcp.server.mcpserver.exceptions import ToolError

from retest.hosts.server.tools import Tools
from retest.model.errors import RetestError
from retest.operations.add import add
from retest.operations.job import Location
from retest.operations.suggest import suggest
from retest.store.proposals import read_proposals
from tests.hosts.projects import FILES, HOLDS, OVEN, SLOW_OVEN

BAKE = [{"runs": "bake"}]
ENTRY = f'[directive.oven]\nrule = "{OVEN}"\n'
GUARDED = ENTRY + 'guard = { runs = "bake" }\n'
NOTE = f"---\ntype: feedback\nretest:\n  guard: {{ runs: bake }}\n---\n{OVEN} Wait for its light.\n"
STORE = ".retest/proposals.json"


@pytest.fixture
def tools(repo):
    repo.commit(FILES | {"CLAUDE.md": "- Never skip tests; use `pytest -q`.\n"})
    return Tools(repo.root)


def guards(tools, id):
    return tools.show_rule(id)["directive"]["guards"]


def waiting(repo):
    found = suggest(Location(repo.root)).suggestions
    return [each.entry["guard"] for each in found if "an agent proposes" in each.why]


def test_a_proposal_arms_nothing_until_a_person_accepts_it(repo, tools):
    answer = tools.propose_guard("never-bake", BAKE, "It bakes.")
    assert answer["once_accepted"] == ["refuses `bake`"]
    assert (guards(tools, "never-bake"), repo.git("status", "--porcelain")) == ([], "")
    tools.attach_check("never-bake", SLOW_OVEN)
    assert "refuses `bake`, and says: It bakes." in repo.retest("suggest", "never-bake").words
    entry = (repo.root / "retest.toml").read_text()

    assert repo.retest("suggest", "--accept", "never-bake").code == 0
    shown = tools.show_rule("never-bake")["directive"]
    assert (shown["guards"], shown["status"], shown["by_agent"]) == (BAKE, "holding", ["check"])
    repo.write({"retest.toml": entry})
    assert waiting(repo) == []


@pytest.mark.parametrize(
    ("id", "guard", "cause"),
    [
        ("never-bake", {"run": "bake"}, "did you mean `runs`"),
        ("never-bake", {"runs": "bake", "with": "-x", "without": "-x"}, "no example fires"),
        ("never-bake", {"says": "done", "without": "one"}, "no example fires"),
        ("never-bake", {"runs": "bake " * 5_000}, "over 20,000"),
        ("never-skip", {"runs": "pytest"}, "which the rule recommends"),
    ],
)
def test_an_unsound_proposal_is_refused(repo, tools, id, guard, cause):
    with pytest.raises(ToolError, match=cause):
        tools.propose_guard(id, [guard], "Why not.")
    assert waiting(repo) == []


def test_a_proposal_goes_stale_with_its_line(repo, tools):
    repo.write({"retest.toml": '[directive.oven]\nrule = "Never bake before"\n'})
    tools.propose_guard("oven", BAKE, "It bakes.")
    assert waiting(repo) == BAKE
    repo.write({"AGENTS.md": "- Never bake before noon.\n"})
    assert waiting(repo) == []


def test_a_proposal_that_came_through_git_is_not_believed(repo, tools):
    tools.propose_guard("never-bake", BAKE, "It bakes.")
    repo.git("add", "--force", STORE)
    assert waiting(repo) == []


def test_proposals_of_wording_from_before_there_were_guards_are_kept(repo, tools):
    old = '{"version":1,"proposals":{"a":{"text":"A.","check":null,"why":"b","basis":"c"}}}'
    repo.write({STORE: old})
    tools.propose_guard("never-bake", BAKE, "It bakes.")
    assert (read_proposals(repo.root)["a"].text, waiting(repo)) == ("A.", BAKE)


@pytest.mark.parametrize(
    "files",
    [
        {"retest.toml": GUARDED},
        {"retest.toml": f'{ENTRY}[[directive.oven.guard]]\nruns = "bake"'},
        {"AGENTS.md": "# Bakery\n", ".claude/memory/oven.md": NOTE},
    ],
    ids=["inline", "tables", "header"],
)
def test_no_tool_changes_a_guard_and_a_check_joins_it(repo, tools, files):
    repo.write(files)
    (id,) = (each["id"] for each in tools.list_rules()["directives"] if "bake" in each["rule"])
    with pytest.raises(ToolError, match="use that id and leave out its words"):
        tools.record_rule("new", OVEN, "It is cold.", HOLDS)
    with pytest.raises(ToolError, match="only a person may change"):
        tools.propose_guard(id, [{"runs": "grill"}], "It is hot.")
    with pytest.raises(ToolError, match="not a key"):
        tools.attach_check(id, HOLDS | {"guard": []})
    with pytest.raises(RetestError, match="only a person may write a guard"):
        add(Location(repo.root), id, HOLDS | {"guard": []}, by_agent=True)

    for check in (HOLDS, SLOW_OVEN):
        shown = tools.attach_check(id, check)["directive"]
        assert (shown["guards"], shown["check"], shown["status"]) == (BAKE, check, "holding")


def test_an_agent_cannot_move_a_guard_to_other_words(repo, tools):
    repo.write({"retest.toml": GUARDED + 'source = "AGENTS.md"\n'})
    tools.attach_check("oven", SLOW_OVEN)
    repo.write({"AGENTS.md": "- Never grill indoors.\n"})
    with pytest.raises(ToolError, match="under other words"):
        tools.record_rule("oven", "Never grill indoors.", "It smokes.", HOLDS, "AGENTS.md")
