import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from retest.checks.foregone import why_foregone
from retest.config.entries import read_entry
from retest.language.exit_status import succeeds

ARMS = {"obey": "make test", "violate": "make -j4 test"}


def fault(**keys):
    return why_foregone(read_entry("a", {"rule": "A.", **keys}, "a test").directive)


@pytest.mark.parametrize(
    "command",
    [
        "true",
        "/bin/true # to do",
        "exit 0",
        "grep -q a b || true",
        "grep -q a b 2>&1 || :",
        "grep -q a b; true",
        "grep -q a b\necho done\n",
        "grep -q a b && echo yes || echo no",
        "grep a b | head -1",
        "grep -q a b || exit 0",
        "sh -c 'grep -q a b || true'",
        "(grep -q a b || true)",
        "[ 1 = 1 ]",
        "test -d .",
        "! false",
    ],
)
def test_a_command_that_always_succeeds(command):
    assert "always succeeds" in fault(holds_while=command)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"holds_while": {"fails": "echo no; exit 1", "saying": "no"}}, "always fails"),
        ({"holds_while": {"fails": "make", "saying": ".*"}}, "matches anything"),
        ({"holds_while": {"file": "a", "matches": r"\S+"}}, "matches anything"),
        ({"holds_while": {"file": "a", "matches": "pin|"}}, "matches anything"),
        ({"holds_while": [{"exists": "a"}, {"exists": "**/*"}]}, "always at"),
        ({"holds_while": {"version": "echo 1.0", "is": "<2"}}, "prints the same"),
        ({"holds_while": {"version": "node -v", "is": ">=0"}}, "every version"),
        ({"holds_while": {"file": "a.json", "key": "b", "contains": ""}}, "contains nothing"),
        ({"holds_while": {"os": "linux"}, "lapses_after": "rm a"}, "runs no command"),
        ({"violation": {"obey": "make  test", "violate": "make test"}}, "the same command"),
        ({"violation": ARMS | {"violate": "make test && false"}}, "always fails"),
        ({"violation": ARMS | {"violate": "make -j4 || true"}}, "always succeeds"),
        ({"violation": ARMS | {"harm": "."}}, "matches anything"),
    ],
)
def test_other_checks_that_tell_nothing(keys, words):
    assert words in fault(**keys)


@pytest.mark.parametrize(
    "keys",
    [
        {"holds_while": "grep -q a b && echo found"},
        {"holds_while": "grep -q a b || exit 1; echo found"},
        {"holds_while": "grep -q a b && exit 0; exit 1"},
        {"holds_while": "set -e; grep -q a b; echo found"},
        {"holds_while": "grep -q --regexp='a; true' b"},
        {"holds_while": "make 2>&1 | grep -q ."},
        {"holds_while": "python3 - <<END\nimport a\ntrue\nEND"},
        {"holds_while": {"version": "make --version | head -1", "is": "<4"}},
        {"holds_while": {"file": "a", "matches": "^pin"}},
        {"violation": ARMS | {"harm": "in use"}},
        {"violation": ARMS | {"violate": "echo a", "verify": "make check"}},
    ],
)
def test_sound_checks_are_let_through(keys):
    assert fault(**keys) is None


COMMANDS = st.sampled_from(
    ["true", "false", "! true", "echo 'a; false'", "exit 0", "exit 1", "set -e", *["test $A"] * 4]
)
JOINTS = st.sampled_from([" && ", " || ", "; ", "\n", " | cat; ", " 2>&1 ||\n", " # a || b\n"])


@given(st.lists(st.tuples(COMMANDS, JOINTS), max_size=4), COMMANDS)
def test_a_real_shell_agrees_with_whatever_is_called_sure(start, last):
    script = "".join(command + joint for command, joint in start) + last
    if (sure := succeeds(script)) is not None:
        for value in ("", "set"):
            done = subprocess.run(["sh", "-c", f"A={value}\n{script}"], capture_output=True)
            assert (done.returncode == 0) == sure


@given(st.text("!|&;()'\"\\ \n#[]-exit0", max_size=12))
def test_any_text_can_be_asked_about(script):
    assert succeeds(script) in (True, False, None)
