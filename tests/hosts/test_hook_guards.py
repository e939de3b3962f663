"""Guards before a tool, through the real hook."""

import json
import re
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from retest.hosts.hook.adapters import ADAPTERS
from retest.hosts.hook.cache.entries import Cache
from retest.hosts.hook.events import SELF_TEST, Reply
from retest.hosts.hook.guards import cached
from retest.hosts.hook.guards.loading import NEAREST_FOLDERS
from retest.hosts.hook.handlers import HANDLERS
from retest.store import hits
from retest.system.locks import lock_in
from retest.system.places import user_cache, user_data
from tests.hosts.guarded import HOSTS, Agent, entry
from tests.hosts.test_hook import fire, last_failure
from tests.support import RETEST, Repo

pytestmark = pytest.mark.slow

RULE, REASON = "Never force-push to main.", "Others build on it."
FORCE = '{ runs = "git push", with = ["--force", "-f"] }'
CONFIG = entry("no-force", FORCE, RULE, f'source = "AGENTS.md"\nreason = "{REASON}"')
MEMORY = "---\ntype: feedback\nretest:\n  guard: { runs: pip install }\n---\nNever use pip here.\n"


@pytest.fixture
def agent(repo):
    repo.commit({"AGENTS.md": f"- {RULE}\n", "retest.toml": CONFIG, "web/app.js": "\n"})
    return Agent(repo)


def logged(repo):
    return [(hit.directive, hit.done) for hit in hits.read(repo.root).hits]


def refusals_in_process(agent, commands):
    """The hook's own steps, for more calls than there is time to start it for."""
    for number, command in enumerate(commands):
        given = {"tool_name": "Bash", "tool_input": {"command": command}}
        payload = agent.payload("before", tool_use_id=f"many-{number}", **given)
        call, reply = ADAPTERS[agent.host].read(payload), Reply()
        HANDLERS[call.event](call, reply)
        yield reply.refusal


