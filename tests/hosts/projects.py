"""The project that the agents' tests work on."""

FILES = {
    "AGENTS.md": """
        # Working on the bakery

        Orders come in through the shop's till.

        - Always pass `--utc` to the stamp script, because it prints local time.
        - Never force-push to main.
        - Never bake before the oven is warm.
        """,
    "stamp.sh": "date\n",
    "oven.conf": "warm-up = slow\n",
}
OVEN = "Never bake before the oven is warm."
SLOW_OVEN = {"holds_while": {"file": "oven.conf", "matches": "slow"}}
HOLDS = {"holds_while": {"exists": "stamp.sh"}}


def id_of(repo, start):
    return next(id for id in repo.statuses() if id.startswith(start))
