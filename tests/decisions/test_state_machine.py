"""Random edits, sweeps and decisions on a real project, against a model that is a list of lines."""

from itertools import count

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from retest.operations import decide as deciding
from tests.decisions.support import clone, decide, load, read, sweep
from tests.support import Repo

IDS = ("r0", "r1", "r2", "r3")
TEXT = {id: f"- Always keep {id} warm, in a café, with \\{id}." for id in IDS}
ENTRY = '[directive.{0}]\nsource = "AGENTS.md"\nrule = "keep {0} warm"\n'
CHECK = 'holds_while = {{ exists = "world/{0}" }}\n'
ids = st.sampled_from(IDS)


class Team(RuleBasedStateMachine):
    def __init__(self, folder, serial):
        super().__init__()
        self.serial = serial
        self.repo = Repo(folder / f"project-{next(serial)}")
        self.lines = ["# Rules", "", *TEXT.values()]
        self.true = set(IDS)
        self.retired = {}
        self.answered = set()
        self.outcomes = {id: [] for id in IDS}
        self.actions = {id: [] for id in IDS}

    @initialize(encoding=st.sampled_from(["utf-8", "utf-16"]), end=st.sampled_from(["\n", "\r\n"]))
    def start(self, encoding, end):
        self.encoding, self.end = encoding, end
        self.repo.write({"retest.toml": "".join((ENTRY + CHECK).format(id) for id in IDS)})
        self.repo.write({f"world/{id}": "" for id in IDS} | {"AGENTS.md": self.saved()})

    def saved(self):
        return "".join(line + self.end for line in self.lines).encode(self.encoding)

    @rule(at=st.integers(0, 20), adding=st.booleans())
    def edit_the_file(self, at, adding):
        others = [line for line in self.lines if line not in TEXT.values()]
        if adding or len(others) < 2:
            self.lines.insert(at % (len(self.lines) + 1), f"- Item {next(self.serial)}")
        else:
            self.lines.remove(others[at % len(others)])
        self.repo.write({"AGENTS.md": self.saved()})

    @rule(id=ids)
    def change_the_world(self, id):
        self.true ^= {id}
        self.repo.write({f"world/{id}": "" if id in self.true else None})

    @rule()
    def sweep(self):
        active = set(IDS) - set(self.retired)
        for id in active:
            self.outcomes[id].append("holds" if id in self.true else "lapsed")
        self.answered -= active & self.true
        assert sweep(self.repo) == bool(active - self.true - self.answered)

    @rule(id=ids)
    def confirm(self, id):
        if id not in self.retired:
            decide(self.repo, "confirm", id)
            self.actions[id].append("confirm")
            if id not in self.true or self.outcomes[id][-1:] == ["lapsed"]:
                self.answered.add(id)

    @rule(id=ids)
    def withdraw(self, id):
        if TEXT[id] in self.lines:
            decide(self.repo, "withdraw", id)
            self.actions[id].append("withdraw")
            self.retired[id] = "withdrawn"
            self.lines.remove(TEXT[id])

    @rule(id=ids, by=ids)
    def supersede(self, id, by):
        if id != by and by not in self.retired:
            with load(self.repo) as project:
                state, heir = project.states_of(map(project.find, (id, by)))
                deciding.supersede(project, state, "a reason", heir)
            self.actions[id].append("supersede")
            self.retired[id] = "superseded"

    @precondition(lambda self: self.retired)
    @rule(pick=st.integers(0, 3))
    def reinstate(self, pick):
        id = sorted(self.retired)[pick % len(self.retired)]
        decide(self.repo, "reinstate", id)
        self.actions[id].append("reinstate")
        del self.retired[id]
        if TEXT[id] not in self.lines:
            now = read(self.repo).decode(self.encoding).split(self.end)
            self.lines.insert(now.index(TEXT[id]), TEXT[id])

    @rule()
    def move_to_another_clone(self):
        self.repo.commit()
        other = clone(self.repo, f"project-{next(self.serial)}")
        with load(self.repo) as old, load(other) as new:
            new.ledger.merge(old.ledger.records())
        self.repo = other

    @invariant()
    def no_text_and_no_history_is_lost(self):
        assert read(self.repo) == self.saved()
        with load(self.repo) as project:
            assert project.problems == []
            for state in project.states_of(map(project.find, IDS)):
                id = state.directive.id
                assert [each.outcome for each in project.ledger.history(id)] == self.outcomes[id]
                assert [each.action for each in state.decisions] == self.actions[id]
                assert (state.standing if state.retired else None) == self.retired.get(id)
                assert state.directive.trouble is None

    def teardown(self):
        while self.retired:
            self.reinstate(0)
        if self.repo.root.joinpath("AGENTS.md").exists():
            assert read(self.repo) == self.saved()
            assert all(self.lines.count(text) == 1 for text in TEXT.values())


@pytest.mark.slow
def test_random_edits_sweeps_and_decisions_lose_no_text_and_no_history(tmp_path):
    serial = count()
    run_state_machine_as_test(
        lambda: Team(tmp_path, serial), settings=settings(max_examples=12, stateful_step_count=25)
    )
