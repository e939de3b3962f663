"""The lock file's entry for that package, in that member of the workspace, decides."""

import json
import re
from random import Random

import pytest

from retest.probes import Dependency
from retest.probes.base import observe_all
from retest.repo.view import Repo
from tests.faults.dependency_support import LOCKS, Texts, edit, locked_by, outcomes, pyproject, seen

NODE = ["npm", "pnpm", "yarn", "yarn1", "bun"]


@pytest.mark.parametrize(
    ("tool", "name", "version", "other"),
    [
        *((f"{each}-workspace", "frob", "2.1.0", "1") for each in NODE),  # `latest`
        *((f"{each}-workspace", "dial", "1.0.0", "3") for each in NODE),  # an alias
        *((f"{each}-override", "frob", "2.0.0", "1") for each in NODE),
        *((f"{each}-catalog", "frob", "2.1.0", "1") for each in ("pnpm", "yarn", "bun")),
        *((f"{each}-catalog", "@acme/knob", "1.0.0", "3") for each in ("pnpm", "yarn", "bun")),
        ("yarn1-root-override", "frob", "1.5.0", "2"),  # which spares the root's own copy
        ("npm-nested", "frob", "2.1.0", "1"),
        ("uv", "idna", "2.10", ">=3"),  # an override
        ("uv", "mdurl", "0.1.1", "0.1.2"),  # in a member's group
        ("poetry", "python-dateutil", "2.9.0.post0", "2.8"),
        ("pip-compile", "python-dateutil", "4.0.0", "2"),
        ("pixi", "zlib", "1.3.2", "1.2"),
        ("cargo", "itoa", "2.0.0", "<1"),  # from git
        ("cargo", "bytes", "1.12.2", "0.5"),
        ("cargo", "buffers", "1.12.2", "0.5"),
        ("go", "example.invalid/frob", "1.2.0", "1.5"),
    ],
)
@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"], ids=["LF", "CRLF"])
def test_the_entry_that_the_tool_wrote(repo, tool, name, version, other, line_end):
    files = (path for path in (LOCKS / tool).rglob("*") if path.is_file())
    repo.write(
        {p.relative_to(LOCKS / tool): p.read_bytes().replace(b"\n", line_end) for p in files}
    )
    result = seen(repo, name, other)
    assert result.outcome == "lapsed"
    assert result.detail.endswith(f" {version}, outside {other}")
    assert outcomes(repo, name, version.removesuffix(".post0")) == "holds"


@pytest.mark.parametrize("tool", ["uv", "poetry"])
def test_forks_decide_only_where_they_agree(repo, tool):
    locked_by(tool, repo)
    assert outcomes(repo, "iniconfig", "<3", ">=3", "<2") == "holds lapsed inconclusive"
    assert "iniconfig 2.1.0, outside <2" in seen(repo, "iniconfig", "<2").detail


def test_a_fork_that_only_another_package_uses(repo):
    edit(
        locked_by("uv", repo), "uv.lock", '{ name = "iniconfig", version = "1.1.1"', "{ name = 'x'"
    )
    assert outcomes(repo, "iniconfig", "<2") == "lapsed"


def test_a_marker_that_the_lock_file_had_no_need_of(repo):
    lines = ("frob<2; python_version < '3.8'", "frob>=2; python_version >= '3.8'")
    repo.write({"pyproject.toml": pyproject(*lines), "requirements.lock": "frob==2.1"})
    assert outcomes(repo, "frob", "<2") == "lapsed"


def test_go_replaces_only_what_it_names(repo):
    locked_by("go", repo)
    assert outcomes(repo, "example.invalid/knob", "1.0.0") == "holds"
    assert "with ./lib, which has no version" in seen(repo, "example.invalid/lib", "1").detail
    repo.write(
        {"go.work": "use .\nreplace (\n\texample.invalid/frob => example.invalid/f v1.9.0\n)"}
    )
    assert outcomes(repo, "example.invalid/frob", "1.9", "1.2") == "holds lapsed"


@pytest.mark.parametrize("manager", NODE)
@pytest.mark.parametrize("range", ["^3.0.0", "github:acme/frob"])
def test_a_lock_file_that_the_manifest_has_left_behind(repo, manager, range):
    edit(locked_by(f"{manager}-workspace", repo), "b/package.json", "latest", range)
    expected = "lapsed inconclusive" if range == "^3.0.0" else "inconclusive inconclusive"
    assert outcomes(repo, "frob", "2", "3.1") == expected


@pytest.mark.parametrize(
    ("tool", "file", "old", "new", "name"),
    [
        ("uv", "pyproject.toml", "idna==2.10", "idna==3.0", "idna"),
        ("npm-override", "package.json", "2.0.0", "3.0.0", "frob"),
        ("yarn1-override", "package.json", "2.0.0", "3.0.0", "frob"),
        ("pnpm-override", "pnpm-workspace.yaml", "2.0.0", "3.0.0", "frob"),
        ("pnpm-catalog", "pnpm-workspace.yaml", "^2.0.0", "^3.0.0", "frob"),
        ("bun-catalog", "package.json", "^2.0.0", "^3.0.0", "frob"),
    ],
)
def test_an_override_or_a_catalog_that_has_moved_on(repo, tool, file, old, new, name):
    edit(locked_by(tool, repo), file, old, new)
    assert outcomes(repo, name, "2", "3") == "lapsed holds"


