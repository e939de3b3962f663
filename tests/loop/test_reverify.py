"""Checks that run as an agent uses a rule, and what the next sweep makes of them."""

import random
import threading
import time
from datetime import timedelta

import pytest

from retest.checks.runner import Runner
from retest.model.directive import Directive, Kind
from retest.model.evidence import Method
from retest.operations.job import Listener, Location
from retest.operations.project import Project
from retest.operations.reverify import Recheck, news
from retest.operations.sweep import sweep
from retest.operations.sweep.dispatch import Pick
from retest.operations.sweep.moved_up import _interleaved
from retest.operations.sweep.track_record import read_track_record
from retest.store import handover
from retest.store.handover import move_up
from retest.system.stamps import now


def entry(id, check=None, more=""):
    check = check or f'holds_while = {{ exists = "{id}.txt" }}'
    return f'[directive.{id}]\nrule = "Always mind {id}"\n{check}\n{more}\n'


def project_of(repo, *ids):
    files = {f"{id}.txt": "x\n" for id in ids}
    repo.commit({"retest.toml": "".join(map(entry, ids)), **files})
    return repo


def used(repo, seconds=30, **which):
    with Project(repo.root) as project:
        done = Recheck(project, **which).within(seconds)
        done.recorded, done.false_claims = done.record("an agent read it"), done.loose_claims()
        return done


def records(repo):
    with Project(repo.root) as project:
        return list(project.ledger.records())


def queue(repo):
    picks = repo.retest("sweep", "--dry-run", "--json").json["picks"]
    return {pick["directive"]: pick["why"] for pick in picks}


def test_nothing_runs_a_command_asks_a_forge_or_tests_an_irreversible_rule(repo, monkeypatch):
    checks = {
        "file": None,
        "command": 'holds_while = "test -e x"',
        "inside": 'holds_while = { any = [{ exists = "no" }, "test -e x"] }',
        "only": 'holds_while = { exists = "no" }\nonly_if = "test -e x"',
        "violation": 'violation = { obey = "true", violate = "test -e x" }',
        "issue": 'holds_while = { issue = "https://github.com/a/b/issues/1" }',
        "danger": 'kind = "irreversible"',
    }
    repo.commit({"retest.toml": "".join(entry(*each) for each in checks.items())})
    tested, test = [], Runner.test
    monkeypatch.setattr(Runner, "test", lambda *a: tested.append(a[1].id) or test(*a))
    done = used(repo)
    assert tested == [record.directive for record in records(repo)] == ["file"]
    assert set(done.left) == set(checks) - {"file", "danger"}
    assert repo.statuses()["file"] == "needs-review"
    assert queue(repo)["command"].startswith("moved up: an agent read it, and its check runs a")


def test_the_same_result_is_stored_once_a_day_and_a_change_at_once(repo, monkeypatch):
    project_of(repo, "a").write({"AGENTS.md": "- Always run `make lint`.\n", "Makefile": "x:\n"})
    assert [len(used(repo).recorded) for _ in range(3)] == [2, 0, 0]
    repo.write({"a.txt": None})
    assert [len(used(repo).recorded) for _ in range(2)] == [1, 0]
    monkeypatch.setattr(news, "now", lambda: now() + timedelta(days=1))
    assert len(used(repo).recorded) == 2


def test_sessions_that_start_together_store_a_result_once(repo):
    project_of(repo, "a", "b").retest("sweep")
    repo.write({"a.txt": None})
    sessions = [threading.Thread(target=used, args=[repo]) for _ in range(4)]
    for step in ("start", "join"):
        for session in sessions:
            getattr(session, step)()
    assert [record.outcome for record in records(repo) if record.at_use] == ["lapsed"]


def test_a_file_is_checked_alone_and_its_descriptions_too(repo):
    note = "The parser is in [parser](src/parser.py).\n\n- Always run `make lint`.\n"
    repo.commit({"CLAUDE.md": note, "Makefile": "lint:\n", "src/parser.py": ""})
    project_of(repo, "a").commit({"src/parser.py": None, "Makefile": "x:\n", "a.txt": None})
    done = used(repo, paths=["CLAUDE.md"])
    assert [each.claim for each in done.false_claims] == ["src/parser.py"]
    assert [each.claim for each in done.recorded] == ["make lint"]
    assert "src/parser.py" in repo.retest("sweep", "--quiet").out


def test_what_did_not_fit_is_left_for_the_sweep_and_does_not_hold(repo, monkeypatch):
    project_of(repo, "a", "b", "c")
    test, release = Runner.test, threading.Event()

    def stuck_on_b(runner, directive, method):
        if directive.id == "b":
            release.wait(60)
        return test(runner, directive, method)

    monkeypatch.setattr(Runner, "test", stuck_on_b)
    done = used(repo, seconds=1)
    release.set()
    assert (list(done.seen), set(done.left), done.finished) == (["a"], {"b", "c"}, False)
    assert repo.statuses() == {"a": "holding", "b": "untested", "c": "untested"}
    assert "did not fit the time" in queue(repo)["b"]


def test_a_quiet_sweep_tells_once_of_a_lapse_that_was_seen_first_at_use(repo):
    project_of(repo, "a", "b").retest("sweep")
    used(repo.write({"a.txt": None, "b.txt": None}))
    used(repo.write({"b.txt": "back\n"}))
    assert repo.retest("sweep", "--quiet").out.splitlines()[::2] == ["a: holding -> needs-review"]
    assert repo.retest("sweep", "--quiet").out == ""


