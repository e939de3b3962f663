import pytest

from retest.derive.advice import advise
from retest.model.config import AuditSettings
from retest.repo.files import WorkTree
from tests.instructions.support import read

RULE = "- Never edit the lock file by hand.\n"


def advice(repo, kind, **settings):
    findings = advise(read(repo), WorkTree(repo.root), AuditSettings(**settings))
    assert {each.result for each in findings} <= {"advice"}
    return [(each.path, each.line, each.detail) for each in findings if each.kind == kind]


def padding(lines):
    """Lines of 64 bytes."""
    return ("x" * 63 + "\n") * lines


def test_rules_past_32_kib_never_load_in_codex(repo):
    assert advice(repo.write({"AGENTS.md": padding(512)}), "unloaded") == []
    ((path, line, detail),) = advice(repo.write({"AGENTS.md": padding(512) + RULE}), "unloaded")
    assert (path, line) == ("AGENTS.md", 513)
    assert detail.startswith("Codex never loads")
    assert detail.endswith("(1 rule)")


def test_codex_shares_its_budget_down_a_chain_and_a_project_can_raise_it(repo):
    sizes = {"AGENTS.md": 500, "a/AGENTS.md": 20, "b/AGENTS.md": 12}
    repo.write({path: padding(lines) for path, lines in sizes.items()})
    assert [each[:2] for each in advice(repo, "unloaded")] == [("a/AGENTS.md", 13)]
    repo.write({".codex/config.toml": "project_doc_max_bytes = 65536\n"})
    assert advice(repo, "unloaded") == []


def chain(length):
    files = {f"{n}.md": f"@{n + 1}.md\n" for n in range(1, length)}
    return files | {"CLAUDE.md": "@1.md\n", f"{length}.md": RULE}


def ruled(header):
    return f"---\n{header}\n---\n{RULE}"


NEVER_LOADED = [
    ({".cursor/rules/a.md": RULE}, 1, "only *.mdc"),
    ({".github/instructions/a.md": RULE}, 1, "only *.instructions.md"),
    ({"claude.md": RULE}, 1, "look for CLAUDE.md"),
    ({".cursor/rules/a.mdc": ruled("globs:\nalwaysApply: false")}, 1, "@-mentioned"),
    ({".cursor/rules/a.mdc": ruled("globs: *.ts,*.tsx")}, 1, "match *.ts, *.tsx"),
    ({".claude/rules/a.md": ruled("paths:\n- gone/**")}, 1, "match gone/**"),
    ({"AGENTS.md": RULE, "AGENTS.override.md": "Text\n"}, 1, "takes AGENTS.override.md"),
    ({"AGENTS.md": RULE, "CLAUDE.md": "Text\n"}, 1, "@AGENTS.md"),
    ({".windsurf/rules/a.md": padding(200)}, 188, "12,000 characters"),
    ({"memory/MEMORY.md": "---\na: b\n---\n<!-- c -->\n" + "x\n" * 201}, 205, "200 lines"),
    ({"memory/MEMORY.md": ("x" * 999 + "\n") * 30}, 26, "25 KB"),
    ({"CLAUDE.md": "Text\n\n<!-- Never use tabs. -->\n"}, 3, "strips HTML comments"),
    (chain(5), 1, "this is 5 away"),
]


@pytest.mark.parametrize(("files", "line", "words"), NEVER_LOADED, ids=[c[2] for c in NEVER_LOADED])
def test_what_a_host_never_loads_is_pointed_out(repo, files, line, words):
    (finding,) = advice(repo.write(files), "unloaded")
    assert finding[1] == line
    assert words in finding[2]


@pytest.mark.parametrize(
    "files",
    [
        {".cursor/rules/a.mdc": ruled("globs: *.ts,src/*.{js,jsx}"), "src/a.jsx": ""},
        {".cursor/rules/a.mdc": ruled("globs: *.ts\nalwaysApply: true")},
        {".cursor/rules/a.mdc": ruled("description: Use when: editing")},
        {".cursor/rules/a.md": RULE, "CLAUDE.md": "@.cursor/rules/a.md\n"},
        {".claude/rules/a.md": ruled("paths: [dist/a.js]"), ".gitignore": "dist/\n"},
        {"AGENTS.md": RULE, "CLAUDE.md": "@AGENTS.md\n"},
        {"AGENTS.md": RULE, "CLAUDE.md": RULE},
        {"AGENTS.md": RULE, "web/CLAUDE.md": "Text\n"},
        {"memory/MEMORY.md": "x\n" * 200},
        {"CLAUDE.md": "<!-- Generated. Do not edit. -->\n"},
        chain(4),
    ],
)
def test_what_does_load_is_left_alone(repo, files):
    assert advice(repo.write(files), "unloaded") == []


def test_index_lines_must_say_something_briefly_and_list_every_memory(repo):
    index = f"- [A](a.md)\n- [B](b.md): when to use B\n- [C](c.md): {'word ' * 30}\n- d.md\n"
    facts = {f"memory/{name}.md": "---\ntype: user\n---\nText\n" for name in ("a", "lost")}
    repo.write(facts | {"memory/MEMORY.md": index})
    assert [(line, detail[:32]) for _, line, detail in advice(repo, "index")] == [
        (1, "this index line is a bare title;"),
        (3, "this index line has 162 characte"),
        (4, "this index line is a bare title;"),
        (1, "MEMORY.md does not list this mem"),
    ]
    assert len(advice(repo, "index", index_line=162)) == 3


def test_a_repeat_is_found_only_where_both_load_together(repo):
    repo.write(
        {
            "AGENTS.md": RULE + "- Always use tabs.\n- Never use tabs.\n",
            "a/AGENTS.md": "* **Don't** edit the lock file by hand\n* Keep it short.\n",
            "b/AGENTS.md": "- Keep it short.\n",
        }
    )
    assert advice(repo, "duplicate") == [("a/AGENTS.md", 1, "it repeats AGENTS.md:1")]


def test_a_ban_in_other_words_is_a_repeat(repo):
    repo.write({"AGENTS.md": "- Avoid global state.\n- Steer clear of global state.\n"})
    assert advice(repo, "duplicate") == [("AGENTS.md", 2, "it repeats AGENTS.md:1")]


def test_a_copied_file_is_one_finding(repo):
    text = "".join(f"- Never call `f{n}`.\n" for n in range(9))
    (finding,) = advice(repo.write({"AGENTS.md": text, "CLAUDE.md": text}), "duplicate")
    assert finding[2].startswith("9 rules here are also in AGENTS.md")


def test_the_cost_counts_only_what_always_loads(repo):
    repo.write(
        {
            "CLAUDE.md": "@AGENTS.md\n@data.json\n",
            "AGENTS.md": padding(100),
            "data.json": padding(50),
            "web/CLAUDE.md": padding(100),
            ".claude/rules/some.md": "---\npaths: ['*.json']\n---\n" + padding(100),
        }
    )
    cost = "the always-loaded text costs about 2,400 tokens in Claude Code, 1,600 tokens in Codex"
    assert advice(repo, "cost") == [("AGENTS.md", 1, cost)]


def test_no_files_no_advice(repo):
    assert advise(read(repo), WorkTree(repo.root), AuditSettings()) == []
