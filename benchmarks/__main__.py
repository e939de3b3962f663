"""Run every benchmark, or those named: `python -m benchmarks [NAME...]`."""

import os
import sys
import tempfile
from importlib import import_module
from pathlib import Path

modules = Path(__file__).parent.glob("[a-z]*.py")
known = sorted(module.stem for module in modules if module.stem != "harness")
if unknown := set(sys.argv[1:]) - set(known):
    sys.exit(f"no benchmark named {', '.join(unknown)}; there are {', '.join(known)}")

# An installed package has its byte code compiled.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
missed = False
for name in sys.argv[1:] or known:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_DATA_HOME"] = f"{scratch}/data"
        os.environ["XDG_CACHE_HOME"] = f"{scratch}/cache"
        for row in import_module(f"benchmarks.{name}").measure(Path(scratch)):
            missed |= not row.met
            figures = f"{row.measured:.2f}{row.unit} (bar {row.bar:g}{row.unit})"
            print(f"{'ok  ' if row.met else 'MISS'} {row.work}: {figures} {row.note}", flush=True)
sys.exit(missed)