def test_a_stale_lock_file_is_named(repo):
    edit(locked_by("uv", repo), "pyproject.toml", "six>1", "six>=2")
    assert outcomes(repo, "six", "<2", "<3") == "lapsed inconclusive"
    assert "uv.lock is out of date, with 1.17.0" in seen(repo, "six", "<3").detail


@pytest.mark.parametrize(
    "table",
    [
        {"resolutions": {"frob": "1.0.0"}},  # which npm does not heed
        {"overrides": {"old": {"frob": "1.0.0"}}},
        {"overrides": {"frob@0": "1.0.0"}},
    ],
)
def test_an_override_of_some_other_copy(repo, table):
    locked_by("npm-nested", repo).write(
        {"package.json": json.dumps({"workspaces": ["*"], **table})}
    )
    assert outcomes(repo, "frob", "2.1") == "holds"


@pytest.mark.parametrize(
    ("tool", "name", "files"),
    [
        ("npm-nested", "frob", {"package.json": '{"dependencies": {"frob": "*"}}'}),
        ("uv", "tzdata", {"pyproject.toml": pyproject("tzdata")}),
        ("cargo", "fnv", {"Cargo.toml": '[package]\nname = "x"\n[dependencies]\nfnv = "*"'}),
    ],
)
def test_a_package_outside_the_workspace_is_not_locked_by_it(repo, tool, name, files):
    locked_by(tool, repo).write({f"tools/{path}": text for path, text in files.items()})
    assert outcomes(repo, name, ">=3000") == "inconclusive"


def test_an_open_range_in_the_docs_follows_the_project(repo):
    locked_by("uv", repo).write({"docs/requirements.txt": "six>=1.0"})
    assert outcomes(repo, "six", "<1.10") == "lapsed"


def test_two_lock_files_that_disagree(repo):
    locked_by("uv", repo).write({"poetry.lock": '[[package]]\nname = "six"\nversion = "1.9.0"'})
    assert outcomes(repo, "six", "<2", "<1.10") == "holds inconclusive"


def test_an_old_export_gives_way_to_its_lock_file(repo):
    locked_by("uv-export", locked_by("uv", repo))
    edit(repo, "requirements.txt", "idna==2.10", "idna==2.5")
    assert outcomes(repo, "idna", "2.5") == "lapsed"


def test_a_compiled_file_that_its_source_has_left_behind(repo):
    edit(locked_by("pip-compile", repo), "dev-requirements.in", "idna<3", "idna>=3")
    assert outcomes(repo, "idna", "<3", ">=3") == "inconclusive inconclusive"


@pytest.mark.parametrize(
    ("tool", "old", "new"),
    [
        ("uv", "[tool.uv]", '[tool.uv]\nsources.six.git = "https://example.invalid/six"'),
        ("uv", "six>1", "six @ git+https://example.invalid/six"),
        ("poetry", '">1"', '{ git = "https://example.invalid/six" }'),
    ],
)
def test_a_package_that_has_moved_to_git_since_it_was_locked(repo, tool, old, new):
    edit(locked_by(tool, repo), "pyproject.toml", old, new)
    assert outcomes(repo, "six", "<2") == "inconclusive"


def test_only_a_workspaces_root_may_override(repo):
    member = pyproject(
        "python-dateutil", more='[tool.uv]\noverride-dependencies = ["python-dateutil<3"]'
    )
    locked_by("uv", repo).write({"member/pyproject.toml": member})
    assert outcomes(repo, "python-dateutil", "4") == "holds"


@pytest.mark.parametrize("tool", sorted(each.name for each in LOCKS.iterdir() if each.is_dir()))
def test_damaged_files_never_crash(tool):
    paths = sorted(path for path in (LOCKS / tool).rglob("*") if path.is_file())
    files = {path.relative_to(LOCKS / tool).as_posix(): path.read_text() for path in paths}
    names = sorted({each.name for each in Repo(Texts(files)).dependencies})
    random = Random(tool)
    for _ in range(25):
        path = random.choice(list(files))
        words = re.split(r'("[^"\n]*"|\s+)', files[path])
        words[random.randrange(len(words))] = random.choice(['""', "[]", "{}", "1", "null", "\n"])
        damaged = Repo(Texts(files | {path: "".join(words)}))
        assert all(observe_all([Dependency(name, "<2")], damaged).detail for name in names)


def test_a_broken_lock_file(repo):
    locked_by("npm-nested", repo).write({"package-lock.json": "<<<<<<< HEAD"})
    assert "package-lock.json is not valid JSON" in seen(repo, "frob", "2").detail


@pytest.mark.parametrize(
    "lock",
    [
        "specifiers:\n  frob: ^1.0.0\n\ndependencies:\n  frob: 1.5.0_a@1.0.0\n\npackages:\n",
        "dependencies:\n  frob:\n    specifier: ^1.0.0\n    version: 1.5.0(a@1.0.0)\n\npackages:\n",
    ],
    ids=["5", "6"],
)
def test_older_forms_of_pnpms_lock_file(repo, lock):
    repo.write({"package.json": '{"dependencies": {"frob": "^1.0.0"}}', "pnpm-lock.yaml": lock})
    assert outcomes(repo, "frob", "1.5", "1.0") == "holds lapsed"
