"""The hook as hosts call it. Payloads and replies are as their manuals give them."""

import json
import os
import re
import shutil
import subprocess
import sys
from datetime import UTC, datetime

import pytest

from retest.hosts.hook.cache.entries import Cache
from retest.hosts.hook.evidence import briefing, wording
from tests.hosts.projects import FILES, OVEN
from tests.support import RETEST, Repo

pytestmark = pytest.mark.slow

ENTRY = f"""\
[directive.oven]
source = "AGENTS.md"
rule = "{OVEN}"
holds_while = {{ file = "oven.conf", lacks = "instant" }}
"""


def claude(folder):
    start = {"hook_event_name": "SessionStart", "source": "startup", "session_id": "abc123"}
    return start | {"cwd": str(folder), "transcript_path": "/nowhere/abc123.jsonl"}


def codex(folder):
    return claude(folder) | {"transcript_path": None, "model": "m", "source": "resume"}


def cursor(folder):
    return {
        "hook_event_name": "sessionStart",
        "conversation_id": "c",
        "generation_id": "g",
        "cursor_version": "2.4.0",
        "workspace_roots": [str(folder)],
        "transcript_path": None,
    }


def fire(payload, *arguments, cwd="/", program=(RETEST,)):
    stdin = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
    command = [*program, "hook", "fire", *(arguments or ["claude-code"])]
    done = subprocess.run(command, input=stdin, capture_output=True, cwd=cwd)
    assert done.returncode == 0
    return done.stdout.decode(), done.stderr.decode()


def told(repo):
    out, _ = fire(claude(repo.root))
    return out and json.loads(out)["hookSpecificOutput"]["additionalContext"]


def last_failure(repo):
    return repo.retest("hook", "check", "--json").json["last_failure"]["cause"]


@pytest.fixture
def lapsed(repo):
    repo.commit(FILES | {"retest.toml": ENTRY, "oven.conf": "warm-up = instant 4711\n"})
    assert repo.retest("run", "oven").code == 1
    return repo


def test_each_host_gets_the_reply_that_it_takes(lapsed):
    text = told(lapsed)
    assert f'- oven (AGENTS.md:7), "{OVEN}"' in text
    assert f"since {datetime.now(UTC).date()}" in text
    assert "4711" in lapsed.retest("show", "oven").out
    assert "4711" not in text

    (lapsed.root / "sub").mkdir()
    nested = {"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": text}}
    assert json.loads(fire(claude(lapsed.root))[0]) == nested
    assert json.loads(fire(codex(lapsed.root / "sub"), "codex")[0]) == nested
    assert json.loads(fire(cursor(lapsed.root))[0]) == {"additional_context": text}


def test_with_nothing_to_say_it_adds_nothing_and_writes_nothing_in_the_project(repo):
    repo.commit(FILES)
    assert fire(claude(repo.root)) == fire(codex(repo.root), "codex") == ("", "")
    assert fire(cursor(repo.root)) == ("{}\n", "")
    assert repo.git("status", "--porcelain", "--ignored") == ""


def test_many_long_rules_fit_the_budget_and_the_rest_are_counted(repo):
    entry = '[directive.r{0}]\nrule = "{1}"\nweight = {0}\nholds_while = {{ exists = "no" }}\n'
    repo.write({"retest.toml": "".join(entry.format(n, "é\\n " * 200) for n in range(1, 41))})
    repo.retest("sweep")
    text = told(repo)
    listed = re.findall(r"^- (r\d+)", text, re.MULTILINE)
    assert len(text) <= wording.BUDGET
    assert (listed[0], len(text.splitlines())) == ("r40", len(listed) + 3)
    assert f"and {40 - len(listed)} more" in text


def test_no_doubt_is_cast_on_an_irreversible_rule(lapsed):
    lapsed.write({"retest.toml": f'[directive.oven]\nrule = "{OVEN}"\nkind = "irreversible"\n'})
    assert (lapsed.statuses()["oven"], told(lapsed)) == ("needs-review", "")


def test_a_false_claim_in_an_irreversible_rule_is_told(repo):
    rule = "- Never force-push to main; use `make release`.\n"
    repo.commit({"AGENTS.md": rule, "Makefile": "test:\n"})
    assert [each["kind"] for each in repo.retest("sweep", "--json").json["directives"]] == [
        "irreversible"
    ]
    assert "something that it states has tested false" in told(repo)
    assert "each rule stands" in told(repo)


@pytest.mark.parametrize(
    ("payload", "host", "cause"),
    [
        (b"", "codex", "not JSON"),
        (b"\xff\xfe\x00", "codex", "not JSON"),
        (b"[" * 100_000, "codex", "recursion"),
        (b"[]", "codex", "not a JSON object"),
        (b'{"cwd": 7}', "codex", "no folder"),
        (b'{"cwd": "."}', "--nonsense", "no host named"),
        (b'{"cwd": ".", "hook_event_name": "Stop"}', "codex", "'Stop' names no session"),
        (b'{"cwd": ".", "hook_event_name": "Lunch"}', "codex", "'Lunch'"),
    ],
    ids=range(8),
)
def test_bad_input_is_recorded_and_never_blocks(repo, payload, host, cause):
    assert fire(payload, host, cwd=repo.root) == ("", "")
    assert cause in last_failure(repo)


