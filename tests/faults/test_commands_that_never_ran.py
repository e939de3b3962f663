"""A command that was not found, or a script that can't be parsed, proves nothing."""

import os

import pytest

from retest.language.exit_status import hiding_filters
from retest.sandbox.diagnosis import examined, spoilt
from retest.sandbox.protocol import OWN_SHELL, Ran
from tests.faults.commands import observer  # noqa: F401
from tests.loop.entries import declare, swept
from tests.sandbox.rigs import write

needs_plain_sh = pytest.mark.skipif("bash" in os.path.realpath("/bin/sh"), reason="sh is bash")

MISSING = [
    "frob | tail -5",
    "frob | head -1",
    "! frob",
    "! frob 2>/dev/null",
    "! frob >/dev/null 2>&1",
    "frob 2>&1 | grep -q x",
    "frob 2>&1 | wc -l",
    'test -z "$(frob)"',
    'test -z "$(frob --list 2>/dev/null)"',
    "test -z `frob 2>&-`",
    "frob; true",
    "frob 2>log || true",
    "frob || exit 1",
    "frob 2>/dev/null || test -f absent",
    "{ frob; } 2>/dev/null | cat",
    "exec 2>/dev/null\nif frob; then exit 1; fi",
    "for n in 1 2; do frob $n 2>/dev/null; done; true",
    'tool=frob; ! "$tool" 2>/dev/null',
    "! A=1 env B=2 timeout 5 frob 2>/dev/null",
    "! ./bin/frob 2>/dev/null",
    "sh -c 'frob | cat'",
    "bash -c '! frob 2>/dev/null'",
    'bash -c "frob $PWD | cat"',
    "echo a | xargs -n 1 frob 2>/dev/null | cat",
    "find . -name notes -exec frob {} +",
    "cat <<E\n$(frob 2>/dev/null)\nE",
    "! frob 2>/dev/null <<E\ntext\nE",
    "exec 7>lock; ! frob 2>/dev/null",
    "./calls-frob | tail -1",
    "! ./calls-frob",
    ". ./venv/bin/activate && false",
    "./hides-frob",
    "make lint",
    "git frob",
    "! git frob",
    "python3 -m frob -n 4",
    "python3 -m frob.cli",
    "python3 -m frob | tail -5",
    "python3 scripts/gone.py",
    "sh missing.sh",
    "! sh missing.sh",
    "bash missing.sh | tail -3",
    "stdbuf -oL frob | tail -1",
    "! stdbuf -o L frob 2>/dev/null",
    "! time frob",
    "if frob; then exit 1; else echo fine; fi",
    "if frob; then exit 1; fi; if false; then :; else cat notes; fi",
    "if frob -V; then :; else cat notes; fi; frob | cat",
    "frob || cat notes; frob | cat",
    "! { frob || test -f absent; }",
    "for p in frob false; do $p && exit 1; done; exit 0",
    "for p in frob frob2; do $p && break; done; true",
]


@pytest.fixture(autouse=True)
def _files(repo):
    log = "/bin/sh: 1: frob: not found\n/bin/sh: 1: Syntax error: bad\nThe network is disabled\n"
    write(repo.root, {"notes": "x\n", "log": log, "calls-frob": "#!/bin/sh\nfrob\n"})
    hidden = "frob src | tail -1\n"
    write(repo.root, {"hides-frob": f"#!/bin/sh\n{hidden}", "Makefile": f"lint:\n\t{hidden}"})


@pytest.mark.parametrize("script", MISSING)
def test_a_missing_command_is_inconclusive_wherever_it_stands(observe, script):
    for seen in (observe(script), observe({"fails": script})):
        assert seen.startswith("inconclusive")
        assert "not found" in seen