@pytest.fixture
def elsewhere(tmp_path, monkeypatch):
    """A hook that is run in this process must not take the tests' folder for its session's."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("CLAUDE_PROJECT_DIR", raising=False)


@pytest.mark.parametrize("host", HOSTS)
def test_each_host_is_refused_in_its_own_terms_and_told_why(repo, agent, host):
    repo.write({"retest.local.toml": entry("generated", '{ edits = "gen/**" }')})
    agent.host = host
    assert f'no-force (AGENTS.md:1): "{RULE}" The reason: {REASON}' in agent.run("git push -uf")
    assert "Keep generated." in agent.edit("gen/a.py")
    assert (agent.run('git commit -m "git push -f"'), agent.reply) == ("", {})
    assert (agent.edit("web/app.js"), agent.reply) == ("", {})
    assert logged(repo) == [("no-force", "refused"), ("generated", "refused")]
    assert repo.git("status", "--porcelain", "--ignored", "--", ":!retest.local.toml") == ""


@pytest.mark.parametrize("host", HOSTS)
def test_a_reminder_only_tells_and_waits_for_an_event_that_takes_it(repo, host):
    repo.commit({"retest.toml": entry("slow", '{ runs = "make all", action = "remind" }')})
    agent = Agent(repo, host)
    assert agent.run("make all") == ""
    if host in ("cursor", "gemini"):
        assert agent.reply == {}
        agent.send("after")
    assert "Keep slow." in agent.context
    assert (agent.send("after"), logged(repo)) == ({}, [("slow", "reminded")])


def test_silent_failure_the_shell_tool_has_another_name(agent):
    for tool in ("PowerShell", "Monitor", "exec_command", "run_shell_command", "NewShell"):
        assert RULE in agent.call(tool, {"command": "git push -f"})
    assert RULE in agent.call("shell", {"command": ["bash", "-lc", "git push -f"]})
    agent.host = "cursor"
    assert agent.send("beforeShellExecution", command="git push -f")["permission"] == "deny"


def test_silent_failure_a_cap_leaves_some_of_500_guards_live(repo, elsewhere):
    rules = (entry(f"r{n}", f'{{ runs = "tool{n} wipe" }}') for n in range(500))
    repo.commit({"retest.toml": "".join(rules)})
    agent = Agent(repo, session=SELF_TEST)
    found = refusals_in_process(agent, (f"tool{n} wipe" for n in range(500)))
    assert [re.findall(r"^- r(\d+)", each, re.M) for each in found] == [
        [f"{n}"] for n in range(500)
    ]

    refusal = Agent(repo).run("; ".join(f"tool{n} wipe" for n in range(500)))
    assert ("500 rules" in refusal, len(refusal) < 9000) == (True, True)
    assert logged(repo) == [(f"r{n}", "refused") for n in range(500)]


def test_silent_failure_the_host_moves_a_headers_fields(repo, agent):
    repo.write({".claude/memory/pip.md": MEMORY})
    assert "Never use pip" in agent.run("pip install x")
    moved = "metadata:\n  type: feedback\n  retest:\n    guard:\n      runs: pip download\n"
    repo.write({".claude/memory/pip.md": f"---\nname: pip\n{moved}---\nNever use pip here.\n"})
    assert "Never use pip" in agent.run("pip download x")
    assert agent.run("pip install x") == ""


def test_silent_failure_a_guard_that_fires_often_is_switched_off(repo, agent, elsewhere):
    assert all(RULE in each for each in refusals_in_process(agent, ["git push -f"] * 300))
    repo.retest("sweep")
    assert RULE in agent.run("git push -f")
    assert logged(repo) == [("no-force", "refused")] * 301


@pytest.mark.parametrize("folder", [".claude/memory", "web/.claude/memory", "notes"])
def test_a_new_memory_is_live_at_the_next_call(repo, agent, folder):
    repo.write({"retest.toml": f'[retest]\nsources = ["notes"]\n{CONFIG}'})
    assert agent.run("pip install x") == ""
    repo.write({f"{folder}/pip.md": MEMORY})
    assert "Never use pip" in agent.run("pip install x")
    repo.write({f"{folder}/npm.md": MEMORY.replace("pip", "npm")})
    assert "Never use npm" in agent.run("npm install x")
    repo.write({f"{folder}/pip.md": None})
    assert agent.run("pip install x") == ""


def test_a_file_in_a_far_folder_of_a_large_project_is_live_by_the_next_turn(repo, agent):
    repo.commit({f"src/p{n}/deep/a.py": "" for n in range(NEAREST_FOLDERS)})
    assert agent.prompt().run("pip install x") == ""
    repo.write({"src/p0/deep/.claude/memory/pip.md": MEMORY})
    assert "Never use pip" in agent.prompt().run("pip install x")


def test_only_a_persons_decision_takes_a_guard_out(repo, agent):
    check = 'holds_while = { exists = "shared" }\n'
    repo.write({"retest.toml": CONFIG + check, "shared": ""})
    assert "awaits review" not in agent.run("git push -f")
    assert repo.write({"shared": None}).retest("run", "no-force").code == 1
    assert "awaits review" in agent.run("git push -f")
    repo.write({"AGENTS.md": "Nothing.\n"})
    assert RULE in agent.run("git push -f")

    assert repo.retest("withdraw", "no-force", "--note", "No longer shared.").code == 0
    assert agent.run("git push -f") == ""
    assert repo.retest("reinstate", "no-force", "--note", "Shared again.").code == 0
    assert RULE in agent.run("git push -f")

    repo.write({"retest.toml": CONFIG + entry("newer", '{ runs = "git reset" }')})
    assert repo.retest("supersede", "no-force", "--by", "newer", "--note", "Wider.").code == 0
    assert (agent.run("git push -f"), "newer" in agent.run("git reset")) == ("", True)


@pytest.mark.parametrize(
    "broken",
    [
        CONFIG.replace('"-f"]', '"-f"'),
        CONFIG.replace("runs", "run"),
        CONFIG.replace("[directive.", "[directve."),
        CONFIG.replace("[directive.no-force]", "[directive.no-force"),
        CONFIG.replace("guard =", "gaurd ="),
    ],
    ids=range(5),
)
def test_a_broken_file_is_told_of_once_and_disarms_nothing(repo, agent, broken):
    assert agent.run("ls") == ""
    repo.write({"retest.toml": broken})
    assert RULE in agent.run("git push -f")
    assert "retest.toml:" in agent.reply["systemMessage"]
    assert "retest.toml:" in agent.context
    assert (agent.run("ls"), agent.reply) == ("", {})
    assert "retest.toml:" in last_failure(repo)
    repo.write({"retest.toml": "[nonsense]\n"})
    assert agent.run("git push -f") == ""


def test_a_fault_in_the_shared_entry_spares_a_rule_that_is_also_in_the_local_file(repo, agent):
    repo.write({"retest.local.toml": "[directive.no-force]\nweight = 2\n"})
    agent.run("ls")
    repo.write({"retest.toml": CONFIG.replace('"-f"]', '"-f"')})
    assert RULE in agent.run("git push -f")
    repo.write({"retest.toml": CONFIG.replace("git push", "git fetch") + "nonsense = 1\n"})
    assert (agent.run("git push -f"), RULE in agent.run("git fetch -f")) == ("", True)


def test_a_fault_of_the_whole_call_lets_it_through_and_is_logged(repo, agent, tmp_path):
    agent.prompt().folder = tmp_path
    assert agent.call("", {"command": "git push -f"}) == ""
    assert "names no tool" in last_failure(repo)
    assert [(each.done, each.call) for each in hits.read(repo.root).hits] == [("fault", "call-0")]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (".claude/memory/pip.md", MEMORY.replace("install }", "install")),
        ("retest.local.toml", entry("pip", '{ runs = "pip install" ')),
        ("retest.local.toml", entry("pip", '{ runs = "pip install" }').replace("guard", "gaurd")),
        ("retest.local.toml", '[directive.pip]\nrule = "No."\n[directive.pip.guard]\nruns = pip\n'),
    ],
    ids=range(4),
)
def test_a_guard_that_was_never_readable_is_told_of(repo, agent, path, text):
    repo.write({path: text})
    assert agent.run("pip install x") == ""
    assert path in agent.reply["systemMessage"]


def test_a_fault_that_costs_no_guard_is_not_the_hooks_business(repo, agent):
    repo.write({"retest.toml": f"[nonsense]\n{CONFIG}[directive.other]\nrule = oops\n"})
    assert (agent.run("ls"), agent.reply) == ("", {})


def test_a_project_that_cannot_be_read_keeps_its_guards_or_says_that_it_has_none(repo, agent):
    agent.run("ls")
    (repo.root / ".retest/decisions.jsonl").mkdir(parents=True)
    assert RULE in agent.run("git push -f")
    shutil.rmtree(user_cache())
    assert agent.run("git push -f") == ""
    assert "not guarding this project" in agent.reply["systemMessage"]
    assert logged(repo)[-1] == ("", "fault")


def test_patterns_that_run_out_of_time_disarm_no_other_guard(repo, agent):
    slow = (entry(f"s{n}", "{ tool = 'shell', matches = '(a|aa)+$' }") for n in range(5))
    quick = entry("quick", "{ tool = 'shell', matches = 'echo a+' }")
    repo.write({"retest.toml": "".join(slow) + quick + CONFIG})
    agent.run("ls")
    refusal = agent.run(f"git push -f; echo {'a' * 60}!")
    assert re.findall(r"^- ([\w-]+)", refusal, re.M) == ["no-force", "quick"]
    assert "s4 could not tell: its pattern ran out of time" in last_failure(repo)
    assert ("s0", "fault") in logged(repo)


def in_a_hurry(agent, command, seconds):
    """The reply of a hook that has a shorter deadline."""
    script = f"from retest.hosts.hook import firing as f; f.DEADLINE = {seconds}; f.fire('codex')"
    payload = agent.payload("before", tool_name="Bash", tool_input={"command": command})
    options = {"input": json.dumps(payload), "text": True, "cwd": agent.root, "timeout": 120}
    return subprocess.check_output([sys.executable, "-c", script], **options)


def test_a_command_that_takes_too_long_to_parse_is_let_through_and_logged(repo, agent):
    agent.run("ls")
    assert in_a_hurry(agent, "git push -f;" + "a b;" * 2_000_000, seconds=2) == ""
    assert ("gave up" in last_failure(repo), logged(repo)) == (True, [("", "fault")])


def test_a_log_that_stays_locked_does_not_keep_the_refusal_from_the_host(repo, agent):
    agent.run("git push -f")
    (folder,) = (user_data() / "hits").iterdir()
    with lock_in(str(folder)):
        assert RULE in in_a_hurry(agent, "git push -f", seconds=5)
    assert "gave up" in last_failure(repo)


def test_two_copies_of_the_hook_in_a_projects_settings_remind_once(repo):
    repo.commit({"retest.toml": entry("slow", '{ runs = "make", action = "remind" }')})
    agent, told = Agent(repo), []
    for id in "aab":
        agent.run("make", tool_use_id=id)
        told.append("Keep slow." in agent.context)
    assert told == [True, False, True]


def test_a_broken_ledger_or_log_or_cache_does_not_lose_the_refusal(repo, agent, home):
    repo.write({".retest/evidence.db": b"rubbish" * 1000})
    for folder in (user_cache(), user_data() / "hits"):
        folder.parent.mkdir(parents=True, exist_ok=True)
        folder.write_text("a file, not a folder")
    assert RULE in agent.run("git push -f")


@pytest.mark.parametrize("host", HOSTS)
def test_the_agent_may_have_moved(repo, agent, tmp_path, host):
    repo.write({"retest.local.toml": entry("generated", '{ edits = "web/gen/**" }')})
    other = Repo(tmp_path / "other")
    other.commit({"retest.toml": entry("theirs", '{ runs = "make" }')})
    agent.host = host
    agent.prompt()
    agent.folder = repo.root / "web"
    assert "generated" in agent.run("echo x > gen/a.js")
    for agent.folder in (tmp_path, tmp_path / "gone", other.root):
        assert RULE in agent.run("git push -f")
        assert agent.run("echo x > web/gen/a.js") == ""
    assert "theirs" in agent.run("make")


def test_a_repository_that_the_agent_only_visits_is_not_read(agent, tmp_path):
    visited = Repo(tmp_path / "visited")
    agent.prompt().folder = visited.root
    assert (RULE in agent.run("git push -f"), agent.run("ls")) == (True, "")
    assert cached.cache_of(str(visited.root)).names() == []


def test_the_host_may_name_the_project_before_any_turn_is_seen(repo, agent, tmp_path, monkeypatch):
    agent.folder = tmp_path
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(repo.root))
    assert RULE in agent.run("git push -f")


def test_two_copies_of_the_hook_both_refuse_and_log_once(repo, agent):
    agent.host = "cursor"
    call = {"tool_name": "Shell", "tool_input": {"command": "git push -f"}, "tool_use_id": "a"}
    payload = agent.payload("before", **call)
    with ThreadPoolExecutor() as pool:
        replies = pool.map(lambda host: fire(payload, host)[0], ["cursor", "claude-code"])
    assert [json.loads(each)["permission"] for each in replies] == ["deny", "deny"]
    assert logged(repo) == [("no-force", "refused")]


def test_the_log_has_ids_and_no_text_and_outlives_the_cache(repo, agent):
    start = time.time()
    assert RULE in Agent(repo, session=SELF_TEST).run("git push -f")
    agent.run("git push -f zebra", agent_id="helper", prompt_id="p1")
    shutil.rmtree(user_cache())
    (hit,) = hits.read(repo.root).hits
    assert (hit.host, hit.session, hit.agent, hit.turn) == ("claude-code", "one", "helper", "p1")
    assert hit.call == "call-0"
    ((key, since),) = hits.armed_since(repo.root).items()
    assert (key.split()[0], start < since < hit.time) == ("no-force", True)
    assert not any(b"zebra" in f.read_bytes() for f in user_data().rglob("*") if f.is_file())


def test_a_call_that_fits_no_clue_imports_next_to_nothing(repo, agent):
    repo.write({"retest.local.toml": entry("models", '{ edits = "*.sql", then = "make" }')})
    cached.current(str(repo.root))
    repo.write({"web/new.js": "\n"})
    payload = agent.payload("before", tool_name="Bash", tool_input={"command": "git log; make"})
    _, imports = fire(payload, program=(sys.executable, "-X", "importtime", RETEST))
    ours = imports.partition(" retest\n")[2]
    assert "retest.hosts.guards.sieve" in ours
    assert not re.search("msgspec|pathlib|platformdirs|hashlib|threading|typing|contextlib", ours)


@pytest.mark.parametrize("chosen", ["", "relative", "/var/cache/me"])
def test_its_notes_are_in_the_cache_that_the_rest_uses(monkeypatch, chosen):
    monkeypatch.setenv("XDG_CACHE_HOME", chosen)
    expected = user_cache() if chosen != "relative" else user_cache().home() / ".cache/retest"
    assert Cache("a").folder.startswith(f"{expected.resolve()}/hook/")
