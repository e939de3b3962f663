"""A memory folder's grant and records, as retest really wrote them. Never edit them."""

from pathlib import Path

from retest.store.decisions import Logs
from retest.store.trust import Trust
from tests.decisions.support import decide, states

FROZEN = Path(__file__).parent / "fixtures/memory"
SUDO = "never-use-sudo-installs-bced"


def test_they_are_read_and_undone(repo, home):
    folder = home / "memory"
    places = {
        "trust.json": Trust(repo.root).file,
        "decisions.jsonl": Logs(folder).personal.path,
        "entries.txt": folder / "retest.local.toml",
        "notes.txt": folder / "a.md",
    }
    for name, place in places.items():
        place.parent.mkdir(parents=True, exist_ok=True)
        place.write_text((FROZEN / name).read_text().replace("/home/sam", str(home)))
    found = states(repo)
    (withdrawn,) = (id for id, state in found.items() if state.retired)
    assert (found[SUDO].directive.rule, found[SUDO].status) == ("Never use su.", "untested")
    for id in (withdrawn, SUDO):
        decide(repo, "reinstate", id)
    assert (folder / "a.md").read_bytes() == (FROZEN / "notes-before.txt").read_bytes()
    assert states(repo)[SUDO].directive.trouble is None
