"""What can't be seen is not absent."""

import json
import os
import subprocess

import pytest

from tests.loop.entries import declare, swept
from tests.support import RETEST, Repo


def outcomes(repo, **probes):
    evidence = swept(declare(repo, **{id: {"holds_while": p} for id, p in probes.items()}))
    return {id: evidence[id]["outcome"] for id in probes}, evidence


def test_what_a_sparse_checkout_leaves_out(repo):
    files = {"app/a.py": "", "lib/x.py": "def make_client(): ...", "lib/requirements.txt": "frob"}
    rules = "- Always use `make_client()`.\n- Always read `lib/x.py` first."
    repo.commit(files | {"AGENTS.md": rules, "lib/AGENTS.md": "- Never guess."})
    repo.git("sparse-checkout", "set", "app")
    seen, evidence = outcomes(
        repo,
        file={"exists": "lib/x.py"},
        folder={"exists": "lib"},
        star={"missing": "lib/*.py"},
        stars={"missing": "**/x.py"},
        content={"file": "**/*.py", "lacks": "make_client"},
        package={"dependency": "frob"},
        here={"exists": "**/*.py"},
        nowhere={"exists": "lib/y.py"},
    )
    assert (seen.pop("here"), seen.pop("nowhere")) == ("holds", "lapsed")
    assert set(seen.values()) == {"inconclusive"}
    assert all("sparse checkout" in evidence[id]["detail"] for id in seen)
    assert [id for id, status in repo.statuses().items() if status == "needs-review"] == ["nowhere"]
    assert repo.retest("audit").code == 0


@pytest.fixture
def with_submodule(repo, tmp_path):
    library = Repo(tmp_path / "library")
    library.commit({"deep/x.py": "old = 1"})
    repo.commit()
    repo.git("-c", "protocol.file.allow=always", "submodule", "--quiet", "add", library.root, "lib")
    repo.commit()
    return repo


PROBES = {
    "file": {"exists": "lib/deep/x.py"},
    "stars": {"missing": "lib/**/x.py"},
    "from-root": {"missing": "**/x.py"},
    "content": {"file": "lib/*/*.py", "lacks": "old"},
}


def test_a_submodule_is_searched(with_submodule):
    lapsed = dict.fromkeys(PROBES, "lapsed")
    assert outcomes(with_submodule, **PROBES)[0] == lapsed | {"file": "holds"}
    dated = with_submodule.retest("when", "from-root", "--json").json
    assert dated["commit"] == with_submodule.git("rev-parse", "HEAD")


def test_a_submodule_that_is_not_checked_out(with_submodule):
    with_submodule.git("submodule", "--quiet", "deinit", "lib")
    seen, evidence = outcomes(with_submodule, **PROBES)
    assert set(seen.values()) == {"inconclusive"}
    assert evidence["file"]["detail"] == "the submodule lib is not checked out"


@pytest.mark.parametrize("tracked", [True, False])
def test_a_folder_that_cannot_be_read(repo, tracked):
    repo.commit({"lib/x.py": ""} if tracked else {})
    probes = [{"exists": "lib/x.py"}, {"missing": "lib/*.py"}, {"missing": "**/x.py"}]
    declare(repo, **{f"r{n}": {"holds_while": probe} for n, probe in enumerate(probes)})
    repo.write({"lib/x.py": ""})
    (repo.root / "lib").chmod(0)
    # Root reads anything, unless it gives that up.
    plainly = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] * (os.geteuid() == 0)
    done = subprocess.run(
        [*plainly, RETEST, "-C", repo.root, "sweep", "--json"], capture_output=True
    )
    (repo.root / "lib").chmod(0o700)
    evidence = json.loads(done.stdout)["evidence"]
    assert [each["outcome"] for each in evidence] == ["inconclusive"] * 3
    assert all("Permission denied" in each["detail"] for each in evidence)


def test_a_dangling_link_among_the_rules_is_a_note(repo):
    declare(repo, it={"holds_while": {"exists": "retest.toml"}}).write({".cursor/rules/a.mdc": ""})
    (repo.root / ".cursor/rules/b.mdc").symlink_to("gone.mdc")
    assert repo.retest("run", "it").code == 0
    assert "b.mdc was not read: it links to .cursor/rules/gone.mdc" in repo.retest("status").words
