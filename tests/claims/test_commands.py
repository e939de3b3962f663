import json

import pytest

from tests.claims.support import failing, findings, results
from tests.support import Repo


def package(name, *scripts, **more):
    return json.dumps({"name": name, "scripts": dict.fromkeys(scripts, "true"), **more})


FILES = {
    "package.json": package("acme", "build", "test", devDependencies={"@changesets/cli": "2"}),
    "web/package.json": package("@acme/web", "dev"),
    "api/package.json": package("@acme/api", "serve"),
    "Makefile": (
        "TOOLS := lint vet\nBIN = $(shell pwd)/bin\nURL = http://a\ninclude mk/*.mk\n"
        ".PHONY: phony\nfmt check: $(BIN)\n\techo fake: it\n$(TOOLS):\n$(BIN):\n"
        "docker-%:\ndb\\:up:\n"
    ),
    "mk/release.mk": "release:\n",
    "api/Makefile": "migrate:\n",
    "justfile": "import 'more.just'\nmod db\nalias t := test\nport := '80'\n@test x='a':\n  true\n",
    "more.just": "import 'justfile'\nfix:\n  true\n",
    "Taskfile.yml": """
        includes: {docs: ./site, flat: {taskfile: flat.yml, flatten: true}}
        tasks: {gen: {aliases: [g]}, "start:*": echo}
    """,
    "site/Taskfile.yml": "tasks: {serve: echo, default: echo}",
    "flat.yml": "tasks: {tidy: echo}",
    "mise.toml": '[tasks."lint:fix"]\nalias = "lf"',
    "mise-tasks/db/seed.sh": '#!/bin/sh\n#MISE alias="s"',
}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return Repo(tmp_path_factory.mktemp("commands")).write(FILES).root


@pytest.mark.parametrize(
    "command",
    [
        *("npm run build -- --watch", "CI=1 npm test", "pnpm build", "yarn run build"),
        *("cd web && bun run dev", "npm --prefix web run dev", "npm run dev -w web"),
        *("pnpm --filter @acme/web dev", "pnpm -r serve", "yarn workspace @acme/api serve"),
        *("pnpm run build --filter=web", "pnpm dev --filter web"),
        *("make -j 4 fmt check V=1", "make vet", "make release", "make docker-up", "make db:up"),
        *("make -C api migrate", "just t unit", "just fix", "just db::reset", "task g"),
        *("task docs:serve", "task docs", "task tidy", "task start:web -- now"),
        *("mise run lint:fix", "mise r lf", "mise run db:seed", "mise run s"),
    ],
)
def test_a_defined_name_is_true(root, command):
    assert set(results(root, f"Run `{command}`.").values()) == {"true"}


@pytest.mark.parametrize(
    ("command", "claim"),
    [
        ("npm run nope --silent", "npm run nope"),
        ("pnpm nope", "pnpm nope"),
        ("cd web && npm run build", "npm run build"),
        ("pnpm -F web serve", "pnpm -F web serve"),
        ("make fmt nope", "make fmt nope"),
        ("make phony", "make phony"),
        ("make fake", "make fake"),
        ("make -C api fmt", "make -C api fmt"),
        ("just port", "just port"),
        ("task docs:nope", "task docs:nope"),
        ("mise run nope", "mise run nope"),
    ],
)
def test_a_name_not_defined_where_it_runs_is_false(root, command, claim):
    assert failing(root, f"Run `{command}`.") == [claim]


@pytest.mark.parametrize(
    "text",
    [
        "`pnpm install`, `npm ci`, `bun test`, `pnpm exec nope`, `pnpm changeset` or `yarn tsc`",
        "`npm run <script>`, `make TARGET`, `npm run nope --if-present`, `make -f other nope`",
        "Always make sure, and just try.",
        "```\nmake sure it works\n```",
        "```python\nmake nope\n```",
        "```console\n$ echo hi\nmake nope\n```",
        "```sh\ncat <<END\nmake nope\nEND\n# make nope\n```",
        "There is no `make nope`.",
    ],
)
def test_what_names_no_script(root, text):
    assert results(root, text) == {}


def test_a_fence_remembers_its_cd_and_prose_names_the_package(root):
    assert results(root, "```sh\ncd web\nnpm run dev\nnpm run build\nnpm run serve\n```") == {
        "npm run dev": "true",
        "npm run build": "true",
        "npm run serve": "false",
    }
    assert results(root, "In `web/`, run `npm run dev`.")["npm run dev"] == "true"
    assert results(root, "Run `npm run dev`.", "web/AGENTS.md") == {"npm run dev": "true"}


