import os
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.claims.support import failing, findings, results
from tests.support import Repo

FILES = [
    "src/app.py",
    "src/cli/main.py",
    "src/cli/flags.py",
    "src/cli/help.py",
    "crates/core-a/lib.rs",
    "crates/core-b/lib.rs",
    "tests/llm/alpha/evals/test_a.py",
    "tests/llm/beta/evals/test_a.py",
    "packages/ui/lib/button.ts",
    "web/app/[slug]/page.tsx",
    "web/app/(shop)/cart/+page.svelte",
    "docs/the guide.md",
]


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    repo = Repo(tmp_path_factory.mktemp("paths"))
    return repo.write(dict.fromkeys(FILES, "") | {".gitignore": "src/gen/\n*.secret.json\n"}).root


@pytest.mark.parametrize(
    ("text", "claim"),
    [
        ("Helpers live in `src/gone.py`.", "src/gone.py"),
        ("Helpers live in src/gone.py.", "src/gone.py"),
        ("Helpers live in **src/gone.py**, mostly.", "src/gone.py"),
        ("Never edit `src/generated/api.py` by hand.", "src/generated/api.py"),
        ("Do not add files to `src/vendor/`.", "src/vendor/"),
        ("No changes to `src/gone.py` without review.", "src/gone.py"),
        ("Use `src/gone.py` instead of `src/legacy.py`.", "src/gone.py"),
        ("To create a user, see `src/gone.py`.", "src/gone.py"),
        ("The parser is `src/gone.py:12`.", "src/gone.py"),
        ("| Parser | `src/gone.py::parse` |\n|-|-|", "src/gone.py"),
        ("# The `scripts/release.sh` script", "scripts/release.sh"),
        ("Crates: `crates/core-{a,c}/`.", "crates/core-{a,c}/"),
        ("See `CONTRIBUTING.md`.", "CONTRIBUTING.md"),
        ("Retries go through `retry_policy.py`.", "retry_policy.py"),
        ("The commands use `main.py`, `flags.py` and `output.py`.", "output.py"),
        ("- `cli/` parses\n- `llm/` asks\n- `store/` saves", "store/"),
        ("```sh\n./deploy.sh --now\n```", "./deploy.sh"),
        ("Run `python src/gone.py --all`.", "src/gone.py"),
        ("設定は `src/gone.py` にある。", "src/gone.py"),
    ],
)
def test_a_path_that_should_be_here_and_is_not_is_false(root, text, claim):
    assert failing(root, text) == [claim]


@pytest.mark.parametrize(
    "path",
    [
        "src/app.py",
        "./src/cli",
        "/src/cli/",
        "src\\cli\\main.py",
        "flags.py",
        "cli/flags.py",
        "src/cli/flags",
        "src/**/*.py",
        "crates/core-{a,b}/",
        "src/cli/<command>.py",
        "web/app/[slug]/page.tsx",
        "(shop)/cart/+page.svelte",
    ],
)
def test_a_path_is_found_however_it_is_written(root, path):
    assert results(root, f"It is `{path}`.") == {path: "true"}


@pytest.mark.parametrize(
    "text",
    [
        "The subnet is `10.1.0.0/16`; ordering uses `example.io/sync-order`.",
        "Call `/api/v1/users`, then `/review`; branch from `origin/main`.",
        "Write unit/integration tests in Node.js and/or TypeScript/Vue.js.",
        "Import `@scope/name`, turn on `react-hooks/exhaustive-deps` and end files in `.test.ts`.",
        "Visit https://example.com/src/gone.py for more.",
        "There is no `src/legacy.py` any more; it was removed.",
        "`src/legacy.py` was renamed last year.",
        "Do not look at `src/legacy.py`; it no longer exists.",
        "Never create a `src/utils.py`.",
        "~~Helpers live in `src/legacy.py`.~~",
        "### Never\n\n- Commit `src/secrets.py`",
        "```python\n@tool(name='src/gone.py')\ndef f(): ...\n```",
        "```sh\npytest > src/report.txt\ncp a src/copy.py\n```",
        "<!-- `src/gone.py` -->",
    ],
)
def test_look_alikes_and_paths_said_to_be_absent_are_not_findings(root, text):
    assert set(results(root, text).values()) <= {"true"}


