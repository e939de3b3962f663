import pytest

from tests.memory_tool.support import Folder


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path / "anything")
