"""`retest fleet` with local workers."""

import os
import shutil
import signal
import socket
import subprocess
import time

import psutil
import pytest

from tests.fleet.fleets import (
    NEEDS_OLD,
    Fleet,
    git_server,
    is_running,
    on_host,
    self_signed,
    statuses,
)
from tests.support import RETEST, Repo

pytestmark = pytest.mark.slow

TRUSTING = {"RETEST_TRUST": "all"}


@pytest.fixture
def fleet(tmp_path):
    return Fleet(tmp_path)


def wait_for(path):
    for _ in range(1200):
        if path.exists() and path.read_text():
            return path.read_text()
        time.sleep(0.05)
    raise AssertionError(f"{path} was never written")


def test_a_rule_has_the_same_json_as_in_status(fleet):
    repo = fleet.add("api", listed_as="{}")
    assert (
        fleet.projects()["api"]["directives"] == repo.retest("status", "--json").json["directives"]
    )


def test_each_failure_is_named_and_the_rest_go_on(fleet, tmp_path):
    fleet.add("sound")
    fleet.add("lapsed", {"retest.toml": NEEDS_OLD}, listed_as="{}")
    fleet.add("broken", {"retest.toml": "[directive.a\n"})
    fleet.add("silent", {"README.md": "Hello."})
    fleet.add("bare", listed_as="{}/.git")
    subprocess.run(["git", "init", "-q", "--bare", tmp_path / "empty"], check=True)
    with socket.create_server(("127.0.0.1", 0)) as mute:
        fleet.lines += [f"git://127.0.0.1:{mute.getsockname()[1]}/hangs", "empty", "absent"]
        fleet.lines += [f"file://{tmp_path}/gone", f"ext::touch {tmp_path}/ran"]
        reply = fleet.run("--json", "--timeout", "10s", "-o", tmp_path / "fleet.html")
    found = [(each["exit_code"], each["error"]) for each in reply.json["projects"]]
    assert [code for code, _ in found] == [0, 1, 2, 3, 0, 3, 2, 2, 2, 2]
    causes = [None, None, "retest.toml:1", None, None, "no progress for 10s", "no commits"]
    causes += ["no folder", "git clone", "not allowed"]
    for (_, error), cause in zip(found, causes, strict=True):
        assert cause in error if cause else error is None
        assert not cause or cause in reply.err
    assert reply.code == 2
    assert not (tmp_path / "ran").exists()
    assert "no progress for 10s" in (tmp_path / "fleet.html").read_text()


def test_a_lapse_outranks_a_project_with_no_rules_in_the_exit_code(fleet):
    fleet.add("silent", {"README.md": "Hello."})
    fleet.add("lapsed", {"retest.toml": NEEDS_OLD, "AGENTS.md": "See [more](docs/gone.md)."})
    reply = fleet.run()
    assert reply.code == 1
    assert "needs review: old nothing is at old" in reply.words
    assert "false claim: AGENTS.md:1" in reply.words
    assert "2 repositories: 1 to review, 1 with no rules." in reply.words


def test_a_clone_is_kept_and_follows_the_default_branch(fleet):
    repo = fleet.add("api")
    repo.git("tag", "v1")
    clone = fleet.root / fleet.projects()["api"]["folder"]
    (clone / ".git/info/exclude").write_text("installed\n")
    for name in ("installed", "stray", ".git/index.lock"):
        (clone / name).touch()
    repo.git("tag", "-d", "v1")
    repo.git("checkout", "--quiet", "--orphan", "trunk")
    repo.commit({"old": None})
    repo.git("branch", "--quiet", "-D", "main")
    assert statuses(fleet.projects()["api"]) == {"old": "needs-review"}
    assert [(clone / name).exists() for name in ("installed", "stray")] == [True, False]
    assert [record["outcome"] for record in fleet.records("api")] == ["holds", "lapsed"]
    repo.git("clone", "--quiet", ".", str(fleet.root / "fresh"))
    for question in ("status --short --branch --untracked-files=no", "branch --all -v", "tag"):
        kept, fresh = (
            repo.git("-C", str(at), *question.split()) for at in (clone, fleet.root / "fresh")
        )
        assert kept == fresh.replace("...origin/trunk", "")