@pytest.mark.parametrize(
    ("files", "command"),
    [
        ({"Makefile": "include $(SDK)/rules.mk\n"}, "make nope"),
        ({"Makefile": "%:\n\t./forward $@\n"}, "make nope"),
        ({"Makefile": "$(foreach t,$(ALL),$(eval $(call rule,$t)))\n"}, "make nope"),
        ({"CMakeLists.txt": ""}, "make nope"),
        ({"package.json": "{"}, "npm run nope"),
        ({"package.json": "{}"}, "cd their-app && npm run nope"),
        ({"Taskfile.yml": "includes: {me: ./Taskfile.yml}"}, "task nope"),
        ({"README.md": ""}, "task list"),
    ],
)
def test_what_reading_cannot_settle_is_unknown(repo, files, command):
    assert list(results(repo.write(files).root, f"Run `{command}`.").values()) == ["unknown"]


def test_a_finding_names_the_file_and_the_closest_name(root):
    (found,) = [finding for finding in findings(root, "`make relase`") if finding.kind == "target"]
    assert found.detail == "no target relase in Makefile; the closest is release"


def test_a_program_missing_here_is_unknown(root):
    (found,) = findings(root, "```sh\nno-such-program --all\ngit status\n```")
    assert (found.claim, found.result, found.portable) == ("no-such-program", "unknown", False)


def test_nothing_is_run(repo):
    repo.write({"Makefile": "X := $(shell touch ran)\nlint:\n\ttouch ran\n"})
    assert results(repo.root, "Run `touch ran; make lint`.") == {"make lint": "true"}
    assert not (repo.root / "ran").exists()


@pytest.mark.parametrize(
    "script",
    [
        "make fmt & make nope",
        "if make fmt; then\n  make nope\nfi",
        "echo $(make fmt) `make nope`",
        "for n in 1 2; do make fmt || make nope; done",
    ],
)
def test_every_command_of_a_script_is_read(root, script):
    assert results(root, f"```sh\n{script}\n```") == {"make fmt": "true", "make nope": "false"}


@pytest.mark.parametrize("line", ["feat(internal): log it", "fix: retry (twice)", "show(totals)"])
def test_a_line_of_a_shell_fence_that_is_no_command_claims_nothing(root, line):
    found = findings(root, f"```bash\n{line}\nmake fmt\n```")
    assert [finding.claim for finding in found if finding.claim != "make"] == ["make fmt"]


@pytest.mark.parametrize(
    "script",
    [
        "out=$(cd api && make migrate) && make fmt",
        "out=`cd api && make migrate` && make fmt",
        'if [ -n "$CI" ]; then cd api; make migrate; else make fmt; fi',
        'if [ -n "$CI" ]; then cd api; fi; make fmt; make migrate',
        "case $1 in a) cd api; make migrate;; *) make fmt;; esac",
        "for n in $ALL; do cd api; make migrate; done; make fmt",
        "db() { cd api; make migrate; }; make fmt",
        'test -n "$CI" && cd api && make migrate; make fmt',
        "cd api || make fmt",
        "cd api & make fmt",
        "cd api && make migrate & make fmt",
        "(cd api && make migrate) && make fmt",
        "(cd api) > log; make fmt",
        "(cd their-app); make fmt",
        "{ cd api; make migrate; } | cat; make fmt",
        "cd api && make migrate 2>&1 | cat && make migrate",
        "pushd api; make migrate; popd; make fmt",
        "pushd api; pushd ../web; popd; make migrate; popd; make fmt",
        "cd api; make migrate; cd -; make fmt",
    ],
)
def test_a_cd_holds_only_as_far_as_the_shell_keeps_it(root, script):
    found = findings(root, f"```sh\n{script}\n```")
    assert {finding.result for finding in found if finding.kind == "target"} == {"true"}


@pytest.mark.parametrize(
    "script",
    [
        "(cd api && make fmt)",
        "out=$(cd api; make fmt)",
        "if true; then cd api; make fmt; fi",
        "true && cd api && make fmt",
        "cd api || exit 1; make fmt",
        "{ cd api; }; make fmt",
        "cd api; (cd ..); make fmt",
        "pushd api; make fmt; popd",
    ],
)
def test_where_a_cd_surely_holds_a_name_from_elsewhere_is_false(root, script):
    assert failing(root, f"```sh\n{script}\n```") == ["make fmt"]


@pytest.mark.parametrize("moves", ["true && cd their-app; ", "true && pushd web; " * 200])
def test_a_folder_that_cannot_be_told_makes_no_claim_false(root, moves):
    assert results(root, f"```sh\n{moves}\nmake nope\n```")["make nope"] == "unknown"
