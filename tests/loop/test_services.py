"""Rules that need a server, from `retest.toml` to their evidence."""

import json
import os
import signal
import subprocess
from contextlib import contextmanager

import pytest
import tomlkit
from mcp.server.mcpserver.exceptions import ToolError

from retest.hosts.server.tools import Tools
from tests.loop.entries import declare, retested, swept
from tests.sandbox import servers
from tests.sandbox.rigs import eventually, unique_sleep
from tests.sandbox.servers import POSTGRES, PSQL, REDIS, ROW, TABLE, pids_of
from tests.support import RETEST

pytestmark = pytest.mark.sandbox

on_each_backend = pytest.mark.parametrize(
    "name", [pytest.param("docker", marks=pytest.mark.docker), "bubblewrap", "unshare"]
)
EMPTY = 'test "$(redis-cli dbsize)" = 0'


@pytest.fixture(autouse=True)
def _servers_are_installed():
    servers.need_both()


def tables(**services):
    return tomlkit.dumps({"service": services})


def with_cache(repo, service=REDIS, **keys):
    return declare(repo, tables(cache=service), it={"services": ["cache"]} | keys)


@contextmanager
def running(repo, *arguments, backend):
    command = [RETEST, "-C", repo.root, *arguments]
    env = os.environ | {"RETEST_BACKEND": backend}
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE) as process:
        try:
            yield process
        finally:
            process.kill()


@on_each_backend
def test_migrate_before_you_seed_holds_until_seeding_makes_its_own_table(repo, name):
    violation = {
        "obey": f"{PSQL} -f migrate.sql -f seed.sql",
        "violate": f"{PSQL} -f seed.sql",
        "harm": 'relation "fruit" does not exist',
        "trials": 1,
    }
    entry = {"rule": "Migrate before you seed.", "services": ["db"], "violation": violation}
    db = POSTGRES | {
        "start": POSTGRES["start"].replace("TZ=UTC initdb -N", "initdb")
    }  # as in the manual
    declare(repo, tables(db=db), it=entry).commit({"migrate.sql": TABLE, "seed.sql": ROW})
    held = retested(repo, "it", env={"RETEST_BACKEND": name})
    assert (held["outcome"], held["backend"]) == ("holds", name), held["detail"]
    repo.write({"seed.sql": TABLE + ROW})
    lapsed = retested(repo, "it", env={"RETEST_BACKEND": name})
    assert lapsed["outcome"] == "lapsed", lapsed["detail"]


@on_each_backend
def test_two_violations_at_once_do_not_see_each_other(repo, name):
    sleep = unique_sleep()

    def entry(fruit):
        fill = f"{PSQL} -c \"{TABLE} insert into fruit values ('{fruit}')\""
        violate = f"{fill}; {sleep}; {PSQL} -c 'table fruit'; false"
        return {"services": ["db"], "violation": {"obey": fill, "violate": violate, "harm": fruit}}

    declare(repo, tables(db=POSTGRES), fig=entry("fig"), plum=entry("plum"))
    with running(repo, "sweep", "--jobs", "2", "--json", backend=name) as sweep:
        assert eventually(lambda: len(pids_of(sleep)) == 2, seconds=90)  # both rows are in
        for pid in pids_of(sleep):
            os.kill(pid, signal.SIGTERM)
        evidence = json.loads(sweep.stdout.read())["evidence"]
    seen = {each["directive"]: set(each["runs"][-1]["output"].split()) for each in evidence}
    assert {id: words & {"fig", "plum"} for id, words in seen.items()} == {
        "fig": {"fig"},
        "plum": {"plum"},
    }
    assert [each["outcome"] for each in evidence] == ["holds", "holds"]


