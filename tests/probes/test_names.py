import pytest

from retest.model.errors import CannotTell
from retest.model.tables import Invalid
from retest.probes.reading import read_probes
from retest.repo.files import CommitTree, WorkTree
from tests.probes.support import observe_files

FILES = {
    ".gitignore": "__pycache__/\n/dist/\n",
    "locales/de.json": "{}",
    "locales/en.json": "{}",
    "skills/lint/SKILL.md": "",
    "skills/ship/SKILL.md": "",
    "skills/README.md": "",
    "app.py": "@route('home')\n@route('about')\n@route('home')\n",
    "retest.toml": "# @route('decoy')\n",
}


def seen(tree, **keys):
    (probe,) = read_probes(keys, ("holds_while",))
    return observe_files(probe, tree)


@pytest.mark.parametrize(
    ("keys", "outcome"),
    [
        ({"names": "locales/*.json", "are": ["en.json", "de.json"]}, "holds"),
        ({"names": "locales/*.json", "are": ["en.json"]}, "lapsed"),
        ({"names": "locales/*", "count": 2}, "holds"),
        ({"names": "locales/*", "count": ">=2"}, "holds"),
        ({"names": "locales/*", "count": ">2"}, "lapsed"),
        ({"names": "locales/*", "count": ">=1,<10"}, "holds"),
        ({"names": "locales/*", "count": 1, "except": "**/en.json"}, "holds"),
        ({"names": "gone/*", "count": 2}, "lapsed"),
        ({"names": "gone/*", "count": 0}, "holds"),
        ({"names": "skills/*", "count": 3}, "holds"),
        ({"names": "skills/*/", "are": ["lint", "ship/"]}, "holds"),
        ({"names": "skills/**/", "are": ["lint", "ship"]}, "holds"),
        ({"names": "skills/**", "count": 3}, "holds"),
        ({"names": "skills/**", "count": 1, "except": ["skills/lint", "skills/ship/"]}, "holds"),
        ({"names": "skills/*/SKILL.md", "count": 2}, "holds"),
        ({"names": "skills/*/SKILL.md", "are": ["SKILL.md"], "count": 2}, "holds"),
        ({"names": "skills/*/SKILL.md", "are": ["lint/SKILL.md", "ship/SKILL.md"]}, "holds"),
        ({"names": "**", "capture": r"route\('(\w+)", "are": ["home", "about"]}, "holds"),
        ({"names": "app.py", "capture": "(home)|(about)", "count": 2}, "holds"),
        ({"names": "app.py", "capture": r"@\w+", "are": ["@route"]}, "holds"),
        ({"names": "gone.py", "capture": r"@\w+", "count": 1}, "lapsed"),
    ],
)
def test_the_disk_and_a_commit_agree(repo, keys, outcome):
    commit = repo.commit(FILES)
    for tree in (WorkTree(repo.root), CommitTree(repo.root, commit)):
        assert seen(tree, **keys).outcome == outcome


def test_a_capture_counts_comments_unless_it_is_anchored(repo):
    tree = WorkTree(repo.write({"cli.py": '# add("old")\nif on:\n  add("new")\n'}).root)
    for start, names in (("", ["new", "old"]), (r"(?m)^\s*", ["new"])):
        capture = start + r'add\("(\w+)"'
        assert seen(tree, names="cli.py", capture=capture, are=names).outcome == "holds"


def test_a_lapse_says_what_came_and_went(repo):
    repo.commit(FILES)
    tree = WorkTree(repo.root)
    listed = seen(tree, names="locales/*", are=["en.json", "fr.json"])
    assert listed.detail == "of the names for locales/*, de.json came and fr.json went"
    counted = seen(tree, names="locales/*", count=7)
    assert counted.detail == "locales/* gives 2 names, not 7: de.json, en.json"


def test_ignored_leftovers_count_only_if_the_glob_asks_for_them(repo):
    repo.commit(FILES)
    repo.write({"skills/__pycache__/a": "", "skills/old/__pycache__/a": "", "dist/a.js": ""})
    repo.write({"skills/uncommitted/SKILL.md": ""})
    tree = WorkTree(repo.root)
    assert seen(tree, names="skills/*/", are=["lint", "ship", "uncommitted"]).outcome == "holds"
    assert seen(tree, names="skills/old/*", count=0).outcome == "holds"
    assert seen(tree, names="dist/*", are=["a.js"]).outcome == "holds"


def test_what_a_sparse_checkout_hides_is_not_counted_as_gone(repo):
    repo.commit(FILES)
    repo.git("sparse-checkout", "set", "skills")
    with pytest.raises(CannotTell, match="sparse"):
        seen(WorkTree(repo.root), names="locales/*", count=2)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({}, "does not say what they must be"),
        ({"count": -1}, "a whole number"),
        ({"count": "1.5"}, "a whole number"),
        ({"count": "many"}, "a whole number"),
        ({"count": True}, "a whole number"),
        ({"count": ">=5,<3"}, "no number is"),
        ({"count": "<>5"}, "a whole number"),
        ({"are": ["a", "b"], "count": 3}, "can never hold"),
        ({"names": "**", "are": ["a", "b"], "count": "<2"}, "can never hold"),
        ({"names": "**", "capture": "a", "are": ["a"], "count": 2}, "can never hold"),
        ({"are": "a"}, "a list of strings"),
        ({"count": 1, "capture": "("}, "regular expression"),
        ({"count": 1, "except": ["a", " "]}, "`except` is empty"),
        ({"count": 1, "except": "{a,b}" * 40}, "braces"),
    ],
)
def test_bad_keys_are_named(keys, words):
    with pytest.raises(Invalid, match=words):
        read_probes({"names": "*", **keys}, ("holds_while",))
