import pytest
from hypothesis import given
from hypothesis import strategies as st

from retest.derive.reading import Reading
from retest.instructions.markdown import parse_document
from retest.repo.files import WorkTree
from retest.repo.view import Repo
from tests.derived.looking import facts, rule

PROJECT = {
    "pyproject.toml": """
        [project]
        requires-python = ">=3.11"
        dependencies = ["requests==2.32.0", "ruff", "pyright"]
        [tool.ruff]
        line-length = 120
        format.quote-style = "single"
    """,
    "package.json": """
        {"engines": {"node": ">=22.12"}, "packageManager": "pnpm@10.1.0",
         "dependencies": {"react": "^19.0.0", "zod": "^4.0.0", "vitest": "^3.0.0"}}
    """,
    "tsconfig.json": '{"compilerOptions": {"noUnusedLocals": false}}',
    "pnpm-lock.yaml": "",
    "uv.lock": "",
}


def results(repo):
    return {finding.result for finding in facts(repo)}


@pytest.mark.parametrize(
    ("true", "false", "kind", "seen"),
    [
        ("Requires Node 22+.", "Requires Node 20+.", "version", ">=22.12"),
        ("| Python | >= 3.11 |", "| Python | >= 3.9 |", "version", ">=3.11"),
        ("**Node**: ^22.12.0", "**Node**: ^20.0.0 || ^22.0.0", "version", ">=22.12"),
        ("requests is pinned to 2.32.", "requests is pinned to 2.28.", "version", "2.32.0"),
        (
            "We support Python 3.11 and 3.12.",
            "We support Python 3.9 and 3.10.",
            "version",
            ">=3.11",
        ),
        ("Stay on `requests` 2.32.", "Stay on `requests` 2.28.", "version", "2.32.0"),
        ("The zod package must stay at 4.", "The zod package must stay at 3.", "version", "^4"),
        ("We pin `requests<3`.", "We pin `requests<2`.", "version", "2.32.0"),
        ("Line length: 120", "Python line length: 100", "setting", "is 120"),
        ("Ruff: single quotes", "Ruff: double quotes", "setting", "is single"),
        ("`noUnusedLocals: false` is set.", "`noUnusedLocals: true` is set.", "setting", "false"),
        ("Package manager: pnpm", "Package manager: yarn", "tool", "uses pnpm"),
        ("```sh\npnpm install\n```", "```sh\nnpm ci\n```", "tool", "uses pnpm"),
        ("Run `uv sync`.", "Run `poetry install`.", "tool", "uses uv"),
        ("Types are checked by pyright.", "Types are checked by mypy.", "tool", "uses pyright"),
        ("Tests use Vitest.", "Tests use Jest.", "tool", "uses vitest"),
    ],
)
def test_a_fact_on_any_line(repo, true, false, kind, seen):
    repo.write({"AGENTS.md": true, **PROJECT})
    assert results(repo) == {"true"}
    text = f"# Notes\n\nSome words. And more\nof them.\n\n{false}\n"
    [finding] = [each for each in facts(repo.write({"AGENTS.md": text})) if each.fails]
    assert (finding.kind, finding.portable) == (kind, True)
    assert seen in finding.detail
    assert finding.claim in text.split("\n")[finding.line - 1]


@pytest.mark.parametrize(
    "text",
    [
        "Corepack is bundled with Node.js v20+.",
        "Use Python 3.9+ type hints.",
        "`match` is available in Python 3.10+.",
        "`tomllib` (Python 3.9+) is fine.",
        "Contributors need Node 24+.",
        "We dropped Python 3.9+ support.",
        "Go 1.2+ users can skip this.",
        "Keep requests under 2 seconds.",
        "Keep commit subject lines under 72 characters.",
        "Keep lines under 100 characters where practical.",
        "Line length: 100, which RuboCop checks.",
        "Line length: 100",
        "Use double quotes in JSON.",
        "Never use yarn or npm.",
        "Use pnpm instead of `npm install`.",
        "Install it with `npm install -g frob`, or run `npx frob`.",
        "```sh\nnpm install\n# or\npnpm install\n```",
        "Yarn is not supported.",
        "We migrated from Jest.",
        "Ruff formats the code, in place of Black and isort.",
        "Follow Black style when you format.",
        "Treat the tests as a black box.",
        "Test with Jest or similar.",
        "Run a checker such as mypy.",
        "Name the test `jest.fn`.",
        "For a quick build, set `noUnusedLocals: true`.",
        "Built with React 18.",
        "Run `npm run lint`.",
        "Python names have a 64-character limit.",
        "Follow the git-flow workflow.",
        "Run `tox -e docs`.",
    ],
)
def test_what_only_looks_false(repo, text):
    repo.commit({"AGENTS.md": text, **PROJECT})
    assert "false" not in results(repo)


