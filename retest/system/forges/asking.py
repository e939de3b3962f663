"""The one way that a forge is asked."""

import threading
from pathlib import Path

from retest.model.errors import CannotTell
from retest.model.issue import Address, Answer, Forge
from retest.system.forges import github, gitlab
from retest.system.forges.client import Client
from retest.system.forges.servers import ForgeServer, server_for

_ASKERS = {Forge.GITHUB: github.ask, Forge.GITLAB: gitlab.ask}


class Forges:
    """Each issue is asked about once, and one at a time, as GitHub wants."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._clients: dict[ForgeServer, Client] = {}
        self._answers: dict[Address, Answer | str] = {}  # or why there is none
        self._turn = threading.Lock()

    def ask(self, address: Address, timeout: float) -> Answer:
        """Raises CannotTell for whatever is not a clear answer."""
        with self._turn:
            if address not in self._answers:
                self._answers[address] = self._answer(address, timeout)
        if isinstance(answer := self._answers[address], str):
            raise CannotTell(f"{address} can't be told: {answer}")
        return answer

    def _answer(self, address: Address, timeout: float) -> Answer | str:
        try:
            server = server_for(address)
            client = self._clients.setdefault(server, Client(server, self._root))
            client.allow(timeout)
            return _ASKERS[address.forge](client, address)
        except CannotTell as cause:
            return str(cause)
