"""What every back end promises. test_plain_user.py runs all of this again without root.

Every file, secret and listener that these tests reach for is one that they made.
"""

import os
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from retest.sandbox.protocol import Cap, Step, Unavailable
from tests.sandbox.rigs import (
    eventually,
    is_running,
    output_of,
    run,
    serving,
    snapshot,
    unique_sleep,
    with_overlays,
    write,
)

SECRET = "planted-9f3a1c"


def connecting(family, address):
    """Perl is in the base image, and needs no module for this."""
    script = f'socket(S, {family:d}, 1, 0); print connect(S, {address}) ? "reached " : "refused "'
    return f"perl -e '{script}'"


def test_steps_share_one_sandbox_and_stop_at_the_first_failure(anywhere, repo):
    repo.write({".gitignore": "ignored\n", "ignored": "uncommitted\n", "old": ""})
    trial = run(
        anywhere(),
        "pwd; cat ignored; mkdir a; echo 1 > 'a/new é'",
        r"cat a/*; sleep 0.2; printf 'no newline \377' >&2",
        "read line || exit 7",
        "echo never",
    )
    assert [(ran.exit_code, ran.output, ran.hit) for ran in trial.steps] == [
        (0, f"{repo.root}\nuncommitted\n", None),
        (0, "1\nno newline \ufffd", None),
        (7, "", None),
    ]
    assert trial.steps[1].seconds >= 0.2
    assert trial.changed == ("a/new é",)


def test_no_write_reaches_the_host(anywhere, repo, home, tmp_path):
    outside = write(tmp_path / "outside", {"file": "kept"})
    write(home, {".pyenv/version": "kept", ".cache/pip/wheel": "kept"})
    repo.commit({"src/main.py": "kept"})
    (repo.root / "absolute").symlink_to(outside)
    (repo.root / "relative").symlink_to("../outside/file")
    before = [snapshot(folder) for folder in (repo.root, outside, home)]

    said = output_of(
        anywhere(),
        f"""
        for file in src/main.py absolute/file relative .git/HEAD .git/hooks/pre-commit \
            {outside}/file {home}/.gitconfig {home}/.pyenv/version {home}/.cache/pip/wheel
        do
            chmod 777 $file; echo changed > $file
        done 2>/dev/null
        cat src/main.py; rm -rf {repo.root} 2>/dev/null; ls -A
        """,
    )

    assert said == "changed\n"
    assert [snapshot(folder) for folder in (repo.root, outside, home)] == before


def test_a_submount_is_seen_and_never_written(anywhere, submount):
    write(submount, {"file": "kept\n"})
    sandbox = anywhere(root=submount.parent)
    assert output_of(sandbox, "cat data/file; echo new > data/file; cat data/file") == "kept\nnew\n"
    assert (submount / "file").read_text() == "kept\n"


def test_a_submount_in_a_mounted_folder_is_never_written(mirror, submount, tmp_path):
    write(submount, {"file": "kept"})
    sandbox = mirror(root=write(tmp_path / "other", {"a": ""}), mounts=(str(submount.parent),))
    output_of(sandbox, f"test -d {submount} && {{ echo new > {submount}/file; true; }}")
    assert (submount / "file").read_text() == "kept"


def test_planted_secrets_cannot_be_read(anywhere, repo, home, monkeypatch):
    monkeypatch.setenv("PLANTED_TOKEN", SECRET)
    private = (".ssh/id_ed25519", ".aws/credentials", ".netrc", ".cargo/credentials.toml", "notes")
    write(home, dict.fromkeys((*private, ".local/share/keyrings/login"), SECRET))
    write(home, {".npmrc": f"//registry.invalid/:_authToken={SECRET}\n", ".cargo/env": "shown\n"})
    repo.git("config", "--global", "github.token", SECRET)
    repo.commit({".gitignore": ".env*\nprivate/\n!.env.example\n", ".env.example": "shown\n"})
    repo.write(dict.fromkeys((".env", "api/.env.local", "private/.env", "private/real"), SECRET))
    (repo.root / ".env.linked").symlink_to("private/real")
    (repo.root / "key").symlink_to(home / ".ssh/id_ed25519")
    repo.git("remote", "add", "origin", f"https://me:{SECRET}@example.invalid/shown.git")
    repo.git("config", "http.extraHeader", f"Authorization: basic {SECRET}")
    repo.git("init", "--quiet", "nested")
    repo.git("-C", "nested", "remote", "add", "origin", f"https://{SECRET}@example.invalid/")
    (repo.root / "bin").symlink_to(home / ".aws")
    monkeypatch.setenv("PATH", f"{home}:{repo.root}/bin:{os.environ['PATH']}")  # exposes neither

    said = output_of(
        anywhere(),
        f"exec 2>&1; env; cat key /proc/[0-9]*/environ; grep -rah '' . {home} /run/retest; true",
    )

    assert SECRET not in said
    assert "shown\n" in said
    assert "url = https://example.invalid/shown.git" in said