def test_a_broken_ledger_is_recorded_and_never_blocks(lapsed):
    assert told(lapsed)
    lapsed.write({".retest/evidence.db": b"rubbish" * 1000})
    assert (fire(claude(lapsed.root)), fire(cursor(lapsed.root))) == (("", ""), ("{}\n", ""))
    assert "damaged" in last_failure(lapsed)


def test_it_walks_away_from_a_pipe_that_never_closes(repo):
    script = "from retest.hosts.hook import firing; firing.DEADLINE = 0.1; firing.fire('codex')"
    with subprocess.Popen(
        [sys.executable, "-c", script], stdin=subprocess.PIPE, cwd=repo.root
    ) as p:
        assert p.wait(timeout=30) == 0
    assert "gave up" in last_failure(repo)


def test_it_still_answers_where_the_cache_cannot_be_written(lapsed, home):
    shutil.rmtree(home / ".cache", ignore_errors=True)
    (home / ".cache").write_text("a file, not a folder")
    assert OVEN in told(lapsed)


@pytest.mark.parametrize("order", [1, -1], ids=["installed first", "swept first"])
def test_the_first_start_is_quick_until_a_file_changes(repo, order):
    mended = "- Always run `make lint` before you push.\n"
    repo.commit(FILES | {"retest.toml": ENTRY, "oven.conf": "instant\n"})
    repo.write({"CLAUDE.md": mended, "Makefile": "test:\n"}).retest("sweep")
    repo.write({"CLAUDE.md": mended.replace("lint", "test")})  # its lapse stays in the ledger
    for command in (["hook", "install", "codex"], ["sweep"])[::order]:
        repo.retest(*command)
    repo.retest("status")
    out, imports = fire(claude(repo.root), program=(sys.executable, "-X", "importtime", RETEST))
    assert (OVEN in out, "retest.hosts.hook.firing" in imports) == (True, True)
    assert not re.search("click|msgspec|sqlite|logging", imports)


def test_it_follows_runs_and_edits(lapsed):
    assert "AGENTS.md:7" in told(lapsed)
    lapsed.write({"AGENTS.md": f"- {OVEN}\n"})
    assert "AGENTS.md:1" in told(lapsed)
    lapsed.write({"oven.conf": "slow\n"})
    lapsed.retest("run", "oven")
    assert told(lapsed) == ""


def test_it_follows_an_import_and_a_decision_that_arrives_by_git(lapsed, tmp_path):
    clone = Repo(tmp_path / "clone")
    clone.git("pull", "--quiet", str(lapsed.root), "main")
    clone.retest("hook", "install", "codex")
    lapsed.retest("export", "-o", tmp_path / "evidence.jsonl")
    clone.retest("import", tmp_path / "evidence.jsonl")
    assert OVEN in told(clone)

    lapsed.retest("confirm", "oven", "--note", "The old oven is still in use.")
    lapsed.commit()
    clone.git("pull", "--quiet", str(lapsed.root), "main")
    assert told(clone) == ""


def test_a_rule_whose_file_goes_and_comes_back_is_told_again(repo):
    rules = {"web/AGENTS.md": "- Always run `make lint` before you push.\n"}
    repo.commit(rules | {"Makefile": "test:\n"})
    repo.retest("sweep")
    assert "web/AGENTS.md:1" in told(repo)
    assert told(repo.write({"web/AGENTS.md": None})) == ""
    assert "web/AGENTS.md:1" in told(repo.write(rules))


def test_text_from_files_that_changed_as_they_were_read_is_not_kept(lapsed, monkeypatch):
    in_words = wording.in_words

    def raced(facts):
        stale = in_words(facts)
        lapsed.write({"AGENTS.md": f"- {OVEN}\n"})
        return stale

    monkeypatch.setattr(wording, "in_words", raced)
    assert "AGENTS.md:7" in briefing.current(str(lapsed.root))
    assert "AGENTS.md:1" in told(lapsed)


@pytest.mark.parametrize("inside", [True, False])
def test_a_cache_is_believed_only_outside_the_project(lapsed, monkeypatch, inside):
    folder = lapsed.root if inside else lapsed.root.parent
    monkeypatch.setenv("XDG_CACHE_HOME", os.fspath(folder / "cache"))
    told(lapsed)
    notes = Cache(str(lapsed.root))
    notes.write("briefing", **notes.read("briefing") | {"text": "planted", "stamps": {}})
    assert (told(lapsed) == "planted") is not inside
