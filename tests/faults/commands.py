"""Running one check, on the fake sandbox or a real one."""

import pytest

from retest.checks.runner import Runner, usual_method
from retest.operations.project import Project
from retest.sandbox import backends
from tests.loop.entries import declare
from tests.sandbox.fake import FakeSandbox


@pytest.fixture(name="observe")
def observer(repo, monkeypatch):
    """Gives what a check with these keys sees, as `OUTCOME: DETAIL`."""
    monkeypatch.setattr(backends, "open_sandbox", lambda _, root, **__: FakeSandbox(root))

    def observe(holds_while=None, **violation):
        keys = {"holds_while": holds_while} if holds_while else {"violation": violation}
        with (
            Project(declare(repo, it=keys).root) as project,
            Runner(project.repo, project.permissions) as runner,
        ):
            seen = runner.test(project.find("it"), usual_method(project.find("it")))
        return f"{seen.outcome}: {seen.detail}"

    return observe
