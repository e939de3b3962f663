"""What sandboxes hide is hidden from every reader."""

import random

import pytest

from retest.config.editing import entry_text
from tests.loop.entries import declare, retested

SECRET = "hunter2planted"
HIDDEN = {
    ".env": f"DB_PASS={SECRET}\nAlways use {SECRET} here.\n",
    "web/.env.local": f'{{"key": "{SECRET}"}}',
    ".env.md": f"- Always use `{SECRET}/x.py`.\n",
    ".env.py": f"def {SECRET}(): ...\nkey = connect('{SECRET}')\n",
    "private/keys": f"key = '{SECRET}'\n",  # which .env.shared links to
}
WAYS_IN = [*HIDDEN, ".git/config", ".env.shared", "link", "web/../.env", "alias/.env.local"]
GLOBS = ["*", ".e*", "*/.env*", "{.env,x}", "**/.env.local", ".git/*", "p*/*", "l?nk"]


@pytest.fixture
def planted(repo):
    (repo.root / "link").symlink_to(".env")
    (repo.root / "alias").symlink_to("web")
    repo.commit({".gitignore": ".env*\nprivate/\n", "web/a.py": "", **HIDDEN})
    (repo.root / ".env.shared").symlink_to("private/keys")
    repo.git("remote", "add", "origin", f"https://me:{SECRET}@example.invalid/a.git")
    return repo


@pytest.mark.parametrize("path", [*WAYS_IN, "*", ".git/c*"])
@pytest.mark.slow
def test_even_the_outcome_takes_trust(planted, path):
    declare(planted, it={"holds_while": {"file": path, "lacks": r"hunter\d.*"}})
    evidence = retested(planted, "it")
    assert evidence["outcome"] == "inconclusive"
    assert "may hold secrets; to allow it, run `retest trust it`" in evidence["detail"]

    assert "may hold secrets" in planted.retest("trust", "it").words
    evidence = retested(planted, "it")
    assert evidence["outcome"] == "lapsed"
    assert SECRET not in evidence["detail"]


def test_names_and_harmless_settings_take_no_trust(repo):
    repo.commit({".gitignore": ".env\n", ".env": "A=1", ".env.example": "A="})
    probes = [
        {"exists": ".env"},
        {"file": ".env.example", "matches": "A="},
        {"file": ".git/config", "lacks": "hooksPath"},
    ]
    assert retested(declare(repo, it={"holds_while": probes}), "it")["outcome"] == "holds"


@pytest.mark.parametrize("reader", ["probe", pytest.param("sandbox", marks=pytest.mark.docker)])
@pytest.mark.parametrize(
    ("path", "included_as"),
    [(".env", None), (".envs/.live/db", None), (".git/keys", "keys"), ("keys", "../keys")],
)
def test_a_secret_is_hidden_whatever_gitignore_says(repo, reader, path, included_as):
    repo.commit({".gitignore": "!.env\n", "show.sh": f"cat {path} && echo read it; false"})
    repo.write({path: f'[url "https://me:{SECRET}@example.invalid"]\n'})
    if included_as:
        repo.git("config", "include.path", included_as)
    probe = {"file": path, "lacks": "hunter.*"} if reader == "probe" else "sh show.sh"
    evidence = retested(declare(repo, it={"holds_while": probe}), "it")
    assert SECRET not in str(evidence)
    assert ("may hold secrets" if reader == "probe" else "read it") in evidence["detail"]


def test_a_python_environment_named_env_is_no_secret(repo):
    repo.commit()
    repo.write({".env/pyvenv.cfg": "version = 3.11", ".env/lib/a.py": "x = 1"})
    probe = {"file": ".env/lib/a.py", "matches": "x"}
    assert retested(declare(repo, it={"holds_while": probe}), "it")["outcome"] == "holds"


@pytest.mark.parametrize("glob", ["**/*.{py,jsonl}", "**/*.jsonl", "*/*"])
def test_no_wildcard_finds_a_committed_decision(repo, glob):
    declare(repo, it={"holds_while": {"file": glob, "matches": "legacy_api"}})
    repo.retest("confirm", "it", "--note", "legacy_api is still in use")
    repo.commit({"src/a.py": "", "src/a.jsonl": ""})
    assert retested(repo, "it")["outcome"] == "lapsed"


def test_a_source_is_read_only_once_it_is_trusted(planted):
    declare(planted, it={"rule": "Always use", "source": ".env"})
    assert "may hold secrets; run `retest trust .env`" in planted.retest("status").words
    planted.retest("trust", ".env")
    assert planted.retest("show", "it", "--json").json["directive"]["source"]["line"] == 2


