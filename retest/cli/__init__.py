"""The `retest` command."""

import gc
import sys


def main() -> None:
    # Nearly all that a command makes, it keeps: at the default rate, collecting is a tenth of it.
    gc.set_threshold(500_000)
    # An agent waits for the hook, and reads a usage error's exit code as a refusal.
    if sys.argv[1:3] == ["hook", "fire"] and not {"-h", "--help"} & set(sys.argv):
        from retest.hosts.hook.firing import fire

        fire("".join(sys.argv[3:4]), for_user="--user" in sys.argv)

    from retest.cli.app import app

    try:
        app(prog_name="retest")
    finally:
        gc.freeze()  # or leaving would walk it all once more