def test_a_running_sweep_neither_holds_it_up_nor_loses_its_news(repo):
    project_of(repo, "a").retest("sweep")

    class Meanwhile(Listener):
        def step(self):
            assert used(repo.write({"a.txt": None})).recorded

    done = sweep(Location(repo.root), listener=Meanwhile())
    assert [(each.was, each.state.status) for each in done.changes] == [("holding", "needs-review")]
    assert repo.retest("sweep", "--quiet").out == ""


def test_passing_edits_teach_the_scheduler_nothing(repo):
    project_of(repo, "a").retest("sweep")
    for content in (None, "x\n") * 3:
        used(repo.write({"a.txt": content}))
    with Project(repo.root) as project:
        history = read_track_record(project, project.states()).history
    assert (len(records(repo)), history.lapses.sum(), history.days.sum()) == (7, 0, 0)


def test_a_passing_edit_does_not_use_up_a_confirmation(repo):
    project_of(repo, "a").commit({"a.txt": None})
    repo.retest("sweep")
    repo.retest("confirm", "a", "--note", "It is wanted anyway.")
    for content in ("x\n", None):
        used(repo.write({"a.txt": content}))
    assert repo.statuses() == {"a": "kept"}


def test_a_file_that_cannot_be_parsed_yet_changes_no_status(repo):
    check = 'holds_while = { file = "a.json", key = "x", is = 1 }'
    repo.commit({"retest.toml": entry("a", check), "a.json": '{"x": 1}'})
    assert repo.retest("sweep").code == 0
    done = used(repo.write({"a.json": '{"x": '}))
    assert (done.recorded, done.left) == ([], {"a": "its check could not tell"})


def test_a_move_changes_the_order_alone_and_a_test_spends_it(repo):
    project_of(repo, "a", "b", "c").retest("sweep")
    last, stored = list(queue(repo))[-1], records(repo)
    move_up(repo.root, [last, "no-such-rule"], "it was broken")
    assert next(iter(queue(repo))) == last
    assert records(repo) == stored
    [tested] = repo.retest("sweep", "--max", "1", "--json").json["evidence"]
    assert tested["picked"].startswith("moved up: it was broken; tested")
    assert handover.read(repo.root).moved == {}
    move_up(repo.root, [last], "it was broken", when=time.time() - 3600)
    assert "moved up" not in queue(repo)[last]


def test_a_rule_that_is_always_moved_up_leaves_the_others_their_turns(repo):
    project_of(repo, "a", "b", "c")
    for _ in range(4):
        move_up(repo.root, ["c"], "it was broken")
        repo.retest("sweep", "--max", "1")
    assert set(repo.statuses().values()) == {"holding"}


@pytest.mark.parametrize("seed", range(20))
def test_moves_at_most_double_any_rules_wait(seed):
    rng = random.Random(seed)
    rules = [Directive(id=f"r{n}", rule="", kind=Kind.CHECKABLE) for n in range(30)]
    usual = [Pick(rule, Method.PREDICATE, "", rng.lognormvariate(0, 2), "") for rule in rules]
    moved = rng.sample(usual, rng.randrange(1, 30))
    order = list(_interleaved(usual, moved, True))
    assert (order[0], sorted(map(usual.index, order))) == (moved[0], list(range(30)))

    def wait(picks, pick):
        return sum(each.cost for each in picks[: picks.index(pick)])

    for pick in usual:
        assert wait(order, pick) <= 2 * wait(usual, pick) + max(each.cost for each in moved) + 1e-9


@pytest.mark.parametrize("content", [b"", b"\xff{", b'{"moved": []}', b"[" * 100_000], ids=range(4))
def test_a_damaged_handover_stops_no_sweep(repo, content):
    project_of(repo, "a").write({f".retest/{handover.FILE}": content})
    assert repo.retest("sweep").code == 0


@pytest.mark.parametrize("which", [{"ids": ["pnpm"]}, {"paths": ["web/AGENTS.md"]}])
def test_only_the_files_concerned_are_read_and_a_later_command_reads_all(repo, which):
    """To read every file of a large project took the whole of the hook's time, at each hit."""
    repo.commit({"web/gone.js": "", "api/gone.py": "", "web/pnpm-lock.yaml": ""})
    repo.commit(
        {
            "web/AGENTS.md": "- Use pnpm, not npm.\n\nThe entry is `web/gone.js`.\n",
            "api/AGENTS.md": "The entry is `api/gone.py`.\n",
            "retest.toml": '[directive.pnpm]\nsource = "web/AGENTS.md"\n'
            'rule = "Use pnpm, not npm."\nguard = { runs = "npm" }\n',
        }
    )
    repo.git("rm", "web/gone.js", "api/gone.py")
    repo.commit({})

    def false(project):
        return {finding.claim for finding in project.findings if finding.fails}

    with Project(repo.root) as project:
        recheck = Recheck(project, **which).within(30)
        recheck.record("an agent used it")
        assert recheck.seen["pnpm"].outcome == "holds"
        assert false(project) == {"web/gone.js"}
    with Project(repo.root) as project:
        assert false(project) == {"web/gone.js", "api/gone.py"}
        assert [state.status for state in project.states()] == ["holding"]
