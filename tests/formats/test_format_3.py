"""A history that the memory tool really wrote. Every later version must open it: never edit it."""

import shutil
from pathlib import Path

from tests.memory_tool.support import Folder, files_in

FROZEN = Path(__file__).parent / "fixtures/3"


def test_every_version_of_a_note_is_listed_and_can_be_put_back(tmp_path):
    shutil.copytree(FROZEN, tmp_path / ".retest")
    (tmp_path / "drinks.md").write_text("Sam likes black tea.\n")
    folder = Folder(tmp_path)
    assert folder.standings() == [
        ("drinks.md", "Sam likes black tea.", "unconfirmed"),
        ("drinks.md", "Sam likes green tea.", "superseded"),
        ("plan.txt", "Ship on Friday.", "superseded"),
        ("plan.txt", "Ship on Monday.", "withdrawn"),
    ]
    assert folder.for_review() == ["Sam likes green tea."]
    folder.decide("reinstate", "green")
    folder.decide("reinstate", "Friday")
    expected = {"drinks.md": b"Sam likes green tea.\n", "plan.txt": b"Ship on Friday.\n"}
    assert files_in(tmp_path) == expected


def test_a_note_gets_the_id_that_it_got_then(tmp_path):
    folder = Folder(tmp_path)
    folder.create("tea.md", "Sam likes green tea.\n")
    assert f'"{folder.id_of("green")}"' in (FROZEN / "decisions.jsonl").read_text()
