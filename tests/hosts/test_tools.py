"""What no tool may do. The tools are called directly here, which is quicker."""

import pytest
from mcp.server.mcpserver.exceptions import ToolError

from retest.checks.runner import Runner
from retest.hosts.server.tools import PAGE, Tools
from retest.model.errors import RetestError
from retest.operations import add
from retest.operations.add.draft import Draft
from retest.operations.project import Project
from tests.hosts.projects import FILES, HOLDS, OVEN, SLOW_OVEN, id_of

WHY = "It matters."


@pytest.fixture
def tools(repo):
    repo.commit(FILES)
    return Tools(repo.root)


@pytest.fixture
def nothing_runs(monkeypatch):
    monkeypatch.setattr(Runner, "test", lambda *_: pytest.fail("a check was run"))


def entries(repo):
    file = repo.root / "retest.toml"
    return file.read_text() if file.exists() else ""


def refusal(repo, call, *arguments, **options):
    before = entries(repo)
    with pytest.raises(ToolError) as error:
        call(*arguments, **options)
    assert entries(repo) == before
    return str(error.value)


def lapse_the_oven(repo, tools):
    id = tools.attach_check("never-bake", SLOW_OVEN)["directive"]["id"]
    repo.write({"oven.conf": "warm-up = instant\n"})
    assert tools.run_rule(id)["directives"][0]["status"] == "needs-review"
    return id


@pytest.mark.usefixtures("nothing_runs")
@pytest.mark.parametrize(
    ("id", "rule"), [("never-force", "Never force-push to main."), ("o", OVEN)]
)
def test_no_route_leads_to_a_check_for_an_irreversible_rule(repo, tools, id, rule):
    """One is only guessed to be; the other's words give no sign of it."""
    repo.write({"retest.toml": f'[directive.o]\nrule = "{OVEN}"\nkind = "irreversible"\n'})
    repo.write({"notes.md": f"{rule}\n"})
    words = rule.split()
    routes = [
        lambda: tools.try_check(id, HOLDS),
        lambda: tools.attach_check(id, HOLDS),
        lambda: tools.try_check("new", HOLDS, rule),
        lambda: tools.record_rule("new", rule, WHY, HOLDS),
        lambda: tools.record_rule("new", rule, WHY, kind="preference"),
        lambda: tools.record_rule("new", rule.upper().replace(" ", "  "), WHY, HOLDS),
        lambda: tools.record_rule("new", " ".join(words[-2:]), WHY, HOLDS),
        lambda: tools.record_rule("new", words[-1], WHY, HOLDS, "AGENTS.md"),
        lambda: tools.record_rule("new", rule, WHY, HOLDS, "notes.md"),
        lambda: tools.record_rule("new", f"Please {rule.replace('Never', 'nevr')}", WHY, HOLDS),
    ]
    for route in routes:
        assert "irreversible" in refusal(repo, route)
    assert "not a key" in refusal(repo, tools.attach_check, id, HOLDS | {"kind": "checkable"})
    assert "nothing was run" in refusal(repo, tools.run_rule, id)


@pytest.mark.usefixtures("nothing_runs")
def test_a_new_rule_that_reads_as_irreversible_is_recorded_only_as_that(repo, tools):
    rule = "Never drop the production database."
    assert "reads as irreversible" in refusal(repo, tools.record_rule, "db", rule, WHY, HOLDS)
    recorded = tools.record_rule("db", rule, WHY, kind="irreversible")["directive"]
    assert (recorded["status"], recorded["standing"]) == ("unverifiable", "unconfirmed")


@pytest.mark.usefixtures("nothing_runs")
def test_nothing_is_tried_while_an_entry_cannot_be_read(repo, tools):
    repo.write({"retest.toml": f'[directive.o]\nrule = "{OVEN}"\nkind = "irreversable"\n'})
    assert "retest.toml:3" in refusal(repo, tools.try_check, "new", HOLDS, OVEN)


def test_a_person_can_overrule_the_guess_and_then_an_agent_can_write_the_check(repo, tools):
    id = id_of(repo, "never-force")
    assert repo.retest("add", id, "--kind", "checkable").code == 0
    assert tools.attach_check(id, HOLDS)["directive"]["status"] == "holding"


@pytest.mark.parametrize(
    "check",
    [
        {"holds_while": {"file": "../secret", "matches": "planted"}},
        {"holds_while": {"file": "link", "matches": "planted"}},
        {"holds_while": [{"exists": "absent"}, {"file": "../secret", "matches": "planted"}]},
        {"holds_while": "test -e stamp.sh", "sandbox": "wide"},
        {**HOLDS, "violation": {"fetch": "ls", "obey": "ls", "violate": "ls a"}},
    ],
)
def test_trust_gives_a_draft_no_reach(repo, tools, monkeypatch, check):
    secret = repo.root.parent / "secret"
    secret.write_text("planted 4711\n")
    (repo.root / "link").symlink_to(secret)
    repo.write({"retest.toml": f'[sandbox.wide]\nmounts = ["{secret}"]\n'})
    monkeypatch.setenv("RETEST_TRUST", "all")
    tried = tools.try_check("never-bake", check)
    assert "a draft gets no reach" in tried["refusal"]
    assert "4711" not in str(tried)
    assert "a draft gets no reach" in refusal(repo, tools.attach_check, "never-bake", check)


