import pytest

from retest.model.errors import CannotTell
from retest.probes import Exists, Lacks, Matches, Missing, SettingContains, SettingIs
from retest.repo.files import CommitTree, WorkTree
from tests.probes.support import observe_files

FILES = {
    "src/app.py": "import os\nLIMIT = 3\n",
    "pyproject.toml": """
        [tool.ruff]
        line-length = 100
        select = ["E", "F"]
        [tool.ruff.per-file-ignores]
        "tests/a.py" = ["E501"]
    """,
    "tsconfig.json": """
        // a comment
        {"compilerOptions": {"strict": true, /* why */ "url": "http://x/*",}, "a.b": {"c": 1}}
    """,
    "ci.yml": """
        on: {push: {branches: [main]}}
        base: &base {python: 3.10, secret: !Ref name}
        jobs: [{<<: *base, node: 20, share: 0.50}]
    """,
    ".prettierrc": "semi: false\n",
    "loose.json5": "{depth: 2,}",
}


@pytest.fixture(params=["on disk", "at a commit"])
def tree(request, repo):
    commit = repo.commit(FILES)
    return WorkTree(repo.root) if request.param == "on disk" else CommitTree(repo.root, commit)


def test_each_probe_holds_and_lapses(tree):
    pairs = [
        (Exists("src/**/*.py"), Exists("lib/*.py")),
        (Missing("lib"), Missing("src")),
        (Matches("**/*.py", r"^LIMIT = \d$"), Matches("**/*.py", "^os")),
        (Lacks("src/*", "sys"), Lacks("src/*", "os")),
    ]
    for file, key, right, wrong in [
        ("pyproject.toml", "tool.ruff.line-length", 100, 88),
        ("pyproject.toml", "tool.ruff.per-file-ignores.tests/a.py", ["E501"], []),
        ("pyproject.toml", 'tool.ruff.per-file-ignores."tests/a.py".0', "E501", "E"),
        ("tsconfig.json", "compilerOptions.strict", True, 1),
        ("tsconfig.json", "compilerOptions.url", "http://x/*", "http:"),
        ("tsconfig.json", "a.b.c", 1, True),
        ("ci.yml", "on.push", {"branches": ["main"]}, {}),
        ("ci.yml", "jobs.0.python", "3.10", "3.1"),
        ("ci.yml", "jobs.0.node", "20", 22),
        ("ci.yml", "jobs.0.share", 0.5, 5.0),
        (".prettierrc", "semi", False, True),
        ("loose.json5", "depth", 2, 3),
    ]:
        pairs.append((SettingIs(file, key, right), SettingIs(file, key, wrong)))
    for file, key, right, wrong in [
        ("pyproject.toml", "tool.ruff.select", "E", "E5"),
        ("pyproject.toml", "tool.ruff.select", ["F", "E"], ["F", "I"]),
        ("ci.yml", "on", "push", "schedule"),
        ("tsconfig.json", "compilerOptions.url", "http", "ftp"),
    ]:
        pairs.append((SettingContains(file, key, right), SettingContains(file, key, wrong)))
    for holding, lapsing in pairs:
        assert observe_files(holding, tree).outcome == "holds", holding
        assert observe_files(lapsing, tree).outcome == "lapsed", lapsing


def test_the_detail_says_what_was_seen_and_where(tree):
    details = {
        Matches("**/*.py", "LIMIT"): "src/app.py:2 has: LIMIT = 3",
        Lacks("src/*", "sys"): "nothing in src/app.py matches /sys/",
        SettingIs("pyproject.toml", "tool.black", 1): "pyproject.toml has no key tool.black",
        SettingIs(".prettierrc", "semi", True): "semi in .prettierrc is false, which is not true",
    }
    assert {probe: observe_files(probe, tree).detail for probe in details} == details
    assert observe_files(Matches("**", "unheard"), tree).detail.startswith("nothing in ** (")


@pytest.mark.parametrize(
    "probe", [Matches("gone", "a"), Lacks("*.rs", "a"), SettingIs("gone.toml", "a", 1)]
)
def test_an_absent_file_is_no_evidence(probe, repo):
    with pytest.raises(CannotTell, match="there is no file"):
        observe_files(probe, WorkTree(repo.root))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.toml", "a = "),
        ("a.json", '{"a": '),
        ("a.json", "[" * 100_000),
        ("a.yml", "a: [1"),
        ("a.yml", "a: &a [*a]"),
        ("a.yml", "[" * 2_000),
        ("a.txt", "just words"),
    ],
    ids=lambda value: value[:12],
)
def test_a_broken_file_is_no_evidence(repo, name, text):
    with pytest.raises(CannotTell, match=f"{name} is not"):
        observe_files(SettingIs(name, "a", 1), WorkTree(repo.write({name: text}).root))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_on_windows_reads_the_same(repo, encoding):
    tree = WorkTree(repo.write({"a.toml": '# café\r\nname = "né"\r\n'.encode(encoding)}).root)
    assert observe_files(SettingIs("a.toml", "name", "né"), tree).outcome == "holds"
    assert observe_files(Matches("a.toml", '"né"$'), tree).outcome == "holds"


def test_aliases_that_stand_for_a_billion_values_are_not_spelt_out(repo):
    levels = [f"v{n}: &v{n} [{', '.join([f'*v{n - 1}'] * 10)}]" for n in range(1, 10)]
    tree = WorkTree(repo.write({"a.yml": "\n".join(["v0: &v0 x", *levels])}).root)
    assert len(observe_files(SettingIs("a.yml", "v9", 1), tree).detail) < 500