def test_a_clone_that_lost_its_git_folder_is_made_again(fleet, home):
    around = Repo(home)
    commit = around.commit()
    fleet.add("api")
    shutil.rmtree(fleet.projects()["api"]["folder"] + "/.git")
    next(fleet.state.glob("api-*/.retest/last-run.json")).write_text("{")
    assert statuses(fleet.projects()["api"]) == {"old": "holding"}
    assert around.git("rev-parse", "main") == commit


def test_evidence_outlives_the_loss_of_either_the_clones_or_the_state(fleet, home):
    fleet.add("api", {"retest.toml": NEEDS_OLD})

    def first_seen():
        return fleet.projects()["api"]["directives"][0]["lapses"][0]["since"]

    since = first_seen()
    for lost in (home / ".cache", fleet.state):
        shutil.rmtree(lost)
        assert first_seen() == since
    assert len(fleet.records("api")) == 3


def test_quiet_tells_each_change_once_even_if_the_worker_knew_it(fleet):
    repo = fleet.add("api", listed_as="{}")
    assert fleet.run("--quiet").words == ""
    repo.commit({"old": None})
    repo.retest("sweep")
    assert "needs review: old" in fleet.run("--quiet").out
    again = fleet.run("--quiet")
    assert (again.words, again.code) == ("", 1)
    repo.commit({"old": ""})
    assert "holding: old" in fleet.run("--quiet").out


def test_a_lost_check_is_news_even_to_a_worker_that_never_saw_it(fleet, home):
    repo = fleet.add("api", {"retest.toml": NEEDS_OLD})
    fleet.run()
    repo.commit({"retest.toml": None})
    shutil.rmtree(home / ".cache")
    assert "api No rules old: its check was lost" in fleet.run("--quiet").words
    assert fleet.run("--quiet").words == ""
    assert [lost["was"] for lost in fleet.projects()["api"]["lost_checks"]] == ["old"]


def test_a_damaged_state_costs_only_its_own_repository(fleet):
    fleet.add("api"), fleet.add("web")
    fleet.run()
    (ledger,) = fleet.state.glob("api-*/.retest/evidence.db")
    ledger.write_text("not a database, and long enough to be taken for one")
    projects = fleet.projects()
    assert f"{ledger} is damaged" in projects["api"]["error"]
    assert projects["web"]["exit_code"] == 0


def test_a_password_reaches_its_server_and_is_neither_shown_nor_stored(fleet, home, tmp_path):
    repo = fleet.add("api")
    subprocess.run(["git", "config", "--global", "credential.helper", "store"], check=True)
    page = tmp_path / "fleet.html"
    with git_server(repo.root.parent, "me:open sesame") as server:
        fleet.lines = [f"http://me:open%20sesame@{server}/api/.git", f"http://sesame@{server}/web"]
        for code in (0, 1):  # a clone, and then a fetch
            repo.git("update-server-info")
            reply = fleet.run("--json", "--verbose", "-o", page)
            assert [each["exit_code"] for each in reply.json["projects"]] == [code, 2]
            assert "sesame" not in reply.words
            repo.commit({"old": None} if code == 0 else {})
    files = (each for folder in (home, fleet.state) for each in folder.rglob("*") if each.is_file())
    assert [file for file in (page, *files) if b"sesame" in file.read_bytes()] == []


def test_a_user_in_a_url_signs_in_through_the_workers_own_helper(fleet, home):
    repo = fleet.add("api")
    repo.git("update-server-info")
    repo.git("config", "--global", "credential.helper", "store")
    with git_server(repo.root.parent, "me:sesame") as server:
        (home / ".git-credentials").write_text(
            f"http://you:no@{server}\nhttp://me:sesame@{server}\n"
        )
        fleet.lines = [f"http://me@{server}/api/.git"]
        assert fleet.run().code == 0


@pytest.mark.skipif(not shutil.which("openssl"), reason="it needs openssl")
def test_https_is_verified_by_the_workers_own_authority(fleet, tmp_path):
    repo = fleet.add("api")
    repo.git("update-server-info")
    certificate = self_signed(tmp_path / "server.pem")
    with git_server(repo.root.parent, "me:sesame", certificate) as server:
        fleet.lines = [f"https://me:sesame@{server}/api/.git"]
        refused = fleet.run()
        assert (refused.code, "certificate" in refused.words) == (2, True), refused.words
        assert "sesame" not in refused.words
        assert fleet.run(env={"GIT_SSL_CAINFO": str(certificate)}).code == 0


