"""A package is "not a direct dependency" only if every place that could hold it was understood."""

import pytest

from tests.faults.dependency_support import locked_by, outcomes, pyproject, seen

DYNAMIC = '[project]\nname = "app"\ndynamic = ["dependencies", "optional-dependencies"]\n'
SETUP = "from setuptools import setup\n"
LIST = {"deps/base.txt": "frob==1.5"}

READ = {
    "pixi": {"pixi.toml": '[feature.a.target.linux-64.dependencies]\nfrob = "1.5.*"'},
    "pixi in pyproject": {"pyproject.toml": '[tool.pixi.pypi-dependencies]\nfrob = "==1.5"'},
    "conda": {"environment.yml": "dependencies:\n  - conda-forge::frob=1.5"},
    "pip in conda": {"ci/environment-dev.yaml": "dependencies:\n  - pip:\n    - frob==1.5"},
    "conda by any name": {"ci/envs/py311.yml": "dependencies:\n  - frob=1.5"},
    "a variable": {"setup.py": f'{SETUP}deps = ["frob==1.5"]\nsetup(install_requires=deps)'},
    "added to": {"setup.py": 'd = []\nd.append("frob==1.5")\nsetup(install_requires=d + ["a"])'},
    "spread": {"setup.py": f'{SETUP}a = {{"extras_require": {{"b": ("frob==1.5",)}}}}\nsetup(**a)'},
    "read by setup.py": LIST
    | {
        "setup.py": """
            import os
            with open(os.path.join("deps", "base.txt")) as file:
                deps = file.read().splitlines()
            setup(install_requires=deps)
        """
    },
    "setup.cfg": LIST | {"setup.cfg": "[options]\ninstall_requires = file: deps/base.txt"},
    "dynamic": LIST
    | {
        "pyproject.toml": DYNAMIC + '[tool.setuptools.dynamic]\ndependencies.file = "deps/base.txt"'
    },
    "includes": LIST | {"requirements.txt": "-r a.list", "a.list": "-r deps/base.txt\n-r a.list"},
    "wheel": {"requirements.txt": "https://example.invalid/frob-1.5-py3-none-any.whl"},
    "Pipfile category": {"Pipfile": '[docs]\nfrob = "==1.5"'},
    "eval_gemfile": {"Gemfile": 'eval_gemfile "shared.rb"', "shared.rb": 'gem "frob", "1.5"'},
    "gemspec": {"a.gemspec": 's.add_runtime_dependency(%q<frob>.freeze, ["= 1.5".freeze])'},
    "Go tool": {"go.mod": "tool frob/cmd/frob\nrequire frob v1.5.0 // indirect"},
}


@pytest.mark.parametrize("files", READ.values(), ids=READ)
def test_what_is_read(repo, files):
    repo.write({"docs/package.json": "{}"} | files)
    assert outcomes(repo, "frob", None, "1.5", "2") == "holds holds lapsed"
    assert outcomes(repo, "absent") == "lapsed"


@pytest.mark.parametrize(
    "line",
    [
        "-e git+https://example.invalid/x.git@v1#egg=frob",
        "git+https://example.invalid/x.git#subdirectory=a&egg=frob[fast]",
        "frob @ git+https://user:token@example.invalid/x.git",
        "-e ./libs/x",
    ],
)
def test_a_package_from_an_address_has_no_known_version(repo, line):
    repo.write({"requirements.txt": line, "libs/x/pyproject.toml": '[project]\nname = "frob"'})
    assert outcomes(repo, "frob", None, "1") == "holds inconclusive"
    assert outcomes(repo, "git") == "lapsed"


@pytest.mark.parametrize("tool", ["uv-export", "pip-compile"])
def test_a_compiled_file_tells_direct_from_indirect(repo, tool):
    locked_by(tool, repo)
    assert outcomes(repo, "idna", None, "2.10") == "holds holds"
    assert outcomes(repo, "tzdata") == "lapsed"