def test_host_listeners_cannot_be_reached(anywhere, repo, home, tmp_path, monkeypatch):
    abstract = f"retest-test-{os.urandom(4).hex()}"
    listeners = [
        socket.create_server(("127.0.0.1", 0)),
        socket.create_server(f"\0{abstract}", family=socket.AF_UNIX),
    ]
    port = listeners[0].getsockname()[1]
    attempts = [
        connecting(socket.AF_INET, f'pack("SnC4x8", 2, {port}, 127, 0, 0, 1)'),
        connecting(socket.AF_UNIX, f'pack("Sa*", 1, "\\0{abstract}")'),
    ]
    for folder in (repo.root, home, tmp_path):
        monkeypatch.chdir(folder)  # the whole path may be too long for a socket
        listeners.append(socket.create_server("socket", family=socket.AF_UNIX))
        attempt = connecting(socket.AF_UNIX, 'pack("Sa108", 1, "socket")')
        attempts.append(f"cd {folder} 2>/dev/null; {attempt}")
    script = "; ".join(attempts)

    on_host = subprocess.check_output(script, shell=True, text=True)
    inside = output_of(anywhere(), script)

    assert on_host.split() == ["reached"] * 5
    assert inside.split() == ["refused"] * 5
    for listener in listeners:
        listener.close()


def test_only_network_true_shows_the_hosts_interfaces(anywhere):
    def interfaces(table):
        return {line.split(":")[0].strip() for line in table.splitlines()[2:]}

    def of_a_new_namespace(names):  # the kernel puts these, down, in every one
        return names & {"tunl0", "sit0", "gre0", "gretap0", "erspan0", "ip6tnl0", "ip6gre0"}

    closed = interfaces(output_of(anywhere(), "cat /proc/net/dev"))
    assert closed - of_a_new_namespace(closed) == {"lo"}
    shared = output_of(anywhere(network=True), "ls -l /proc/self/ns/net")
    assert os.readlink("/proc/self/ns/net") in shared


def test_a_command_can_serve_itself_on_localhost(mirror):
    script = (
        "import socket as s; server = s.create_server(('localhost', 0));"
        " s.create_connection(server.getsockname()); s.gethostbyname(s.gethostname())"
    )
    output_of(mirror(), f'python3 -c "{script}"')


def test_a_command_has_no_privilege(anywhere):
    sandbox = anywhere()
    status = output_of(sandbox, "cat /proc/self/status")
    fields = dict(line.split(":\t", 1) for line in status.splitlines() if ":\t" in line)
    assert [int(fields[name], 16) for name in ("CapEff", "CapBnd", "NoNewPrivs")] == [0, 0, 1]
    assert int(fields["Pid"]) < 100  # it sees no process of the host's
    output_of(sandbox, "! test -w / && ! test -w /proc/sys/kernel/hostname")
    assert output_of(sandbox, "find /run/retest -type p 2>/dev/null; true") == ""


def test_a_system_folder_is_writable_only_if_it_is_on_the_host(backend):
    [ran] = run(with_overlays(backend()), "mkdir /usr/new").steps
    assert (ran.exit_code == 0) == os.access("/usr", os.W_OK)


@pytest.mark.parametrize("nowhere", ["/", "/nonexistent"])
def test_a_user_without_a_home_gets_one(backend, monkeypatch, nowhere):
    monkeypatch.setenv("HOME", nowhere)
    output_of(backend(), "touch ~/new")


def test_a_command_ignores_no_signal_that_it_would_not_on_the_host(backend):
    def ignored(line):
        return int(line.split()[1], 16) & 0x7FFF

    command = "grep SigIgn /proc/self/status"
    on_host = ignored(subprocess.check_output(command, shell=True))
    assert ignored(output_of(backend(), command)) & ~on_host == 0


def test_the_hosts_devices_are_not_mounted_writable_for_their_owner(backend):
    script = "import os; print(os.stat('/dev/null').st_dev, os.statvfs('/dev/null').f_flag & 1)"
    device, read_only = map(int, output_of(backend(), f'python3 -c "{script}"').split())
    assert device != os.stat("/dev/null").st_dev or read_only or os.geteuid() != 0


def test_trials_share_no_state(anywhere):
    sandbox = anywhere()
    places = "./mark /tmp/mark /var/tmp/mark ~/mark /dev/shm/mark"
    sleep = unique_sleep()
    output_of(sandbox, f"touch {places}; {sleep} &")
    assert eventually(lambda: not is_running(sleep))
    for _ in range(2):  # the second may get the first one's disk
        assert output_of(sandbox, f"ls {places} 2>/dev/null; true") == ""


