"""One container, as a `Box`."""

import os
import time
from collections.abc import Callable
from typing import Any

from retest.sandbox.box import ENTRYPOINT, ShellLink
from retest.sandbox.docker.engine import OWNER_LABEL, Engine, engine_failures, repeating
from retest.sandbox.docker.stream import Stream
from retest.sandbox.plan import User
from retest.sandbox.protocol import Cap
from retest.sandbox.stage import owner_tag


class Container:
    """It starts as an idle shell and takes commands on its input, so no retry can repeat one."""

    def __init__(self, engine: Engine, config: dict[str, Any], host: dict[str, Any]) -> None:
        self.name = f"retest-{os.urandom(8).hex()}"
        self.after_removal: Callable[[], None] = lambda: None
        self._engine = engine
        self._streams: list[Stream] = []
        try:
            with engine_failures("start a container"):
                engine.create(self.name, _contained(config, host))
                streams = {"stdin": 1, "stdout": 1, "stderr": 1, "stream": 1}
                self._stream = self._opened(engine.api.attach_socket(self.name, streams))
                engine.start(self.name)
        except BaseException:
            self.remove()
            raise

    def fileno(self) -> int:
        return self._stream.fileno()

    def send(self, data: bytes) -> None:
        self._stream.send(data)

    def receive(self, timeout: float) -> bytes | None:
        return self._stream.receive(timeout)

    def overrun(self) -> Cap | None:
        return None

    def cause_of_end(self) -> Cap | str:
        # Asked of the event log, since the container removes itself.
        query = {"since": 1, "filters": {"container": self.name, "event": "oom"}}
        with engine_failures("finish the command"):
            if repeating(lambda: list(self._engine.api.events(until=time.time(), **query))):
                return Cap.MEMORY
        return self._stream.cause_of_end()

    def second_shell(self, user: User) -> ShellLink:
        api = self._engine.api
        with engine_failures("start a shell for the services"):
            shell = api.exec_create(self.name, "/bin/sh", stdin=True, user=f"{user.uid}:{user.gid}")
            return self._opened(api.exec_start(shell, socket=True))

    def stop(self) -> None:
        for stream in self._streams:
            stream.hang_up()

    def remove(self) -> None:
        for stream in self._streams:
            stream.close()
        self._engine.remove(self.name)
        self.after_removal()

    def _opened(self, attachment: Any) -> Stream:
        self._streams.append(stream := Stream(attachment))
        return stream


def _contained(config: dict[str, Any], host: dict[str, Any]) -> dict[str, Any]:
    return {
        "Entrypoint": ENTRYPOINT,
        "Cmd": [],
        "WorkingDir": "/",
        "Labels": {OWNER_LABEL: owner_tag()},
        "Healthcheck": {"Test": ["NONE"]},
        "OpenStdin": True,
        "StdinOnce": True,  # the input ends when our connection does
        "NetworkDisabled": True,  # half the start-up time of the network `none`
        **config,
        "HostConfig": {
            "AutoRemove": True,
            "Init": False,
            "ReadonlyRootfs": True,
            "CapDrop": ["ALL"],
            "SecurityOpt": ["no-new-privileges", "label=disable"],
            "LogConfig": {"Type": "none"},
            "NetworkMode": "none",
            "IpcMode": "private",
            "CgroupnsMode": "private",
            **host,
        },
    }