@needs_plain_sh
@pytest.mark.parametrize(
    "script",
    [
        "diff <(sort notes) notes",
        "if true; then",
        "exec 2>/dev/null\ndiff <(sort notes) notes",
        "test -f notes && exit 0\nfi",
        "! sh -c 'cat <(ls)' 2>/dev/null",
        "! [[ -f notes ]] 2>/dev/null",
        "! [ a == a ]",
        "command -v frob &>/dev/null",
        "set -o no-such-option; false",
        'test -z "$(echo ${PWD//a/b})"',
    ],
)
def test_a_script_that_sh_cannot_read_is_inconclusive(observe, script):
    assert observe(script).startswith("inconclusive")
    assert observe({"fails": script}).startswith("inconclusive")


@pytest.mark.parametrize("key", ["obey", "violate", "setup", "verify"])
@pytest.mark.parametrize("script", ["frob | tail -5", "! frob 2>/dev/null", "true; if"])
def test_in_any_step_of_a_violation(observe, key, script):
    arms = {"obey": "true", "violate": "echo boom; false", "harm": "boom"}
    assert observe(**arms | {key: script}).startswith("inconclusive")


@pytest.mark.parametrize(
    "script", ["./hides-frob", "make lint", "git frob", "python3 -m frob -n 4"]
)
def test_a_violation_whose_program_is_missing_further_in(observe, script):
    assert observe(obey="true", violate=script).startswith("inconclusive")


def test_a_pattern_that_is_printed_anyway_does_not_excuse_it(observe):
    script = "frob 2>/dev/null; echo boom; false"
    assert observe({"fails": script, "saying": "boom"}).startswith("inconclusive")
    assert observe({"fails": "frob --old", "saying": "frob"}).startswith("inconclusive")
    assert observe({"fails": "if", "saying": "(?i)error"}).startswith("inconclusive")
    assert observe(obey="true", violate=script, harm="boom").startswith("inconclusive")
    assert observe({"version": "frob; echo 1.0", "is": "<2"}).startswith("inconclusive")


@pytest.mark.parametrize(
    ("probe", "outcome"),
    [
        ("! command -v frob", "holds"),
        ("command -v frob >/dev/null 2>&1 && frob || exit 1", "lapsed"),
        ("if type frob >/dev/null 2>&1; then frob; fi", "holds"),
        ("frob -V 2>/dev/null || cat notes", "holds"),
        ("if frob -V >/dev/null 2>&1; then frob; else python3 -V; fi", "holds"),
        ("if frob -V; then frob; elif frob2 -V; then frob2; else cat notes; fi", "holds"),
        ("if ! frob -V 2>/dev/null; then cat notes; else frob; fi", "holds"),
        ("for p in frob python3; do $p -V 2>/dev/null && exit 0; done; exit 1", "holds"),
        ('for p in frob python3; do if "$p" -V; then break; fi; done', "holds"),
        ("(frob -V || python3 -V) 2>&1 | grep -q Python", "holds"),
        ("frob -V && frob || frob2 || cat notes", "holds"),
        ("bash -c 'frob || cat notes'", "holds"),
        ("python3 -m frob || git frob || sh missing.sh || cat notes", "holds"),
        ("python3 -m frob 2>&1 | grep 'No module named'", "holds"),
        ("python3 -c 'import frob'", "lapsed"),
        ("python3 -c 'print(\"publish: cache not found\".lower())'", "holds"),
        ("bash -c 'cat < absent'", "lapsed"),
        ({"fails": "python3 -c 'import frob'"}, "holds"),
        ({"fails": "python3 -m frob", "saying": "No module named"}, "holds"),
        ({"fails": "git frob", "saying": "not a git command"}, "holds"),
        ({"fails": "sh missing.sh", "saying": "open|No such file"}, "holds"),
        ("frob 2>&1 | grep -q 'not found'", "holds"),
        ("frob 2>/dev/null; test $? -eq 127", "holds"),
        ("frob() { false; }; frob 2>/dev/null", "lapsed"),
        ("cp /bin/true frob; PATH=$PWD:$PATH; frob 2>&1", "holds"),
        ("cp /bin/true frob; PATH=$PWD frob 2>&1 && env PATH=. frob", "holds"),
        ("mkdir a; cp /bin/true a/frob; cd a && ./frob 2>&1", "holds"),
        ("false 2>&1; test $? = 1 || frob $?", "holds"),
        ("grep -q x notes | head -1", "holds"),
        ("cat log", "holds"),
        ("cat log | tail -5", "holds"),
        ("! grep found log", "lapsed"),
        ("! grep -i network log", "lapsed"),
        ("echo 'sh: 1: frob: not found' | cat", "holds"),
        ({"fails": "frob", "saying": "not found"}, "holds"),
        ({"fails": "cd . && frob 2>&1", "saying": "frob: .*not found"}, "holds"),
        ({"fails": "frob || true; cat absent", "saying": "No such file"}, "holds"),
        ({"fails": "frob || true", "saying": "not found"}, "lapsed"),
        ({"fails": "if", "saying": "[Ss]yntax error"}, "holds"),
        ({"fails": "echo if > a; sh -n a"}, "holds"),
    ],
    ids=str,
)
def test_a_sound_check_keeps_its_result(observe, probe, outcome):
    assert observe(probe).startswith(outcome)