@pytest.mark.parametrize(
    "text",
    [
        "The key is in `~/.ssh/deploy`.",
        "Python is /home/ann/py312/bin/python here.",
        "The schema is `../api/schema.json`.",
        "Port it to `src/gone.py` in the website's own repository, `acme/site` repo.",
        "The client is `src/gen/client.py`.",
        "Keys are in `src/prod.secret.json`.",
        "The bundle is `dist/out.js`.",
        "Add hooks to `.claude/settings.json`.",
        "Add a module, e.g. `src/billing.py`.",
        "Create `src/billing.py`.",
        "Read `src/overrides.py` if it exists.",
        "It defaults to `src/pages/`.",
        "Evaluations are in `tests/llm/provider/evals/`.",
        "Run `pytest tests/test_login.py`.",
        "Measure with `coverage.py`.",
    ],
)
def test_what_may_be_no_fault_is_unknown(root, text):
    assert list(results(root, text).values()) == ["unknown"]


@pytest.mark.parametrize("path", ["src/NNNN_name.py", "tests/path/to/test.py", "src/mytool.py"])
def test_a_placeholder_is_not_false(root, path):
    assert failing(root, f"Put it in `{path}`.") == []


def test_a_nested_file_speaks_of_its_folder_and_of_the_root(root):
    text = "`lib/button.ts` `src/app.py` `lib/gone.ts`; import `ui/button`."
    assert failing(root, text, "packages/ui/.cursor/rules/a.mdc") == ["lib/gone.ts"]


def test_a_finding_says_where_it_looked_and_where_the_file_may_be(root):
    (found,) = findings(root, "Intro.\n\nFlags are\nin `src/flags.py`.")
    assert (found.line, found.kind) == (4, "path")
    assert found.detail == "no src/flags.py under the root; it may now be src/cli/flags.py"


def test_a_path_through_a_link_is_followed_only_inside_the_project(repo, tmp_path):
    repo.write({"shared/skill.md": ""})
    os.symlink("shared", repo.root / "inner")
    os.symlink(tmp_path, repo.root / "docs")
    assert results(repo.root, "`inner/skill.md`, or `docs/x/guide.md`") == {
        "inner/skill.md": "true",
        "docs/x/guide.md": "unknown",
    }


def test_a_folder_that_is_no_repository_still_has_its_ignore_rules(repo):
    repo.write({"src/app.py": "", ".gitignore": "src/gen/"})
    shutil.rmtree(repo.root / ".git")
    assert failing(repo.root, "`src/gone.py` or `src/gen/api.py`") == ["src/gone.py"]


PIECES = st.sampled_from(
    [
        *"`\n\n  /*.#@[](){},|\\\"'~:-\0é├",
        *("src/", "gone.py", "../", "```sh\n", "make ", "npm run ", "cd ", "&&", "see ", "- "),
        *("](", "[[", "]]", "├── ", "until 2020-13-01", "there is no ", "credential ", "%00"),
    ]
)


@given(st.lists(PIECES, max_size=25).map("".join))
def test_every_claim_is_a_piece_of_its_line(root, text):
    for finding in findings(root, text):
        assert finding.claim
        assert finding.claim in text.replace("\0", "\ufffd").split("\n")[finding.line - 1]


@pytest.mark.parametrize(
    "text",
    [
        r"Read and follow *AI\_POLICY.md* first.",
        r"See docs/how\_to\_ship.md for more.",
        r"See `docs\_index.md`.",
        r"See docs\api\_index.md for more.",
    ],
)
def test_an_escaped_underscore_is_told_from_a_windows_path(repo, text):
    pages = ["AI_POLICY.md", "docs/how_to_ship.md", "docs/_index.md", "docs/api/_index.md"]
    repo.write(dict.fromkeys(pages, ""))
    assert list(results(repo.root, text).values()) == ["true"]
