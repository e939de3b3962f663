"""Deriving checks, which `retest status` does after a change."""

from benchmarks.harness import RETEST, cpu_seconds, empty_the_cache, make_repository, ratio

RULES = (
    "Use `helper_{n}()` for widget {n}.",
    "Never edit `part{n}/api.ts` by hand; it is generated.",
    "Use pnpm, not npm, in part {n}.",
    "Set `FLAG_{n}=1` to run the tests.",
    "Use library{n}, not other{n}.",
)


def project(root, files, rules=1000):
    sources = {
        f"part{n % 1000}/file{n}.{'json' if n % 4 else 'ts'}": f"function helper_{n}() {{}}\n"
        for n in range(files)
    }
    text = "".join(f"- {RULES[n % len(RULES)].format(n=n)}\n" for n in range(rules))
    return make_repository(root, {"AGENTS.md": text, "pnpm-lock.yaml": "", **sources})


def measure(scratch):
    root = project(scratch / "large", 50_000)
    plain = "".join(f"- Always be kind to reviewer {n}.\n" for n in range(1000))
    rules = (root / "AGENTS.md").read_text()

    def status(text):
        (root / "AGENTS.md").write_text(text)
        empty_the_cache()
        return cpu_seconds([RETEST, "-C", str(root), "status", "--json"])

    yield ratio(
        "status on 50,000 files: 1,000 rules that recipes fit, against 1,000 that none does",
        lambda: status(rules),
        lambda: status(plain),
        bar=3,
        rounds=3,
    )
