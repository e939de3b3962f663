"""A check can't see retest's records, which quote it."""

import pytest

from tests.loop.entries import declare, retested
from tests.sandbox.rigs import output_of, run, write

RECORDS = {
    ".retest/.gitignore": "*\n!decisions.jsonl\n",
    ".retest/decisions.jsonl": "legacy_api\n",
    ".retest/evidence.db": "legacy_api\n",
    "web/retest.toml": "",
    "web/.retest/evidence.db": "legacy_api\n",
    ".gitignore": "evidence.db\n",
    "a.py": "",
}


def test_no_sandbox_shows_them(anywhere, repo):
    repo.commit(RECORDS)
    sandbox = anywhere()
    repo.write({".retest/evidence.db-wal": "legacy_api\n"})
    assert [ran.exit_code for ran in run(sandbox, "grep -r legacy_api .").steps] == [1]


@pytest.mark.parametrize("layout", ["plain", "split index", "linked work tree"])
def test_hiding_them_is_no_change(mirror, repo, tmp_path, layout):
    repo.commit(RECORDS)
    root = repo.root
    if layout == "split index":
        repo.git("update-index", "--split-index")
    if layout == "linked work tree":
        repo.git("worktree", "add", "--quiet", root := tmp_path / "linked")
    write(root, {"a.py": "edited"})
    sandbox = mirror(root)
    assert output_of(sandbox, "git status --porcelain") == " M a.py\n"
    assert output_of(sandbox, "! git grep legacy_api && git ls-files | xargs cat >/dev/null") == ""
    assert run(sandbox, "git stash -q && git clean -qxfd").changed == ("a.py",)
    assert "S" not in {line[0] for line in repo.git("ls-files", "-t").splitlines()}


def test_a_search_lapses_and_is_dated_when_the_last_caller_goes(backend, repo):
    declare(repo, it={"holds_while": "grep -r legacy_api . --exclude=retest.toml"})
    repo.commit({"a.py": "legacy_api()"})
    assert retested(repo, "it")["outcome"] == "holds"
    repo.commit({".retest/decisions.jsonl": "", ".retest/.gitattributes": "# legacy_api\n"})
    gone = repo.commit({"a.py": ""})
    repo.commit()
    assert retested(repo, "it")["outcome"] == "lapsed"
    assert gone in repo.retest("when", "it", "--json").out
