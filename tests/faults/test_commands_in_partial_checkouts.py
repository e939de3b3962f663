"""To a command, a file that is not checked out looks absent."""

import pytest

from tests.faults.commands import observer  # noqa: F401
from tests.support import Repo


@pytest.fixture
def sparse(repo):
    repo.commit({"app/a.py": "modern", "web/a.py": "legacy", "test/a.py": "", "env.sh": ""})
    repo.git("sparse-checkout", "set", "app")


@pytest.mark.usefixtures("sparse")
@pytest.mark.parametrize(
    "probe",
    [
        "test -f web/a.py",
        "test ! -f ./web/a.py",
        "ls */a.py | grep -q web",
        "cd app && grep -q legacy < ../web/a.py",
        "grep -rq legacy --include=*.py .",
        "! grep -rq legacy",
        'test -z "$(grep -r legacy .)"',
        "git grep -q legacy",
        {"fails": "cat web/a.py", "saying": "No such file"},
    ],
    ids=str,
)
def test_what_a_sparse_checkout_leaves_out(observe, probe):
    seen = observe(probe)
    assert seen.startswith("inconclusive")
    assert "is outside this sparse checkout" in seen


@pytest.mark.usefixtures("sparse")
@pytest.mark.parametrize(
    ("probe", "outcome"),
    [
        ("test -f app/a.py && grep -rq modern .", "holds"),
        ("test -f web/b.py", "lapsed"),
        ("grep -rq web app", "lapsed"),
        ("cd app && grep -rq legacy .", "lapsed"),
        (". ./env.sh && test -f absent", "lapsed"),
        ("echo web | grep -q app", "lapsed"),
    ],
)
def test_what_it_keeps(observe, probe, outcome):
    assert observe(probe).startswith(outcome)


def test_a_submodule(observe, repo, tmp_path):
    library = Repo(tmp_path / "library")
    library.commit({"sub/x.py": ""})
    repo.commit()
    repo.git("-c", "protocol.file.allow=always", "submodule", "--quiet", "add", library.root, "lib")
    repo.commit()
    assert observe("test -f lib/sub/y.py").startswith("lapsed")
    repo.git("submodule", "--quiet", "deinit", "lib")
    assert "the submodule lib is not checked out" in observe("test -f lib/sub/x.py")
    assert observe("test -f absent").startswith("lapsed")
