import pytest

from tests.claims.support import failing, findings, results

FILES = dict.fromkeys(["src/app.py", "src/cli/main.py", "docs/index.md", "tools/cli/gone.py"], "")

DRAWINGS = {
    "branches": "├── src/\n│   ├── app.py  # entry\n│   └── cli/\n│       └── gone.py\n└── docs/",
    "ascii": "|-- src/\n|   |-- app.py\n|   `-- cli/\n|       `-- gone.py\n`-- docs/",
    "indented": "src/\n  app.py   The entry point\n  cli/\n    gone.py\n  ...\ndocs/",
    "named": "acme/\n├── src/\n│   ├── cli/\n│   │   └── gone.py\n│   └── app.py\n└── docs/",
    "dotted": ".\n├── src\n│   ├── cli\n│   │   └── gone.py\n│   └── app.py\n└── docs",
    "subfolder": "acme/src/\n├── app.py\n└── cli/\n    ├── gone.py\n    └── main.py",
}


@pytest.mark.parametrize("drawing", DRAWINGS.values(), ids=DRAWINGS)
def test_an_entry_is_sought_under_its_parents(repo, drawing):
    (found,) = [f for f in findings(repo.write(FILES).root, f"```\n{drawing}\n```") if f.fails]
    assert (found.claim, found.line) == ("gone.py", 5)
    assert "src/cli/gone.py" in found.detail


def test_a_sketch_of_another_project_is_unknown(repo):
    text = "```\nplugin/\n├── src/\n│   ├── hooks.py\n│   └── views.py\n└── plugin.toml\n```"
    seen = results(repo.write(FILES).root, text)
    assert seen["hooks.py"] == seen["plugin.toml"] == "unknown"


def test_output_placeholders_and_plans_are_not_false(repo):
    text = "```\nsrc/\n├── app.py\n├── cli/\n├── <name>.py\n└── db.py  # planned\ndist/\n```"
    assert failing(repo.write(FILES).root, text) == []


def test_everything_under_a_deleted_folder_is_false(repo):
    text = "```\nweb/\n├── app/\n│   ├── icons/\n│   └── main.ts\n└── tests/\n```"
    repo.commit(dict.fromkeys(["web/app/icons/a.png", "web/app/main.ts", "web/tests/a.ts"], ""))
    repo.commit({"web/app/icons/a.png": None, "web/app/main.ts": None})
    assert failing(repo.root, text, "web/AGENTS.md") == ["app/", "icons/", "main.ts"]


def test_a_name_may_start_with_a_plus(repo):
    text = "```\nroutes/\n+-- +layout.svelte\n+-- +page.svelte\n```"
    repo.write({"routes/+layout.svelte": "", "routes/+page.svelte": ""})
    assert results(repo.root, text)["+page.svelte"] == "true"


def test_a_folder_that_git_never_knew_is_false_only_among_source(repo):
    text = "```\nsrc/\n  app.py\n  cli/\n    main.py\n  shared/\ndocs/\n  index.md\n  figures/\n```"
    seen = results(repo.write(FILES).root, text)
    assert (seen["shared/"], seen["figures/"]) == ("false", "unknown")


def test_what_is_drawn_under_a_file_is_not_sought_inside_it(repo):
    text = "```\nsrc/\n├── main.rs\n├── app.rs\n│   └── filter.rs\n└── error.rs\n```"
    repo.commit(dict.fromkeys(["src/main.rs", "src/app.rs", "src/error.rs"], ""))
    repo.commit({"src/app.rs": None, "src/app/mod.rs": "", "src/app/filter.rs": ""})
    assert failing(repo.root, text) == ["app.rs"]