def test_a_check_on_the_host_waits_for_trust_in_the_workers_clone(fleet, tmp_path):
    repo = fleet.add("api", {"retest.toml": on_host("a", f"touch {tmp_path}/ran")})
    repo.retest("trust", "a")
    project = fleet.projects()["api"]
    assert (statuses(project), (tmp_path / "ran").exists()) == ({"a": "inconclusive"}, False)
    subprocess.run([RETEST, "-C", project["folder"], "trust", "a"], check=True, capture_output=True)
    assert statuses(fleet.projects()["api"]) == {"a": "holding"}


def test_a_check_that_hangs_is_stopped_and_neither_hides_nor_starves_the_others(fleet, tmp_path):
    hangs = on_host("hangs", f"echo $$ > {tmp_path}/pid; exec sleep 600")
    last = "weight = 0.01\n"
    fleet.add("api", {"retest.toml": NEEDS_OLD + hangs + on_host("later", "true") + last})
    project = fleet.projects("--timeout", "10s", env=TRUSTING)["api"]
    assert statuses(project) == {"old": "needs-review", "hangs": "inconclusive", "later": "holding"}
    assert (project["error"], project["exit_code"], project["left_for_later"]) == (None, 1, 0)
    old, stopped, later = fleet.records("api")
    assert [each["directive"] for each in (old, stopped, later)] == ["old", "hangs", "later"]
    assert (stopped["duration"], stopped["machine"]) == (10, "fleet")
    assert "--timeout allows longer" in stopped["detail"]
    assert not is_running(wait_for(tmp_path / "pid").strip())


def test_a_check_that_hangs_uses_up_its_projects_own_budget(fleet):
    checks = on_host("hangs", "sleep 600") + on_host("later", "true") + "weight = 0.01\n"
    fleet.add("api", {"retest.toml": '[retest]\nbudget = "9s"\n' + checks})
    project = fleet.projects("--timeout", "10s", env=TRUSTING)["api"]
    assert statuses(project) == {"hangs": "inconclusive", "later": "untested"}
    assert project["left_for_later"] == 1


def test_a_personal_check_that_hangs_is_not_named_in_the_page(fleet, tmp_path):
    fleet.add("api", listed_as="{}").write({"retest.local.toml": on_host("job-hunt", "sleep 600")})
    page = tmp_path / "fleet.html"
    project = fleet.projects("--timeout", "10s", "-o", page, env=TRUSTING)["api"]
    assert statuses(project) == {"old": "holding", "job-hunt": "inconclusive"}
    assert "job-hunt" not in page.read_text()


def test_a_process_that_is_killed_once_costs_a_retry(fleet, tmp_path):
    sweeper = "pid=$$; until ps -o args= -p $pid | grep -q 'visit_process imp[o]rt'; do "
    sweeper += "pid=$(($(ps -o ppid= -p $pid))); done"
    once = f"test -e {tmp_path}/died || {{ touch {tmp_path}/died; {sweeper}; kill -9 $pid; }}"
    fleet.add("once", {"retest.toml": on_host("a", once)})
    fleet.add("always", {"retest.toml": on_host("a", f"{sweeper}; kill -9 $pid")})
    projects = fleet.projects(env=TRUSTING)
    assert (tmp_path / "died").exists()
    assert statuses(projects["once"]) == {"a": "holding"}
    assert "died twice" in projects["always"]["error"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "kill"])
def test_a_fleet_that_is_stopped_leaves_no_check_running(fleet, tmp_path, number):
    fleet.add("api", {"retest.toml": on_host("a", f"echo $$ > {tmp_path}/pid; exec sleep 600")})
    command = [RETEST, "fleet", fleet.write_list()]
    with subprocess.Popen(command, env=os.environ | TRUSTING, stderr=subprocess.PIPE) as process:
        pid = wait_for(tmp_path / "pid").strip()
        process.send_signal(number)
        assert b"Traceback" not in process.communicate(timeout=60)[1]
    assert process.returncode in (130, -signal.SIGKILL)
    assert any(not is_running(pid) or time.sleep(0.1) for _ in range(100))