def quoting_probes(path):
    """Each would quote the secret, if it could read the file."""
    names = {"names": path, "capture": r"hunt\w+", "are": ["x"]}
    code = {"code": "connect($A)", "in": path}
    nested = {"any": [{"exists": "gone"}, {"any": [names, code]}]}
    return [
        names,
        code,
        nested,
        {"defines": "key", "in": path},
        {"defines": "hunter2plante", "in": path},
    ]


@pytest.mark.parametrize("path", [".env.py", ".env*", "link.py"])
def test_no_probe_of_names_or_code_reads_a_secret(planted, path):
    (planted.root / "link.py").symlink_to(".env.py")
    probes = {f"r{n}": {"holds_while": probe} for n, probe in enumerate(quoting_probes(path))}
    reply = declare(planted, **probes).retest("run", *probes, "--json")
    assert {each["outcome"] for each in reply.json["evidence"]} == {"inconclusive"}
    assert SECRET not in reply.words


def random_setup(chance):
    def path():
        return chance.choice(WAYS_IN)

    def probe():
        where = chance.choice([".env.py", "a.py", chance.choice(WAYS_IN + GLOBS)])
        tasks = [{"task": "make x"}, {"task": "npm run y"}]  # their files may be links
        return chance.choice([*quoting_probes(where), *tasks])

    def entry():
        return chance.choice(
            [
                {"holds_while": {"file": chance.choice(WAYS_IN + GLOBS), "matches": "hunt.*"}},
                {"holds_while": {"file": chance.choice(WAYS_IN + GLOBS), "lacks": "hunt.*"}},
                {"holds_while": {"file": path(), "key": "key", "is": "x"}},
                {"only_if": {"file": path(), "key": "x", "is": 1}, "holds_while": {"os": "linux"}},
                {"source": path(), "rule": chance.choice(["Always use", "DB_PASS=hunter3"])},
            ]
        )

    settings = [
        f'[retest]\nsources = ["{chance.choice(WAYS_IN + GLOBS)}"]',
        f'[retest]\npolicy = "{path()}"',
        f'[sandbox.own]\ndockerfile = "{path()}"',
    ]
    keys = [*(entry() for _ in range(6)), *({"holds_while": probe()} for _ in range(4))]
    entries = (entry_text(f"r{n}", {"rule": f"Rule {n}."} | each) for n, each in enumerate(keys))
    text = f"- Always read @{path()} and @.env.md\n- Never edit `{path()}`; it is generated.\n"
    names = ["CLAUDE.md", "retest.local.toml", "package.json", "Makefile", "ruff.toml", "a.py"]
    links = {name: path() for name in chance.sample(names, 3)}
    text += (
        "- Always run `make x` and `npm run y`.\n- Use `DB_PASS`. Keep lines under 90 characters."
    )
    files = {"retest.toml": "\n".join([chance.choice(settings), *entries]), "AGENTS.md": text}
    typed = entry_text("typed", {"holds_while": probe()}).partition("holds_while = ")[2].strip()
    return files, links, typed


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.slow
def test_no_command_gives_a_secret_away(planted, home, seed):
    files, links, probe = random_setup(random.Random(seed))
    for name, target in links.items():
        (planted.root / name).symlink_to(target)
    planted.commit({name: text.encode() for name, text in files.items()})
    summary = home / "summary.md"
    in_ci = {
        "GITHUB_ACTIONS": "true",
        "GITHUB_STEP_SUMMARY": str(summary),
        "RETEST_BACKEND": "none",
    }
    commands = [
        *("sweep", "sweep --json -v", "status --all", "audit --all", "suggest", "census", "trust"),
        *("run r0 r1 r2 r3 r4 r5 r6 r7 r8 r9", "prove r6 r7 r8 r9"),
        *("show r0", "when r1", "confirm r2 -m ok", "withdraw r3 -m ok"),
        *("export", "report --personal --format html", "report --format sarif", "tune", "doctor"),
    ]
    for command in commands:
        assert SECRET not in planted.retest(*command.split(), env=in_ci).words, command
    # With a fault in either file, no draft would be tried.
    (planted.root / "retest.local.toml").unlink(missing_ok=True)
    declare(planted, r6={"holds_while": {"exists": "web"}})
    for command in ("add new --rule Bake. --json", "amend r6 --text Boil. -m ok"):
        reply = planted.retest(*command.split(), "--holds-while", probe, env=in_ci)
        assert SECRET not in reply.words, command
        assert "mend this first" not in reply.words
    stored = [f for top in (home, planted.root / ".retest") for f in top.rglob("*") if f.is_file()]
    assert len(stored) > 3
    assert [file for file in stored if SECRET.encode() in file.read_bytes()] == []