@on_each_backend
def test_a_sigkill_in_the_middle_of_an_arm_leaves_no_server_running(repo, name):
    sleep = unique_sleep()
    entry = {"services": ["db", "cache"], "violation": {"obey": sleep, "violate": "false"}}
    declare(repo, tables(db=POSTGRES, cache=REDIS), it=entry)
    with running(repo, "run", "it", backend=name) as retest:
        assert eventually(lambda: pids_of(sleep), seconds=90)
        programs = servers.programs_beside(*pids_of(sleep))
        assert {"postgres", "redis-server"} <= set(programs.values())
        retest.kill()
    assert eventually(lambda: not any(map(servers.is_alive, programs)))


def test_start_up_is_not_counted_as_slowness(repo):
    slow = {"start": "sleep 2.5; touch /tmp/up; sleep 100", "ready": "test -e /tmp/up"}
    violation = {"obey": "test -e /tmp/up", "violate": "ls", "slower_than": "2s", "trials": 1}
    assert retested(with_cache(repo, slow, violation=violation), "it")["outcome"] == "lapsed"


def test_every_probe_and_every_arm_starts_with_a_server_of_its_own(repo):
    first = 'test "$(redis-cli incr visits)" = 1'
    with_cache(repo, only_if=first, holds_while=[first, first])
    assert retested(repo, "it")["outcome"] == "holds"
    steps = {"setup": first, "obey": "redis-cli del visits", "violate": "true", "verify": EMPTY}
    assert retested(with_cache(repo, violation=steps), "it")["outcome"] == "holds"


@pytest.mark.parametrize(
    ("start", "ready", "said"),
    [
        ("no-such-server", "false", "before it was ready: `start` needs `no-such-server`"),
        ("sleep 100 &", "false", "`start` exits 0, and must stay in the foreground"),
        ("sleep 100", "no-such-client", "`ready` needs `no-such-client`, which was not found"),
        (
            "sleep 100",
            "echo later; false",
            'the `timeout`, 2s: `echo later; false` exits 1 ("later',
        ),
    ],
)
def test_a_service_that_does_not_come_up_is_inconclusive(repo, start, ready, said):
    timeout = "2s" if "timeout" in said else "5m"
    with_cache(repo, {"start": start, "ready": ready}, holds_while="false", timeout=timeout)
    record = retested(repo, "it")
    assert record["outcome"] == "inconclusive"
    assert said in record["detail"]


def test_a_death_is_inconclusive_and_its_log_is_kept_masked_and_exported(repo):
    leaky = REDIS | {"start": "cat planted; exec redis-server"}
    violate = "redis-cli shutdown nosave; redis-cli ping"
    with_cache(repo, leaky, violation={"obey": EMPTY, "violate": violate, "harm": "refused"})
    record = retested(repo.write({"planted": "password=planted-by-the-test\n"}), "it")
    assert record["outcome"] == "inconclusive"
    assert "the service cache died during the test" in record["detail"]
    assert [run["label"] for run in record["runs"]] == ["obey", "violate", "service cache"]
    assert "password=[masked]" in record["runs"][-1]["output"]
    for command in (["show", "it"], ["export"]):
        printed = repo.retest(*command).words
        assert "ready to exit" in printed
        assert "planted-by-the-test" not in printed


def test_a_death_is_inconclusive_though_start_outlives_its_server(repo):
    wrapped = REDIS | {"start": f"{REDIS['start']} --daemonize yes && sleep 100"}
    violate = "redis-cli shutdown nosave; redis-cli ping"
    with_cache(repo, wrapped, violation={"obey": EMPTY, "violate": violate, "harm": "refused"})
    record = retested(repo, "it")
    assert record["outcome"] == "inconclusive"
    assert "the service cache was no longer ready after the test" in record["detail"]


def test_a_server_that_is_only_busy_leaves_slowness_to_count(repo):
    violate = "redis-cli client pause 100000; redis-cli ping"
    with_cache(repo, violation={"obey": "true", "violate": violate, "slower_than": "2s"})
    assert retested(repo, "it")["outcome"] == "holds"


