"""`retest audit`: its cost on a large repository, and how that grows with the text."""

import json

from benchmarks.harness import RETEST, Row, cpu_seconds, empty_the_cache, make_repository, ratio

PACKAGES, FILES_EACH = 500, 100

SECTION = """
## Package {n}

- Never edit `packages/p{n}/src/m1/file_1.ts` by hand; `file_2.ts` and `src/gone_{n}.ts` use it.
- Read [the notes](packages/p{n}/NOTES.md), e.g. before you change `packages/p{n}/src/**/*.ts`.

```sh
cd packages/p{n} && npm run build
npm run lint-{n}
```

```
packages/p{n}/
├── src/
│   └── m{n}/
└── package.json
```
"""

# Text with no breaks, on which a careless pattern takes quadratic time.
AWKWARD = ("`src/a.ts`, ", "a/", "[[a](", "` ", "no not @a.", "├── a/\n", "npm run a && ")


def sections(count):
    return "".join(SECTION.format(n=n) for n in range(count))


def audit_seconds(root, text):
    (root / "AGENTS.md").write_text(text)
    empty_the_cache()
    return cpu_seconds([RETEST, "-C", root, "audit", "--json"], exits=(0, 1))


def measure(scratch):
    manifest = json.dumps({"scripts": {"build": "tsc"}})
    files = {"package.json": manifest}
    for n in range(PACKAGES):
        files[f"packages/p{n}/package.json"] = manifest
        files |= {f"packages/p{n}/src/m{i % 10}/file_{i}.ts": "" for i in range(FILES_EACH - 1)}
    large = make_repository(scratch / "large", files)
    text = sections(50)
    seconds = sorted(audit_seconds(large, text) for _ in range(3))[1]
    note = f"{len(text.splitlines())} lines of instructions"
    yield Row(f"audit of {len(files) - 1:,} files, CPU", seconds, 2, " s", note)

    small = make_repository(scratch / "small", {"package.json": manifest, "src/a.ts": ""})
    texts = {
        "ordinary": lambda size: sections(100 * size),
        "awkward": lambda size: "\n\n".join(
            f"{piece * 500 * size}\n\n```\n{piece * 500 * size}\n```" for piece in AWKWARD
        ),
    }
    for name, text_of in texts.items():
        yield ratio(
            f"audit of 8 times the {name} text",
            lambda text_of=text_of: audit_seconds(small, text_of(8)),
            lambda text_of=text_of: audit_seconds(small, text_of(1)),
            bar=8,
            rounds=1,
        )
