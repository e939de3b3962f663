"""`defines` and `code` on whole projects. tests/code has each language's examples."""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from retest.probes import observe_all
from retest.probes.reading import read_probes
from retest.repo.code import worker
from retest.repo.files import CommitTree, WorkTree
from retest.repo.view import Repo
from retest.system.patterns import search_time
from tests.loop.entries import declare

FILES = {
    "src/cart.py": "class Cart:\n    def total(self):\n        return round(self.sum, 2)\n",
    "src/till.py": "from cart import Cart\n# def retired(): eval(x)\ndef open_till(): imported()\n",
    "src/notes.md": "retired() and eval(x) are gone\n",
    "src/ci.yml": "run: eval(x)\n",
    "web/Page.vue": "<script>\n// retired\nfunction useCart() { track(1) }\n</script>\n",
    "web/app.ts": "export const start = () => render(1)\n",
    "lib/broken.js": "function fine() {}\nfunction stumbles( {{ log(1 \n",
    "lib/macro.rs": "lazy_static! { static ref TABLE: u8 = 1; }\n",
    "lib/call.rs": "fn f() { assert!(check(1)); }\nmacro_rules! m { () => { go(1) } }\nmod old;\n",
    "lib/call.c": "#define M step(1)\nint old() {}\n",
    "bin/deploy": "#!/usr/bin/env bash\nupload() { :; }\n",
    "vendor/x/lib.go": "package x\nfunc Borrowed() {}\n",
}


def probe(**keys):
    keys = {key.rstrip("_"): value for key, value in keys.items()}
    return read_probes(keys, ("holds_while",))[0]


def look(repo, **keys):
    return observe_all([probe(**keys)], Repo(WorkTree(repo.root)))


@pytest.mark.parametrize(
    ("keys", "expected", "detail"),
    [
        ({"defines": "Cart#total"}, "holds", "defined at src/cart.py:2"),
        ({"defines": "till.open_till()"}, "holds", "src/till.py:3"),
        ({"defines": "Cart", "in": "src"}, "holds", "src/cart.py:1"),
        ({"defines": "upload", "in": "bin/*"}, "holds", "bin/deploy:2"),
        ({"defines": "fine"}, "holds", "lib/broken.js:1"),
        ({"defines": "Borrowed", "in": "vendor/**"}, "holds", "vendor/x/lib.go:2"),
        ({"defines": "Borrowed"}, "lapsed", "not defined in the project's source code"),
        ({"defines": "retired"}, "lapsed", "not defined"),
        ({"defines": "retired", "in": "src/**"}, "lapsed", "not defined in src/**"),
        ({"defines": "imported"}, "lapsed", "src/till.py:3 only mentions it"),
        ({"defines": "Cart", "except": ["src/cart.py"]}, "lapsed", "src/till.py:1 only mentions"),
        ({"defines": "Cart", "in": "src/till.py"}, "lapsed", "it is defined at src/cart.py:1"),
        ({"defines": "Cart", "in": "a.py"}, "lapsed", "no file a.py to define `Cart`; it is def"),
        ({"defines": "Till.total"}, "lapsed", "there is `Cart.total` at src/cart.py:2"),
        ({"defines": "Cart.totals"}, "lapsed", "the nearest name is `Cart.total`"),
        ({"defines": "useCart"}, "inconclusive", "web/Page.vue:3, but retest can't parse Vue"),
        ({"defines": "stumbles"}, "inconclusive", "lib/broken.js:2, but the code around"),
        ({"defines": "TABLE"}, "inconclusive", "lib/macro.rs:1"),
        ({"defines": "run", "in": "src/ci.yml"}, "inconclusive", "use `key` or `matches`"),
        ({"code": "round($$$)", "in": "**"}, "holds", "src/cart.py:3 has: return round("),
        ({"code": "run: $A", "in": "src/*.yml"}, "holds", "src/ci.yml:1"),
        ({"code": "round($A)", "in": "src"}, "lapsed", "the nearest is src/cart.py:3"),
        ({"code": "eval($A)", "in": "src/**"}, "lapsed", "no code in src/** is `eval($A)`"),
        ({"code": "round($$$)", "in": "src", "except": "**/cart.py"}, "lapsed", "no code"),
        ({"code": "round($A)", "in": "old/*.py"}, "lapsed", "there is no file old/*.py"),
        ({"code": "upload $A", "in": "bin/deploy"}, "lapsed", "no code"),
        ({"code": "round(", "in": "old/*.py"}, "inconclusive", "not a pattern of Python"),
        ({"code": "nowhere(", "in": "src/**"}, "inconclusive", "such as `def load("),
        ({"code": "track($A)", "in": "web/*"}, "inconclusive", "can't parse Vue"),
        ({"code": "other($A)", "in": "web/*.vue"}, "inconclusive", "can parse no file"),
        ({"code": "log($A)", "in": "lib/*.js"}, "inconclusive", "lib/broken.js:2"),
        ({"code": "check($A)", "in": "lib/call.rs"}, "inconclusive", "lib/call.rs:1"),
        ({"code": "go($A)", "in": "lib/call.rs"}, "inconclusive", "lib/call.rs:2"),
        ({"code": "assert!($$$)", "in": "lib/call.rs"}, "holds", "lib/call.rs:1"),
        ({"code": "old($A)", "in": "lib/call.*"}, "lapsed", "no code"),
        ({"code": "step($A)", "in": "lib/call.c"}, "inconclusive", "lib/call.c:1"),
    ],
)
def test_the_files_on_disk_and_a_commit_give_the_same_result(repo, keys, expected, detail):
    commit = repo.commit(FILES)
    seen = look(repo, **keys)
    assert (seen.outcome, detail in seen.detail) == (expected, True), seen.detail
    assert observe_all([probe(**keys)], Repo(CommitTree(repo.root, commit))) == seen


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_is_read_however_it_was_saved(repo, encoding):
    (repo.root / "a.cs").write_bytes("// é\r\nclass Cart {}\r\n".encode(encoding))
    assert look(repo, defines="Cart").detail.endswith("a.cs:2")


