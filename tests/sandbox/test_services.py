"""What every back end does for a service. test_plain_user.py runs these again."""

import pytest

from retest.sandbox.protocol import Cap, Server, Step
from tests.sandbox import servers
from tests.sandbox.rigs import eventually, is_running, snapshot, unique_sleep
from tests.sandbox.servers import POSTGRES, PSQL, REDIS


def serve(sandbox, *commands, start, ready="true", patience=60, timeout=60):
    steps = [Step(command, timeout) for command in commands]
    return sandbox.run(steps, servers=[Server("it", start, ready, patience)])


def outputs(trial):
    assert trial.outage is None, trial.outage.start.output
    assert {ran.exit_code for ran in trial.steps} == {0}, trial.steps[-1].output
    return [ran.output for ran in trial.steps]


def test_postgres_and_redis_answer_on_loopback(backend):
    servers.need_both()
    both = [Server("db", **POSTGRES, timeout=120), Server("cache", **REDIS, timeout=120)]
    steps = [Step(f"{PSQL} -c 'select 6 * 7'", 60), Step("redis-cli incr visits", 60)]
    assert outputs(backend().run(steps, servers=both)) == ["42\n", "1\n"]


def test_postgres_runs_in_an_image(in_image):
    sandbox = in_image(image=servers.postgres_image())
    trial = serve(sandbox, f"{PSQL} -c 'select 6 * 7'", **POSTGRES, patience=120)
    assert outputs(trial) == ["42\n"]


def test_a_service_is_not_root_shares_the_files_and_ends_with_its_trial(mirror, repo):
    repo.commit({"conf/it": "read\n"})
    repo.root.chmod(0o700)
    before, sleep = snapshot(repo.root), unique_sleep()
    start = f"id -u > uid && cp conf/it ~/it && touch /tmp/up && exec {sleep}"
    edit = "echo edited > conf/it && git status --short conf"
    trial = serve(mirror(), "cat uid", "cat ~/it", edit, start=start, ready="test -e /tmp/up")
    uid, *others = outputs(trial)
    assert int(uid) != 0
    assert others == ["read\n", " M conf/it\n"]
    assert trial.changed == ("conf/it", "uid")
    assert snapshot(repo.root) == before
    assert eventually(lambda: not is_running(sleep))


def test_each_service_is_ready_before_the_next_starts(backend):
    first = Server("a", "sleep 0.2; echo 1 > /tmp/a; sleep 100", "test -s /tmp/a", 60)
    second = Server("b", "cp /tmp/a /tmp/b && sleep 100", "test -s /tmp/b", 60)
    assert outputs(backend().run([Step("cat /tmp/b", 60)], servers=[first, second])) == ["1\n"]


def test_nothing_runs_if_a_service_ends_early_or_is_never_ready(backend):
    sandbox = backend()
    ended = serve(sandbox, "true", start="echo no such port >&2; exit 3", ready="false")
    assert (ended.steps, ended.outage.was_ready) == ((), False)
    assert (ended.outage.start.exit_code, ended.outage.start.output) == (3, "no such port\n")

    hung = serve(sandbox, "true", start="echo up; sleep 100", ready="sleep 100", patience=1)
    assert (hung.steps, hung.outage.start.output) == ((), "up\n")
    assert (hung.outage.start.exit_code, hung.outage.ready.exit_code) == (None, None)


@pytest.mark.parametrize(("then", "hit"), [("true", None), ("sleep 100", Cap.TIME)])
def test_a_death_is_noticed_even_behind_a_command_that_hangs(backend, then, hit):
    start = "until [ -e /tmp/stop ]; do sleep 0.02; done; sleep 0.2; echo bye; kill -9 $$"
    command, timeout = f": > /tmp/stop; {then}", 1 if hit else 60
    trial = serve(backend(), command, start=start, ready="! [ -e /tmp/stop ]", timeout=timeout)
    assert trial.steps[0].hit is hit
    assert trial.outage.was_ready
    assert (trial.outage.start.exit_code, trial.outage.start.output) == (137, "bye\n")


def test_a_command_that_signals_its_own_group_spares_the_service(backend):
    # It is in a session of its own only once it has started, so `ready` has to wait for that.
    service = {"start": ": > /tmp/up; sleep 100", "ready": "[ -e /tmp/up ]"}
    assert outputs(serve(backend(), "trap '' TERM; kill 0; sleep 0.1", **service)) == [""]
