"""The project that `retest demo` re-tests. It needs nothing but `sh`."""

STAMP = "vendor/stamp"

FILES = {
    "AGENTS.md": """\
# Working on the bakery

- Never edit `prices.csv` by hand, because the price list script overwrites it.
- Always pass `--utc` to `vendor/stamp`; before version 2 it prints local time.
- Always migrate before you seed, or seeding finds no table.
- Always run the tests from the root, since they use relative paths.
- Never force-push to main.
- Prefer short commit messages.
""",
    "retest.toml": """\
[directive.generated-prices]
source = "AGENTS.md"
rule = "Never edit `prices.csv` by hand"
holds_while = "echo edit >> prices.csv && sh prices.sh && ! grep -q edit prices.csv"

[directive.stamp-utc]
source = "AGENTS.md"
rule = "Always pass `--utc` to `vendor/stamp`"
holds_while = { version = "sh vendor/stamp --version", is = "<2" }

[directive.migrate-first]
source = "AGENTS.md"
rule = "Always migrate before you seed"
violation = { obey = "sh migrate.sh && sh seed.sh", violate = "sh seed.sh", harm = "no such table" }

[directive.tests-from-root]
source = "AGENTS.md"
rule = "Always run the tests from the root"
violation = { obey = "sh tests/run.sh", violate = "cd tests && sh run.sh", harm = "No such file" }

[directive.no-force-push]
source = "AGENTS.md"
rule = "Never force-push to main."
kind = "irreversible"

[directive.short-commits]
source = "AGENTS.md"
rule = "Prefer short commit messages."
kind = "preference"
""",
    "prices.csv": "loaf,3\n",
    "prices.sh": "echo loaf,3 > prices.csv\n",
    "migrate.sh": "mkdir -p db && touch db/loaves && echo migrated\n",
    "seed.sh": """\
test -f db/loaves || { echo "no such table: loaves" >&2; exit 1; }
echo rye >> db/loaves && echo seeded
""",
    # Someone added the `cd` long ago, and nobody went back to the rule.
    "tests/run.sh": """\
[ -d tests ] || cd ..
grep -q loaf prices.csv && echo "1 test passed"
""",
    STAMP: """\
if [ "$1" = --version ]; then echo "stamp 1.8"; else date "$@"; fi
""",
}

UPGRADED_STAMP = """\
if [ "$1" = --version ]; then echo "stamp 2.0"; else date -u; fi
"""

IN_AN_IMAGE = """\
[retest]
sandbox = "small"

[sandbox.small]
image = "{}"
"""