def test_services_are_refused_on_the_hosts_network_even_with_trust(repo):
    idle = tables(idle={"start": "sleep 100", "ready": "true"}) + "[sandbox.open]\nnetwork = true\n"
    declare(repo, idle, it={"services": ["idle"], "sandbox": "open", "holds_while": "true"})
    record = retested(repo, "it", env={"RETEST_TRUST": "all"})
    assert (record["outcome"], record["runs"]) == ("inconclusive", [])
    assert "services need a loopback of their own" in record["detail"]


def test_a_grant_shows_the_service_and_ends_when_that_is_edited(repo):
    def declared(service):
        extra = tables(cache=service) + '[sandbox.big]\nmemory = "5g"\n'
        return declare(
            repo, extra, it={"services": ["cache"], "sandbox": "big", "holds_while": EMPTY}
        )

    assert REDIS["start"] in declared(REDIS).retest("trust").words
    repo.retest("trust", "it", "--any-commit")
    assert retested(repo, "it")["outcome"] == "holds"
    edited = declared(REDIS | {"start": "redis-server"})
    assert "has changed since it was trusted" in retested(edited, "it")["detail"]


def test_a_check_with_a_service_is_added_proved_amended_and_withdrawn(repo):
    repo.commit(
        {"AGENTS.md": "- Always warm the cache first.\n", "retest.toml": tables(cache=REDIS)}
    )
    words = ("--rule", "Always warm the cache first.", "--source", repo.root / "AGENTS.md")
    check = ("--service", "cache", "--holds-while", EMPTY, "--lapses-after", "redis-cli set a 1")
    added = repo.retest("add", "warm", *words, *check)
    assert (added.code, "able to fail" in added.words) == (0, True), added.words
    assert 'services = ["cache"] [service.cache] start =' in repo.retest("show", "warm").words

    amended = repo.retest("amend", "warm", "--text", "Always fill the cache first.", "--note", "x")
    assert amended.code == 0, amended.words
    assert repo.statuses() == {"warm": "holding"}

    assert repo.retest("withdraw", "warm", "--note", "x").code == 0
    repo.write({"retest.toml": tables(cache=REDIS)})
    assert retested(repo, "warm")["outcome"] == "holds"


def test_a_lapse_is_dated_with_a_server_at_each_commit(repo):
    with_cache(repo, holds_while='redis-cli < fill.txt && test "$(redis-cli get size)" = 7')
    repo.commit({"fill.txt": "set size 7\n"})
    culprit = repo.commit({"fill.txt": "set size 8\n"})
    repo.commit({"other": ""})
    assert retested(repo, "it")["outcome"] == "lapsed"
    assert culprit[:7] in repo.retest("when", "it").words


def test_a_memory_files_header_may_name_a_service(repo):
    header = f"retest:\n  services: [cache]\n  holds_while: '{EMPTY}'"
    settings = '[retest]\nsources = ["memory/*.md"]\n' + tables(cache=REDIS)
    repo.write(
        {"memory/cold.md": f"---\n{header}\n---\nAlways warm it.\n", "retest.toml": settings}
    )
    assert [record["outcome"] for record in swept(repo).values()] == ["holds"]


def test_an_agent_is_told_of_the_services_and_may_use_only_those(repo):
    repo.commit(
        {"AGENTS.md": "- Always warm the cache first.\n", "retest.toml": tables(cache=REDIS)}
    )
    assert "has the service cache" in repo.retest("author", "--dry-run").words
    tools = Tools(repo.root)
    with pytest.raises(ToolError, match='no service named "db"; use one of cache'):
        tools.attach_check("warm", {"holds_while": EMPTY, "services": ["db"]})
    stored = tools.attach_check("warm", {"holds_while": EMPTY, "services": ["cache"]})["directive"]
    assert (stored["status"], stored["check"]["services"]) == ("holding", ["cache"])
    repo.write({"cache.conf": ""})
    revised = tools.attach_check("warm", {"holds_while": {"exists": "cache.conf"}})["directive"]
    assert "services" not in revised["check"]
    assert "services" not in (repo.root / "retest.toml").read_text()