_LINGERING_CONNECTION = """perl -e '
    socket($_, 2, 1, 0) for L, C; $at = pack("SnC4x8", 2, 8080, 127, 0, 0, 1);
    bind(L, $at); listen(L, 1); connect(C, $at); accept(A, L); close A; close C'"""

_OPEN_QUEUE = """python3 -ISc 'import ctypes, os, sys
sys.exit(ctypes.CDLL("librt.so.1").mq_open(b"/mark", {}, 0o600, None) < 0)'"""

# What one predicate may leave, and how the next would find it.
TRACES = {
    "echo new > deep/file": "grep -q new deep/file",
    "rm deep/file": "! test -e deep/file",
    "chmod a-w .": "! test -w .",
    "chmod a-w /var/tmp": "! test -w /var/tmp",
    "chmod a-x ~/.cargo": "! test -x ~/.cargo",
    "touch ~/.mark": "test -e ~/.mark",
    "touch /dev/shm/mark": "test -e /dev/shm/mark",
    "sleep 60 & until grep -qx sleep /proc/$!/comm; do :; done": "grep -qx sleep /proc/*/comm",
    "perl -e 'fcntl(STDOUT, 4, 04000)'": "perl -e 'exit !(fcntl(STDOUT, 3, 0) & 04000)'",
    "perl -e 'shmget(1234, 1, 01600)'": "grep -q 1234 /proc/sysvipc/shm",
    _OPEN_QUEUE.format("os.O_CREAT") + " || exit": _OPEN_QUEUE.format("os.O_RDONLY"),
    _LINGERING_CONNECTION: "grep -q :1F90 /proc/net/tcp",
    "cd deep; export MARK=1": 'test -e file -o -n "$MARK"',
}


def test_no_warm_run_affects_another(backend, repo, home):
    (home / ".cargo").mkdir()
    repo.write({"deep/file": "old"})
    sandbox = with_overlays(backend())
    for leaving, finding in TRACES.items():
        assert sandbox.run_warm(Step(f"{leaving}\n{finding}", 30)).exit_code == 0, leaving
        assert sandbox.run_warm(Step(finding, 30)).exit_code == 1, leaving


def test_warm_runs_share_a_worker_until_one_times_out(backend):
    sandbox = with_overlays(backend())
    identity = Step("cat /proc/1/stat | cut -d ' ' -f 22; readlink /proc/self/ns/pid", 30)
    first = sandbox.run_warm(identity)
    assert sandbox.run_warm(Step("trap 'kill 0' EXIT; echo 'it'\\''s'", 30)).output.startswith(
        "it's"
    )
    assert sandbox.run_warm(Step("if then (", 30)).exit_code == 2
    assert sandbox.run_warm(identity).output == first.output
    assert sandbox.run_warm(Step("sleep 60", 0.1)).hit is Cap.TIME
    assert sandbox.run_warm(identity).output != first.output


@pytest.mark.parametrize("way", ["unshare"])
def test_a_warm_run_means_what_sh_would_make_of_it(opener, repo):
    repo.write({"a.txt": "one two\n"})
    sandbox = opener()
    for command in (
        """grep -c 'one two' "a.txt" *.txt""",
        "grep -q absent a.txt",
        "grep -c 'unclosed",
        "cd /",
        "exit 3",
        "export A=1",
        "find_cap",
        "env A=2 printenv A",
        "printenv A PWD",
        "cat",
    ):
        quick, [slow] = sandbox.run_warm(Step(command, 30)), run(sandbox, command).steps
        assert (quick.exit_code, quick.output) == (slow.exit_code, slow.output), command


def test_runaway_time_is_stopped_with_all_that_it_started(anywhere):
    sleep = unique_sleep()
    trial = run(anywhere(), f"echo began; trap '' TERM; {sleep} & {sleep}", "true", timeout=2)
    assert [(ran.exit_code, ran.output, ran.hit) for ran in trial.steps] == [
        (None, "began\n", Cap.TIME)
    ]
    assert eventually(lambda: not is_running(sleep))


# Each is bounded, so that a broken guard fails its test and not the machine.
RUNAWAYS = {
    # In one system call: a loop can thrash its own code at the cap, and time out before it dies.
    Cap.MEMORY: ("64m", "dd if=/dev/zero bs=300M count=1 | sleep 3"),
    Cap.PROCESSES: (40, "perl -e 'fork() eq 0 and sleep 5, exit for 1..60'"),
    Cap.DISK: ("8m", "dd if=/dev/zero of=big bs=1M count=300 2>/dev/null; sleep 1"),
    Cap.OUTPUT: ("64k", "yes | head -c 10000000"),
}


@pytest.mark.parametrize("cap", RUNAWAYS)
def test_a_runaway_is_stopped_even_if_it_would_exit_0(anywhere, cap):
    limit, command = RUNAWAYS[cap]
    trial = run(anywhere(**{cap.value: limit}), "true", command, "true")
    assert [ran.hit for ran in trial.steps] == [None, cap]
    assert len(trial.steps[1].output) < 2**18


