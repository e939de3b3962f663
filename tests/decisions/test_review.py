import os
import pty
import select
import subprocess
import termios
import time
from contextlib import closing

import click
import pytest

from retest.operations.decide.proposals import propose
from retest.operations.job import Location
from tests.decisions.support import LOCALES, logged, read, states, sweep
from tests.support import RETEST

NAMES = ("alpha", "beta", "gamma", "delta")
PROMPT = "[q] quit"
PATIENCE = 30  # seconds


class Terminal:
    def __init__(self, repo):
        self._near, far = pty.openpty()
        command = [RETEST, "-C", repo.root, "review"]
        self.process = subprocess.Popen(command, stdin=far, stdout=far, stderr=far)
        os.close(far)
        self._unread = ""

    def until(self, words):
        while words not in self._unread:
            assert select.select([self._near], [], [], PATIENCE)[0], self._unread
            self._unread += os.read(self._near, 4096).decode()
            self._unread = click.unstyle(self._unread)
        shown, _, self._unread = self._unread.partition(words)
        return shown

    def press(self, key):
        # Keys that come before the terminal is raw are thrown away, so that none decides unseen.
        deadline = time.monotonic() + PATIENCE
        while termios.tcgetattr(self._near)[3] & termios.ICANON and time.monotonic() < deadline:
            time.sleep(0.01)
        self.type(key)

    def type(self, text):
        os.write(self._near, text.encode())

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self._near)


@pytest.fixture
def lapsed(repo):
    entry = '[directive.{0}]\nrule = "Always keep {0} warm"\nholds_while = {{ exists = "{0}" }}\n'
    rules = "".join(f"- Always keep {name} warm, because it cracks.\n" for name in NAMES)
    repo.write({"AGENTS.md": rules, "retest.toml": "".join(map(entry.format, NAMES))})
    assert sweep(repo) == 1
    return repo


@pytest.fixture
def terminal(lapsed):
    opened = Terminal(lapsed)
    yield opened
    opened.close()


def test_each_rule_is_decided_with_one_key(lapsed, terminal):
    shown = terminal.until(PROMPT)
    for words in ("1 of 4", "Always keep alpha warm", "it cracks", "lapsed", "AGENTS.md:1"):
        assert words in shown
    terminal.press("w")
    assert "-- Always keep alpha warm" in terminal.until(PROMPT)
    terminal.press("s")
    assert "3 of 4" in terminal.until(PROMPT)
    terminal.press("n")
    terminal.until("Why: ")
    terminal.type("winter is coming\n")
    terminal.until(PROMPT)
    terminal.press("c")
    terminal.until(PROMPT)
    terminal.press("w")
    terminal.until("1 rule left to review")

    assert terminal.process.wait() == 0
    assert [line.split()[3] for line in read(lapsed).splitlines()] == [b"beta", b"gamma"]
    withdrawn, kept, _ = logged(lapsed)
    assert states(lapsed)["alpha"].latest.detail in withdrawn["note"]
    assert (kept["note"], states(lapsed)["gamma"].status) == ("winter is coming", "kept")


def test_a_file_edited_meanwhile_is_refused_and_shown_afresh(lapsed, terminal):
    terminal.until(PROMPT)
    edited = b"# Rules\n" + read(lapsed)
    lapsed.write({"AGENTS.md": edited})
    terminal.press("w")
    shown = terminal.until(PROMPT)
    assert "Not done: AGENTS.md changed" in shown
    assert "AGENTS.md:2" in shown
    terminal.press("q")
    terminal.until("No decisions")
    assert (read(lapsed), logged(lapsed)) == (edited, [])


def test_ctrl_c_keeps_the_decisions_so_far(lapsed, terminal):
    for key in "c\x03":
        terminal.until(PROMPT)
        terminal.press(key)
    assert terminal.process.wait(PATIENCE) == 130
    assert len(logged(lapsed)) == 1


def test_without_a_terminal_it_decides_nothing(lapsed):
    reply = lapsed.retest("review", stdin="wwww")
    assert (reply.code, "needs a terminal" in reply.err, logged(lapsed)) == (2, True, [])
    assert tuple(d["id"] for d in lapsed.retest("review", "--json").json["directives"]) == NAMES


@pytest.fixture
def proposed(repo):
    repo.commit(LOCALES | {"CLAUDE.md": "There are 7 locales, in `locales/`.\n"})
    assert sweep(repo) == 1
    check = {"holds_while": {"names": "locales/*.json", "count": 8}}
    propose(Location(repo.root), "locales", "There are 8 locales", check, "Welsh was added")
    return repo


@pytest.mark.parametrize(("key", "words"), [("a", b"**8** locales in"), ("e", b"8 locales today")])
def test_a_proposal_is_shown_and_then_accepted_or_edited(proposed, key, words):
    with closing(Terminal(proposed)) as terminal:
        shown = terminal.until(PROMPT)
        for part in ("Welsh was added", "+There are **8** locales", "count = 8", "CLAUDE.md:1"):
            assert part in shown
        terminal.press(key)
        if key == "e":
            terminal.until("Words: There are 8 locales")
            terminal.type(" today\n")
        terminal.until("1 amended")
    state = states(proposed)["locales"]
    assert (state.status, state.directive.by_agent) == ("holding", ("check",))
    assert (words in read(proposed), "Welsh was added" in state.decision.note) == (True, True)


def test_words_can_be_edited_with_no_proposal(lapsed, terminal):
    assert "[a]" not in terminal.until(PROMPT)
    terminal.press("e")
    terminal.until("Words: Always keep alpha warm")
    terminal.type(" and dry\n")
    shown = terminal.until(PROMPT)
    assert ("still needs review" in shown, "1 of 4" in shown) == (True, True)
    assert read(lapsed).startswith(b"- Always keep alpha warm and dry, because it cracks.\n")


def test_a_proposal_to_withdraw_is_listed_and_accepted(lapsed):
    propose(Location(lapsed.root), "alpha", "", None, "alpha is gone")
    (listed,) = lapsed.retest("review", "--json").json["proposals"]
    assert (listed["id"], listed["why"]) == ("alpha", "alpha is gone")
    assert "-- Always keep alpha warm" in listed["diff"]
    with closing(Terminal(lapsed)) as terminal:
        terminal.until(PROMPT)
        terminal.press("a")
        terminal.until("alpha is withdrawn")
    assert b"alpha" not in read(lapsed)
