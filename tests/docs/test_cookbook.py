"""Each recipe holds in a small world, and lapses when that world changes."""

import tomllib

import pytest

from tests.docs.examples import ROOT, examples
from tests.loop.entries import retested
from tests.sandbox.servers import ROW, TABLE, need_both

pytestmark = pytest.mark.slow

COOKBOOK = "\n".join(examples("toml", [ROOT / "docs/cookbook.md"]))
CI = ".github/workflows/ci.yml"
BIOME = '{"linter": {"rules": {"suspicious": {"noExplicitAny": "%s"}}}}'
BUILD = "build:\n\tcp src/app.sh app\ncheck: %s\n\tsh app\n"
PUSH = 'test "$(redis-cli rpush jobs a)" = 1 || { echo queue is not empty; exit 1; }'


def edit(path, before, after, **others):
    return {path: before} | others, {path: after}


WORLDS = {
    "generated-client": edit(
        "src/client.ts", "// DO NOT EDIT", "// ours", **{"scripts/generate-client.sh": ""}
    ),
    "no-any": edit("biome.json", BIOME % "error", BIOME % "off"),
    "use-logger": edit("src/app/log.py", "def get_logger(): ...", "def log(): ..."),
    "plugins-folder": edit("src/loader.py", 'scan("plugins")', "entry_points()"),
    "format-first": edit(CI, "run: ruff format --check", "run: ruff check"),
    "types-by-hand": edit(".pre-commit-config.yaml", "id: ruff", "id: mypy"),
    "update-nav": edit("mkdocs.yml", "nav:\n- index.md", "site_name: A"),
    "make-test": edit("Makefile", "test:\n\tgo test ./... -tags db", "test:\n\tgo test ./..."),
    "use-pnpm": edit("package.json", '{"packageManager": "pnpm@9"}', '{"packageManager": "npm@9"}'),
    "use-httpx": edit("requirements.txt", "httpx\n", "requests\n"),
    "click-pin": edit("requirements.txt", "typer==0.12.5\n", "typer==0.16.0\n"),
    "no-match": edit(
        "pyproject.toml", 'project.requires-python = ">=3.9"', 'project.requires-python = ">=3.11"'
    ),
    "windows-paths": edit(CI, "os: [windows-latest]", "os: [ubuntu-latest]"),
    "vendor": edit("vendor/modules.txt", "", None),
    "changesets": edit(".changeset/config.json", "{}", None),
    "no-frob": ({}, {"bin/frob": ""}),
    "stores": (
        {f"src/stores/{name}.py": "" for name in ("__init__", "sqlite", "redis")},
        {"src/stores/s3.py": ""},
    ),
    "default-timeout": edit("src/api.py", "Client(url, timeout=30)", "Client(url, timeout=60)"),
    "make-lint": edit("Makefile", "lint:\n\truff check", "lint:\n\tflake8\nfix:\n\truff format"),
}
SANDBOXED_WORLDS = {
    "use-venv": ({}, {"psycopg.py": ""}),
    "no-iso": edit("bin/stamp", "echo 2.3", "echo 2.4"),
    "ignore-tz-test": edit(
        "Makefile", "test-timezone:\n\t@echo off by one hour; false", "test-timezone:\n\ttrue"
    ),
    "close-first": edit(
        "checks/read_before_close.py", "exit('truncated')", "", **{"checks/read_after_close.py": ""}
    ),
    "frozen-lock": edit(
        "Makefile",
        'install:\n\ttest -n "$(FROZEN)" || date > deps.lock',
        "install:\n\ttrue",
        **{"deps.lock": ""},
    ),
    "build-first": edit("Makefile", BUILD % "", BUILD % "build", **{"src/app.sh": ""}),
    "narrow-tests": edit(
        "Makefile", "unit:\n\tsleep 0.5\nsuite:\n\tsleep 60", "unit suite:\n\tsleep 0.5"
    ),
}
SERVED_WORLDS = {
    "migrate-first": edit("db/seed.sql", ROW, TABLE + ROW, **{"db/migrate.sql": TABLE}),
    "flush-first": edit("tests/queue.sh", PUSH, f"redis-cli del jobs; {PUSH}"),
}
SANDBOXED_WORLDS |= SERVED_WORLDS
NOT_RUN = {"bcrypt-pin", "no-force-push", "short-names"}  # the first needs the internet


def test_no_recipe_is_left_out():
    recipes = tomllib.loads(COOKBOOK)
    assert {*recipes["directive"], *recipes["claim"]} == {*WORLDS, *SANDBOXED_WORLDS, *NOT_RUN}


@pytest.mark.parametrize(
    "id", [*WORLDS, *(pytest.param(id, marks=pytest.mark.docker) for id in SANDBOXED_WORLDS)]
)
def test_a_recipe_holds_and_then_lapses(repo, id):
    if id in SERVED_WORLDS:
        need_both()
    before, change = (WORLDS | SANDBOXED_WORLDS)[id]
    env = {"PATH": f"{repo.root}/bin:/usr/bin:/bin"}
    repo.commit(before | {"retest.toml": COOKBOOK})
    holding = retested(repo, id, env=env)
    assert holding["outcome"] == "holds", holding["detail"]
    repo.write(change)
    for program in repo.root.glob("bin/*"):
        program.chmod(0o755)
    lapsed = retested(repo, id, env=env)
    assert lapsed["outcome"] == "lapsed", lapsed["detail"]