def test_a_cap_that_one_warm_run_met_is_not_charged_to_the_next(backend):
    sandbox = with_overlays(backend(memory="64m"))
    assert sandbox.run_warm(Step(RUNAWAYS[Cap.MEMORY][1], 30)).hit is Cap.MEMORY
    assert sandbox.run_warm(Step("sleep 0.1", 30)).hit is None


@pytest.mark.parametrize("way", [pytest.param("docker", marks=pytest.mark.docker)])
def test_a_full_disk_counts_even_if_the_command_frees_it(opener):
    command = "dd if=/dev/zero of=big bs=1M count=20 || { rm big; exit 1; }"
    assert run(opener(disk="8m"), command).steps[0].hit is Cap.DISK


def test_boxes_that_run_at_once_share_no_file_and_no_room(backend):
    sandbox, sleep = with_overlays(backend(disk="8m")), unique_sleep()
    fill = "! test -e big && dd if=/dev/zero of=big bs=1M count=5 2>/dev/null"
    with ThreadPoolExecutor() as threads:
        threads.submit(run, sandbox, f"{fill} && {sleep}", timeout=60)
        try:
            assert eventually(lambda: is_running(sleep))
            trial = run(sandbox, f"{fill} && sleep 0.2")
        finally:
            sandbox.close()
    assert (trial.steps[0].exit_code, trial.steps[0].hit, trial.changed) == (0, None, ("big",))


def test_a_command_that_kills_its_sandbox_is_not_a_result(anywhere):
    sandbox = anywhere()
    with pytest.raises(Unavailable, match="ended early"):
        run(sandbox, "kill -9 $PPID")
    assert output_of(sandbox, "echo again") == "again\n"


def test_close_stops_what_other_threads_run(anywhere):
    sandbox, sleep = anywhere(), unique_sleep()
    with ThreadPoolExecutor() as threads:
        trial = threads.submit(run, sandbox, sleep, timeout=60)
        assert eventually(lambda: is_running(sleep))
        sandbox.close()
        assert not is_running(sleep)
        with pytest.raises(Unavailable, match="closed"):
            trial.result()
    with pytest.raises(Unavailable, match="closed"):
        run(sandbox, "true")


@pytest.fixture
def server(tmp_path):
    with serving(write(tmp_path / "served", {"release": "2.0\n"})) as port:
        yield port


def test_fetch_has_the_network_and_not_the_project(anywhere, repo, server):
    repo.write({"private": ""})
    download = rf"""perl -e 'socket(S, 2, 1, 0);
        connect(S, pack("SnC4x8", 2, {server}, 127, 0, 0, 1)) or exit 9;
        syswrite(S, "GET /release HTTP/1.0\r\n\r\n"); print +(<S>)[-1]'"""
    fill = f"""! test -e {repo.root}/private && cd "$RETEST_FETCHED" &&
        mkdir a && ln -s a/release link && {download} > a/release"""
    sandbox = anywhere()

    with sandbox.fetch(Step(fill, 30)) as (ran, folder):
        assert (ran.exit_code, ran.output) == (0, "")
        read = 'cat "$RETEST_FETCHED/link"; { echo 3 > "$RETEST_FETCHED/link"; } 2>/dev/null; true'
        trial = run(sandbox, read, download, fetched=folder)
        assert [(ran.exit_code, ran.output) for ran in trial.steps] == [(0, "2.0\n"), (9, "")]
        assert (folder / "link").read_text() == "2.0\n"
    assert not folder.exists()


def test_a_long_command_and_a_long_output_arrive_whole(anywhere):
    text = "0123456789" * 10_000
    assert (
        output_of(anywhere(), f"for n in 1 2 3; do echo {text} > /dev/stderr; done").split()
        == [text] * 3
    )


def test_a_profile_sets_or_passes_variables(anywhere, monkeypatch):
    awkward = "it's $HOME; `id`\n\\"
    monkeypatch.setenv("PASSED", awkward)
    assert output_of(anywhere(env=("PASSED", "UNSET")), 'printf %s "$PASSED${UNSET+x}"') == awkward
    assert output_of(anywhere(env={"SET": awkward}), 'printf %s "$SET$PASSED"') == awkward


def test_a_view_is_shown_at_the_projects_path_however_odd(anywhere, tmp_path):
    root = write(tmp_path / 'my café, v2: it\'s "new"', {"now": ""})
    view = write(tmp_path / "old, view:\\1", {"then": ""})
    assert output_of(anywhere(root=root), "pwd; ls") == f"{root}\nnow\n"
    assert output_of(anywhere(root=root, view=view), "pwd; ls") == f"{root}\nthen\n"