@pytest.mark.parametrize(
    "keys",
    [{"defines": "Cart.total"}, {"defines": "start"}, {"code": "round($$$)", "in": "src/**"}],
)
def test_it_lapses_without_what_it_rests_on(repo, keys):
    now = Repo(WorkTree(repo.write(FILES).root))
    after = probe(**keys).undoing(now).applied_to(now)
    assert [observe_all([probe(**keys)], r).outcome for r in (now, after)] == ["holds", "lapsed"]


@pytest.mark.parametrize(
    "keys",
    [{"defines": "load"}, {"defines": "load", "in": "src"}, {"code": "def load()", "in": "src/*"}],
)
def test_a_sweep_finds_the_lapse_and_when_dates_it(repo, keys):
    declare(repo, it={"holds_while": keys})
    repo.commit({"src/a.py": "def load(): pass\n"})
    assert repo.retest("sweep").code == 0
    lapse = repo.commit({"src/a.py": "# def load(): pass\n"})
    repo.commit({"src/b.py": ""})
    assert repo.retest("sweep").code == 1
    assert repo.retest("when", "it", "--json").json["commit"] == lapse


@pytest.mark.parametrize("keys", [{"defines": "KEY"}, {"code": "KEY = $A", "in": "*.py"}])
def test_a_file_outside_the_project_is_not_read(repo, tmp_path_factory, keys):
    outside = tmp_path_factory.mktemp("outside") / "keys.py"
    outside.write_text("KEY = 'planted'\n")
    (repo.root / "keys.py").symlink_to(outside)
    seen = look(repo, **keys)
    assert (seen.outcome, seen.detail) == ("inconclusive", "keys.py is outside the project")


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"defines": "def load(x)"}, "which is not a name"),
        ({"defines": "a" * 1000}, "which is not a name"),
        ({"code": "f()"}, "`in` is missing"),
        ({"code": "f" * 3000, "in": "*.py"}, "longer than 2,000"),
    ],
)
def test_bad_keys_are_refused(repo, keys, words):
    declare(repo, it={"holds_while": keys})
    reply = repo.retest("status")
    assert (reply.code, words in reply.words) == (2, True)


@pytest.mark.parametrize("pattern", ["$A", "$$$", "$$$ALL", "$F($$$)", "$A = $B"])
def test_a_pattern_of_wildcards_is_foregone(pattern):
    assert "matches almost any code" in probe(code=pattern, in_="*.py").why_foregone(None)
    assert probe(code=f"{pattern} + 1", in_="*.py").why_foregone(None) is None


def test_a_huge_file_is_a_doubt_unless_another_settles_it(repo):
    repo.write({"a.js": "load();" * 300_000})
    assert "a.js is too long to parse" in look(repo, defines="load").detail
    assert look(repo.write({"b.js": "function load() {}"}), defines="load").outcome == "holds"


def test_a_search_that_outlasts_the_timeout_is_stopped_and_the_next_works(repo):
    repo.write({"a.js": "f(" * 100_000 + "1" + ")" * 100_000, "b.js": "g(1)"})
    with search_time(0.5):
        seen = look(repo, defines="f")
    assert (seen.outcome, "stopped" in seen.detail) == ("inconclusive", True)
    assert look(repo, code="g($A)", in_="b.js").outcome == "holds"


def test_a_crash_of_the_parser_is_survived():
    with pytest.raises(worker.ParserStopped, match="crashed"):
        worker.apart(os._exit, 1)
    assert worker.apart(len, "abc") == 3


def test_threads_each_get_their_own_answer():
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda n: worker.apart(abs, -n), range(50))) == list(range(50))


def test_a_large_project_is_searched_past_what_git_grep_sees(repo):
    repo.commit({f"src/m{n}.py": f"def f{n}(): pass\n" for n in range(600)})
    (repo.root / "src/wide.py").write_bytes("def wide(): pass\n".encode("utf-16"))
    repo.write({"src/tasks.rake": "def odd; end\n"})
    seen = [look(repo, defines=name).outcome for name in ("f599", "wide", "odd", "f600")]
    assert seen == ["holds", "holds", "holds", "lapsed"]