UNSEEN = {
    "setup.py": "from app import needs\nsetup(install_requires=needs())",
    "a/setup.py": f"{SETUP}from app import about\nsetup(**about)",
    "b/setup.py": f"{SETUP}print 'Python 2'",
    "c/setup.py": f"{SETUP}import app\nsetup(**app.ABOUT)",
    "d/setup.py": f"{SETUP}def about(): ...\nsetup(**about())",
    "e/setup.py": "from app import fill\ndeps = []\nfill(deps)\nsetup(install_requires=deps)",
    "pyproject.toml": DYNAMIC,
    "requirements.txt": "-r ../elsewhere.txt",
    "dev-requirements.txt": "git+https://user:token@example.invalid/x.git",
    "environment.yml": "dependencies: [",
    "tox.ini": "[testenv]\ndeps =\n    other\n\n    py311: Frob>=1.5\ncommands = other",
    "a/tox.toml": '[env_run_base]\ndeps = [\n"frob",\n]',
    "a/setup.cfg": "[testenv]\ndeps = frob",
    "a/pyproject.toml": '[tool.tox.env_run_base]\ndeps = ["frob"]',
    "noxfile.py": 'TOOLS = ["frob==1.5"]\ndef tests(session): session.install(*TOOLS)',
    "hatch.toml": '[envs.default]\nextra-dependencies = ["frob"]',
    ".pre-commit-config.yaml": "- id: a\n  additional_dependencies:\n  - frob",
    "Gemfile": "%w[frob knob].each { |name| gem name }",
    "gradle/libs.versions.toml": '[libraries]\nx = { module = "org.acme:frob", version = "1" }',
    "app/build.gradle.kts": 'implementation("org.acme:frob:1.5")',
    "pom.xml": "<dependency><artifactId>frob</artifactId></dependency>",
    "App/App.csproj": '<PackageReference Include="Frob" Version="1.5" />',
    "Package.swift": '.package(url: "https://example.invalid/frob.git", from: "1.5.0")',
    "pubspec.yaml": "dependencies:\n  frob: ^1.5.0",
    "mix.exs": '{:frob, "~> 1.5"}',
    "deno.json": '{"imports": {"frob": "npm:frob@1"}}',
}


@pytest.mark.parametrize("file", UNSEEN)
def test_what_is_not_understood_is_named(repo, file):
    result = seen(repo.write({"docs/package.json": "{}", file: UNSEEN[file]}), "frob")
    assert result.outcome == "inconclusive"
    assert result.detail.startswith(file)
    assert "token" not in result.detail


def test_what_was_read_before_a_broken_file_is_kept(repo):
    repo.write({"requirements.txt": "frob\n-e ./lib", "lib/pyproject.toml": "["})
    assert outcomes(repo, "frob") == "holds"


def test_maven_coordinates(repo):
    pom = "<groupId>org.acme</groupId><artifactId>frob</artifactId>"
    repo.write({"package.json": "{}", "pom.xml": pom})
    assert outcomes(repo, "org.acme:frob") == "inconclusive"


@pytest.mark.parametrize(
    "files",
    [
        {"java/pom.xml": "<artifactId>frobnicator</artifactId>"},
        {"tests/fixtures/pom.xml": "<artifactId>frob</artifactId>"},
        {"app/setup.py": "def setup(**options): ..."},
        {"deploy/environment.yml": "replicas: {{ frob }}"},
        {"setup.py": f"{SETUP}setup()"},
        {"requirements.txt": "-e .[dev]\n--index-url https://example.invalid\n# frob"},
        {"tox.ini": "[testenv]\ndeps = frob-extra  # frob\ncommands = frob\n[frob]"},
        {"noxfile.py": "# frob"},
        {"a/tox.ini": "deps = -r reqs.txt", "a/reqs.txt": "other==1\nfrob==1  # via other"},
        {"tests/fixtures/tox.ini": "[testenv]\ndeps = frob"},
        {"Gemfile": "%w[knob].each { |name| gem name }"},
    ],
    ids=lambda files: next(iter(files)),
)
def test_what_could_not_hold_it_is_no_doubt(repo, files):
    repo.write({"pyproject.toml": pyproject("other")} | files)
    assert outcomes(repo, "frob") == "lapsed"


def test_a_broken_manifest_that_names_it_may_have_the_version(repo):
    repo.write({"package.json": '{"dependencies": {"frob": "2.0.0"}}', "a/package.json": "{"})
    assert outcomes(repo, "frob", "1") == "lapsed"
    repo.write({"a/package.json": '{"dependencies": {"frob": "1.0.0"'})
    assert outcomes(repo, "frob", "1", "2") == "inconclusive holds"


def test_a_file_that_a_tools_list_includes_may_have_it(repo):
    tox = "[testenv]\ndeps = -r{toxinidir}/deps/base.txt"
    repo.write({"pyproject.toml": pyproject("other"), "tox.ini": tox} | LIST)
    assert outcomes(repo, "frob") == "inconclusive"
    assert outcomes(repo, "absent") == "lapsed"


def test_a_tools_list_casts_no_doubt_on_a_declared_version(repo):
    repo.write({"pyproject.toml": pyproject("frob==2"), "tox.ini": "[testenv]\ndeps = frob"})
    assert outcomes(repo, "frob", "1", "2") == "lapsed holds"