def test_a_file_that_may_not_be_run_is_not_one_that_may_not_be_written(observe):
    assert "could not be run" in observe("./notes | cat")
    refused = f"{OWN_SHELL}: 1: cannot create notes: Permission denied\n"  # root is never told so
    assert spoilt(examined(Ran(2, refused, 0), "echo x > notes", ())) is None


def test_a_missing_command_may_be_the_harm(observe):
    assert observe(obey="true", violate="frob", harm="not found").startswith("holds")


def test_a_filter_does_not_make_a_failing_violation_pass(observe):
    assert "hides" in observe(obey="true", violate="ls absent 2>&1 | tail -5")
    assert observe(obey="true", violate="ls notes 2>&1 | tail -5").startswith("lapsed")
    assert "hides" in observe(obey="ls absent | cat", violate="false")
    for rest in ("&& test -f notes", "; echo done", "|| exit 1"):
        assert "hides" in observe(obey="true", violate=f"ls absent 2>&1 | tail -5 {rest}")
        assert observe(obey="true", violate=f"ls notes 2>&1 | tail -5 {rest}").startswith("lapsed")


@pytest.mark.parametrize(
    "script",
    [
        "ls | sort > list && make",
        "make 2>&1 | tee log && ! grep -q error log",
        "ls | head -3; make",
        "make | tail -5 & make",
    ],
)
def test_an_earlier_pipeline_that_only_serves_the_work_hides_nothing(script):
    assert hiding_filters(script) is None


@pytest.mark.parametrize(
    ("arms", "filters"),
    [
        (("make | tail -5", "make -j4"), "| tail -5"),
        (("make", "cd a && make -j4 2>&1 | sed 1d | tee log"), "| sed 1d | tee log"),
        (("make", "bash -c 'make -j4 | grep -v noise'"), "| grep -v noise"),
        (("make", "make -j4 2>&1 | tail -5 && test -f notes"), "| tail -5"),
        (("make", "make -j4 | tee log && test -f notes"), "| tee log"),
        (("make", "make -j4 2>&1 | tail -5; echo done"), "| tail -5"),
    ],
)
def test_a_draft_whose_pipeline_hides_an_exit_status_is_refused(repo, arms, filters):
    reply = repo.retest("add", "a", "--rule", "Go slow.", "--obey", arms[0], "--violate", arms[1])
    assert reply.code == 2
    assert f"`{filters}` hides" in reply.words
    assert "pipefail" in reply.words


@pytest.mark.docker
def test_in_a_real_sandbox(repo):
    probes = {f"p{number}": {"holds_while": script} for number, script in enumerate(MISSING)}
    records = swept(declare(repo, **probes)).values()
    assert [record["outcome"] for record in records] == ["inconclusive"] * len(MISSING)
    assert {record["runs"][0]["command"] for record in records} == set(MISSING)