def test_local_workers_listen_only_on_loopback_and_serve_nothing(fleet, tmp_path):
    fleet.add("api", {"retest.toml": on_host("a", f"echo $$ > {tmp_path}/pid; exec sleep 600")})
    command = [RETEST, "fleet", fleet.write_list()]
    with subprocess.Popen(command, env=os.environ | TRUSTING) as process:
        try:
            wait_for(tmp_path / "pid")
            for listener in psutil.Process(process.pid).net_connections():
                assert listener.laddr.ip == "127.0.0.1"
                with socket.create_connection(listener.laddr) as connection:
                    connection.sendall(b"GET /health HTTP/1.0\r\n\r\n")
                    assert connection.recv(12) == b"HTTP/1.1 404"
        finally:
            process.terminate()


def test_one_budget_covers_them_all_and_the_next_run_takes_up_the_rest(fleet):
    for name in "abc":
        fleet.add(name, {"retest.toml": on_host("slow", "sleep 5")})
    for left in (2, 1):
        projects = fleet.projects("--budget", "4s", "--jobs", "1", env=TRUSTING)
        found = [statuses(each)["slow"] for each in projects.values()]
        assert found.count("untested") == left
        assert sum(each["left_for_later"] for each in projects.values()) == 2


def test_one_slow_project_keeps_no_other_worker_idle(fleet, tmp_path):
    last = tmp_path / "last"
    fleet.add("slow", {"retest.toml": on_host("a", f"until [ -e {last} ]; do sleep 0.1; done")})
    steps = (on_host(f"r{n}", f"sleep $(cat {tmp_path}/pause)") for n in range(3))
    rule = on_host("z", f"sleep 0.2; [ $(cat {tmp_path}/pause) = 0 ] || touch {last}")
    fleet.add("dearer", {"retest.toml": "".join(steps) + rule})
    (tmp_path / "pause").write_text("0")
    last.touch()
    fleet.run(env=TRUSTING)
    last.unlink()
    (tmp_path / "pause").write_text("1")  # so its share is spent before its last rule
    projects = fleet.projects("--budget", "5m", "--jobs", "2", "--timeout", "60s", env=TRUSTING)
    assert [(each["error"], each["left_for_later"]) for each in projects.values()] == [
        (None, 0)
    ] * 2


def test_a_project_that_hung_does_not_take_the_next_budget_too(fleet):
    fleet.add("hangs", {"retest.toml": on_host("a", "sleep 600")})
    fleet.add("waits", {"retest.toml": on_host("a", "true")})
    arguments = ("--budget", "2s", "--jobs", "1", "--timeout", "10s")
    for status in ("untested", "holding"):
        projects = fleet.projects(*arguments, env=TRUSTING)
        assert statuses(projects["hangs"]) == {"a": "inconclusive"}
        assert statuses(projects["waits"]) == {"a": status}


def test_a_budget_is_not_left_unspent_because_costs_were_guessed_too_high(fleet, tmp_path):
    quick = "".join(on_host(f"r{number}", "true") for number in range(40))  # guessed at 2s each
    for name in "ab":
        fleet.add(name, {"retest.toml": '[retest]\nbudget = "0s"\n' + quick})
    arguments = ("--budget", "60s", "--jobs", "1", "-o", tmp_path / "fleet.html")
    for project in fleet.projects(*arguments, env=TRUSTING).values():
        assert set(statuses(project).values()) == {"holding"}
    assert [len(fleet.records(name)) for name in "ab"] == [40, 40]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["-o", "../list"], "is the list of repositories"),
        (["-o", "../list/fleet.html"], "can't be written"),
        (["-o", "../state/api/.retest/evidence.db"], "its own records"),
        (["--timeout", "0s"], "more than 0"),
        (["--scheduler", "nonsense://"], "no Dask scheduler answers at nonsense://"),
    ],
)
def test_bad_usage_is_refused_before_any_sweep(fleet, arguments, cause):
    repo = fleet.add("api", listed_as="{}")
    reply = fleet.run(*arguments)
    assert (reply.code, cause in reply.words) == (2, True), reply.words
    assert not (repo.root / ".retest").exists()
