"""Score retest against a set of labels: `python -m benchmarks.accuracy SET CLONES`."""

import argparse
import json
from collections import Counter
from pathlib import Path

from benchmarks.accuracy.clones import covers, flags_at


def flags(cases, clones):
    """Of the flags that are raised, how many are right. One with no label has to be read."""
    verdicts = Counter()
    for case in cases:
        labels = {(each["path"], each["line"], each["claim"]): each for each in case["flags"]}
        for flag in flags_at(clones, case["repo"], case["commit"]):
            label = labels.get((flag.path, flag.line, flag.claim), {"verdict": "unlabelled"})
            verdicts[label["verdict"]] += 1
            if label["verdict"] != "right":
                print(f"{label['verdict']}: {case['repo']} {flag.path}:{flag.line} {flag.claim}")
    counts = ", ".join(f"{verdicts[each]} {each}" for each in ("right", "wrong", "unlabelled"))
    return f"{verdicts.total()} flags in {len(cases)} repositories: {counts}"


def removals(cases, clones):
    """Of the lines that maintainers went on to remove as stale, how many are flagged."""
    caught = 0
    for case in cases:
        raised = flags_at(clones, case["repo"], case["commit"])
        if any(covers(flag, case["path"], case["line"]) for flag in raised):
            caught += 1
            print(f"caught: {case['repo']} {case['path']}:{case['line']} ({case['kind']})")
    return f"{caught} of {len(cases)} stale lines are flagged"


SETS = {"flags": flags, "removals": removals}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("set", choices=SETS)
parser.add_argument("clones", help="a folder of clones named OWNER+NAME; missing ones are made")
parser.add_argument("--labels", type=Path, help="another file of labels, in the same form")
options = parser.parse_args()
labels = options.labels or Path(__file__).with_name(f"{options.set}.json")
print(SETS[options.set](json.loads(labels.read_text(encoding="utf-8")), options.clones))
