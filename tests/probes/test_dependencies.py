import json
from unittest.mock import Mock

import pytest

from retest.model.errors import CannotTell
from retest.probes import Dependency
from retest.repo import dependencies
from retest.repo.dependencies.ranges import Allowed
from retest.repo.files import CommitTree, WorkTree
from tests.probes.support import observe_files

PYPROJECT = "[project]\ndependencies = [\"Frob[fast]>=1.0; os_name == 'posix'\"]"
PACKAGE = '{"devDependencies": {"frob": "^1.0.0"}}'
TOML_LOCK = '[[package]]\nname = "frob"\nversion = "1.5.0"\n'

# In each, the version in use is 1.5.
PROJECTS = {
    "uv": {"pyproject.toml": PYPROJECT, "uv.lock": TOML_LOCK},
    "groups": {"pyproject.toml": '[dependency-groups]\ndev = ["frob==1.5", {include-group = "a"}]'},
    "poetry": {"pyproject.toml": '[tool.poetry.group.dev.dependencies]\nfrob = {version = "~1.5"}'},
    "requirements": {"requirements/dev.txt": "-c base.txt\nfrob==1.5.0 \\\n  --hash=sha256:0"},
    "setup.py": {"setup.py": 'setup(install_requires=["other[x]", "frob~=1.5.0"])'},
    "setup.cfg": {"setup.cfg": "[options]\ninstall_requires =\n    frob==1.5\n"},
    "pipenv": {
        "Pipfile": '[packages]\nfrob = "*"',
        "Pipfile.lock": '{"default": {"frob": {"hashes": [], "version": "==1.5.0"}}}',
    },
    "npm workspace": {
        "package.json": "{}",
        "apps/web/package.json": PACKAGE,
        "package-lock.json": '{"packages": {"node_modules/frob": {"version": "1.5.0"}}}',
    },
    "pnpm catalog, beside a stale lock file": {
        "package.json": '{"packageManager": "pnpm@10.0.0", "dependencies": {"frob": "catalog:"}}',
        "package-lock.json": '{"packages": {"node_modules/frob": {"version": "1.0.0"}}}',
        "pnpm-lock.yaml": "dependencies:\n  frob:\n    specifier: 'catalog:'\n    version: 1.5.0",
    },
    "yarn, with another package's copy": {
        "package.json": PACKAGE,
        "yarn.lock": 'frob@^0.1.0:\n  version "0.1.0"\n\n"frob@npm:^1.0.0":\n  version: 1.5.0\n',
    },
    "bun": {"package.json": PACKAGE, "bun.lock": '{"packages": {"frob": ["frob@1.5.0"],}}'},
    "cargo workspace": {
        "Cargo.toml": '[workspace.dependencies]\nalias = {package = "frob", version = "1"}',
        "a/Cargo.toml": "[dependencies]\nalias.workspace = true",
        "Cargo.lock": TOML_LOCK,
    },
    "go": {"go.mod": "module m\n\nrequire (\n\tfrob v1.5.0\n\tother v1.0.0 // indirect\n)\n"},
    "bundler": {
        "Gemfile": 'gem "frob", "~> 1.0", require: false',
        "Gemfile.lock": "GEM\n    frob (1.5.0)",
    },
}


def outcome(repo, *probe):
    return observe_files(Dependency(*probe), WorkTree(repo.root)).outcome


@pytest.mark.parametrize("files", PROJECTS.values(), ids=PROJECTS)
def test_the_version_in_use(repo, files):
    repo.write(files)
    assert outcome(repo, "frob") == outcome(repo, "frob", "1.5") == "holds"
    assert outcome(repo, "frob", "<1.5") == outcome(repo, "absent") == "lapsed"


def test_composer(repo):
    lock = {"packages": [{"name": "acme/frob", "version": "v1.5.0"}]}
    repo.write(
        {"composer.json": '{"require": {"acme/frob": "~1.0"}}', "composer.lock": json.dumps(lock)}
    )
    assert outcome(repo, "acme/frob", "1.5") == "holds"
    assert outcome(repo, "acme/frob", "<1.5") == "lapsed"


def test_indirect_and_vendored_packages_do_not_count(repo):
    repo.write(
        {
            "go.mod": "require frob v1.0.0 // indirect",
            "requirements.txt": "frob==1.0\n    # via other\nother==2.0\n    # via -r in.txt\n",
            "tests/fixtures/package.json": PACKAGE,
        }
    )
    assert outcome(repo, "frob") == "lapsed"
    assert outcome(repo, "other") == "holds"


def test_an_old_commit_has_its_own_version(repo):
    old = CommitTree(repo.root, repo.commit(PROJECTS["uv"]))
    repo.commit({"uv.lock": TOML_LOCK.replace("1.5", "2.0")})
    assert (
        observe_files(Dependency("frob", "<2"), old).detail == "uv.lock has Frob 1.5.0, within <2"
    )
    assert outcome(repo, "frob", "<2") == "lapsed"


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({}, "there is no manifest"),
        ({"package.json": "{"}, "package.json is not valid JSON"),
        ({"pyproject.toml": PYPROJECT}, "no lock file says which is used"),
    ],
)
def test_what_cannot_be_told(repo, files, cause):
    with pytest.raises(CannotTell, match=cause):
        outcome(repo.write(files), "frob", ">=2")


def test_a_new_reader_gets_its_manifests_and_the_rest_stay_a_doubt(repo, monkeypatch):
    def declared(files, manifest):
        for name in files.text(manifest).split():
            yield dependencies.Requirement(name, "", manifest, Allowed)

    reader = Mock(is_manifest=lambda path: path.endswith(("/mix.exs", ".deps")), declared=declared)
    monkeypatch.setitem(dependencies._READERS, "elixir", reader)
    files = {"mix.exs": "plug", "more.deps": "ecto", "rebar.config": "cowboy", "package.json": "{}"}
    tree = WorkTree(repo.write(files).root)
    seen = [observe_files(Dependency(name), tree).outcome for name in ("plug", "ecto", "absent")]
    assert seen == ["holds", "holds", "lapsed"]
    with pytest.raises(CannotTell, match=r"rebar\.config names it"):
        observe_files(Dependency("cowboy"), tree)