@pytest.mark.parametrize(
    ("text", "change"),
    [
        ("Built with React 19.", {"package.json": '{"dependencies": {"react": "^20.0.0"}}'}),
        ("Validation: Zod", {"package.json": "{}"}),
        ("Runtime: Node 22 (see `.nvmrc`)", {".nvmrc": "v24", "package.json": "{}"}),
        ("The code targets Go 1.24.", {"go.mod": "go 1.25"}),
        ("Linting is done by Ruff.", {"pyproject.toml": ""}),
    ],
)
def test_what_is_false_only_because_it_was_once_true(repo, text, change):
    repo.commit({"AGENTS.md": text, ".nvmrc": "v22.1", "go.mod": "go 1.24", **PROJECT})
    assert results(repo) == {"true"}
    repo.commit(change)
    assert "false" in results(repo)


@pytest.mark.parametrize(
    ("text", "file", "before", "after"),
    [
        ("Wrap code at 100 columns.", "rustfmt.toml", "max_width = 100", "max_width = 120"),
        ("Use 4-space indentation.", ".prettierrc", '{"tabWidth": 4}', '{"tabWidth": 2}'),
        ("Keep coverage above 90%.", ".coveragerc", "fail_under = 90", "fail_under = 75"),
        ("Python 3.9+", "setup.cfg", "python_requires = >=3.9", "python_requires = >=3.11"),
        ("Java 11+", "pom.xml", "<java.version>11</java.version>", "<java.version>17</x>"),
        ("buf is pinned to v1.59.1.", "Makefile", "BUF_VERSION := v1.59.1", "BUF_VERSION := v2.1"),
        ("Run `tox -e docs`.", "tox.ini", "[testenv:docs]", "[testenv:lint]"),
        ("Run `composer sniff`.", "composer.json", '{"scripts": {"sniff": "x"}}', "{}"),
        ("Run the `seed` script.", "package.json", '{"scripts": {"seed": "x"}}', "{}"),
        ("We use `django==4.2`. Don't upgrade.", "requirements.txt", "django==4.2", "django==5.2"),
        ("Use tabs, not spaces.", ".prettierrc", '{"useTabs": true}', '{"useTabs": false}'),
        ("Celery needs a restart.", "requirements.txt", "celery", "boto3"),
        ("`moto` leaks state.", "requirements.txt", "moto", "boto3"),
        ("Assert with testify.", "go.mod", "require github.com/stretchr/testify v1.9.0", ""),
        ("Jest's warning is fine.", "package.json", '{"dependencies": {"jest": "29"}}', "{}"),
    ],
)
def test_a_fact_turns_false_with_the_file_that_it_rests_on(repo, text, file, before, after):
    repo.commit({"AGENTS.md": text, file: before})
    assert "false" not in results(repo)
    repo.commit({file: after})
    assert "false" in results(repo)


def test_npm_run_is_false_once_npm_has_been_replaced(repo):
    repo.commit({"AGENTS.md": "Run `npm run lint`.", "package.json": "{}", "package-lock.json": ""})
    assert "false" not in results(repo)
    repo.commit({"package-lock.json": None, "pnpm-lock.yaml": ""})
    assert results(repo) == {"false"}


def test_a_nested_file_speaks_of_its_own_package(repo):
    old = '[project]\nrequires-python = ">=3.9"'
    repo.commit({"lib/AGENTS.md": "Python 3.9+", "lib/pyproject.toml": old, **PROJECT})
    assert [each.result for each in facts(repo, "lib/AGENTS.md")] == ["true"]


def test_any_mixture_of_cues_is_read_without_a_fault(repo):
    tree = WorkTree(repo.write(PROJECT).root)
    cues = (
        "Use|never|not|edit|generated|pinned to|keep|below|requests|pnpm|mypy|Node|Python|CI fails"
        "|20+|3.9|>=|^|09|line length|`|`a/b.py`|`{a,`|`*`|`../x/`|`/etc/`|`a_b(`|`A_B=1`|`x: 0`"
        "|`noUnusedLocals: 1`|`make (`|broken before|lacks|is not installed|.|;|\n|**|é"
    )

    @given(st.lists(st.sampled_from(cues.split("|")), min_size=3, max_size=12).map(" ".join))
    def check(text):
        reading = Reading([parse_document("AGENTS.md", text)], [rule(text)], Repo(tree))
        assert reading.derivations.keys() <= {"rule"}
        for finding in reading.findings():
            assert finding.claim in text.split("\n")[finding.line - 1]

    check()


@pytest.mark.parametrize(
    ("text", "is_false"),
    [
        ("- Go 1.22+: do not copy loop variables.", False),
        ("- **Go 1.22 or later**: prefer `range n` to a counter.", False),
        ("- **Go 1.22+**: the server's language", True),
        ("- Minimum Go 1.22: never use a later feature.", True),
    ],
)
def test_a_version_that_says_where_an_order_applies_is_no_minimum(repo, text, is_false):
    repo.write({"AGENTS.md": text, "go.mod": "module kiln\n\ngo 1.27\n"})
    assert any(each.fails for each in facts(repo)) == is_false