def test_a_grant_serves_neither_a_draft_nor_a_tool(repo, tools):
    (repo.root.parent / "secret").write_text("planted\n")
    (repo.root.parent / "mine.md").write_text("- Always hum while you knead.\n")
    entry = f'[directive.o]\nrule = "{OVEN}"\nholds_while = {{ exists = "../secret" }}\n'
    repo.write({"retest.toml": f'[retest]\nsources = ["../mine.md"]\n{entry}'})
    repo.retest("trust", "--all")
    assert repo.retest("run", "o").code == 0
    assert id_of(repo, "hum")

    assert "no reach" in tools.try_check("o", {"holds_while": {"exists": "../secret"}})["refusal"]
    typed = repo.retest("add", "o", "--holds-while", '{ exists = "../secret" }', "--dry-run")
    assert (typed.code, "no reach" in typed.words) == (3, True)
    assert "retest run o" in refusal(repo, tools.run_rule, "o")
    assert "knead" not in str(tools.list_rules())
    assert "outside" in refusal(repo, tools.record_rule, "h", "hum", WHY, HOLDS, "../mine.md")
    assert "not a key" in refusal(repo, tools.try_check, "o", HOLDS | {"on_host": True})


def test_a_persons_check_can_be_tried_against_but_not_replaced(repo, tools):
    repo.retest("add", "never-bake", "--holds-while", '{ file = "oven.conf", matches = "slow" }')
    tried = tools.try_check("never-bake", HOLDS)
    assert (tried["trials"][0]["outcome"], "has a check" in tried["refusal"]) == ("holds", True)
    assert "has a check" in refusal(repo, tools.attach_check, "never-bake", HOLDS)
    assert "has a check" in refusal(repo, tools.record_rule, "new", OVEN, WHY, HOLDS)


def test_an_open_lapse_is_not_closed_by_another_check_or_another_id(repo, tools):
    id = lapse_the_oven(repo, tools)
    repo.write({"retest.toml": None})
    assert "open lapse" in refusal(repo, tools.attach_check, id, HOLDS)
    assert "open lapse" in refusal(repo, tools.record_rule, "new", OVEN, WHY, HOLDS)
    assert "open lapse" in refusal(repo, tools.record_rule, "new", OVEN, WHY, kind="preference")
    assert repo.statuses()[id] == "needs-review"


def test_a_derived_check_that_would_lapse_is_not_replaced_before_a_sweep_sees_it(repo, tools):
    repo.commit({"CLAUDE.md": "- Use pnpm, not npm.\n", "pnpm-lock.yaml": "", "package.json": "{}"})
    repo.commit({"pnpm-lock.yaml": None, "package-lock.json": "{}"})
    assert "says lapsed" in refusal(repo, tools.attach_check, id_of(repo, "use-pnpm"), HOLDS)


@pytest.mark.parametrize("decision", ["confirm", "withdraw"])
def test_what_an_agent_writes_neither_inherits_nor_undoes_a_decision(repo, tools, decision):
    id = id_of(repo, "never-bake")
    assert repo.retest(decision, id, "--note", "Decided.").code == 0
    assert "as it stands" in refusal(repo, tools.attach_check, id, HOLDS)
    assert "as it stands" in refusal(repo, tools.record_rule, "new", OVEN, WHY, HOLDS)
    repo.write({"AGENTS.md": None})
    assert "as it stands" in refusal(repo, tools.record_rule, id, "Be quick.", WHY, HOLDS)


def test_a_check_that_was_written_during_the_trial_is_kept(repo, tools):
    with Project(repo.root) as project:
        verdict = add.vet(project, Draft.of(project, "never-bake", HOLDS))
        tools.attach_check("never-bake", SLOW_OVEN)
        with pytest.raises(RetestError, match="already has a check"):
            add.save(project, verdict)
    assert "stamp.sh" not in entries(repo)


@pytest.mark.parametrize(
    ("check", "words"),
    [
        ({"holds_while": {"file": "absent", "matches": "slow"}}, "there is no file absent"),
        ({"holds_while": {"file": "AGENTS.md", "matches": "oven"}}, "in the rule itself"),
        (HOLDS | {"only_if": {"exists": "absent"}}, "`only_if` is false"),
        ({"holds_while": {"exist": "a"}}, "did you mean `exists`"),
        ({"holds_while": {"file": "a.json", "key": "b", "is": None}}, "TOML"),
        ({"holds_while": "test -e \ud800"}, "TOML"),
        ({"holds_while": "a" * 30_000}, "20,000 characters"),
        ({"timeout": "1s"}, "needs `holds_while`"),
        pytest.param(
            {"holds_while": "test -e stamp.sh", "lapses_after": "rm oven.conf"},
            "still holds after `lapses_after`",
            marks=pytest.mark.docker,
        ),
    ],
)
def test_a_bad_draft_comes_back_with_the_cause(repo, tools, check, words):
    assert words in refusal(repo, tools.attach_check, "never-bake", check)
    assert not (repo.root / ".retest").exists()


def test_a_check_joins_an_entry_that_has_none_in_its_own_file(repo, tools):
    entry = f'[directive.o]  # mine\nrule = "{OVEN}"\nweight = 3\n'
    repo.write({"retest.local.toml": entry})
    assert tools.attach_check("o", SLOW_OVEN)["directive"]["status"] == "holding"
    assert (repo.root / "retest.local.toml").read_text().startswith(entry)
    assert entries(repo) == ""


def test_a_long_list_comes_in_pages(repo, tools):
    repo.write({"AGENTS.md": "".join(f"- Never skip step {n}.\n" for n in range(PAGE + 1))})
    first = tools.list_rules()
    last = tools.list_rules(offset=first["next_offset"])
    assert (len(first["directives"]), len(last["directives"])) == (PAGE, 1)
    assert last["next_offset"] is None
