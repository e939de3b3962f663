"""The connection to a Docker engine: which calls are repeated, and what its failures mean."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import docker
from docker.errors import APIError, DockerException, NotFound
from urllib3.exceptions import HTTPError

from retest.sandbox.docker.mounts import read_only
from retest.sandbox.protocol import Absent, Unavailable
from retest.sandbox.stage import is_abandoned, owner_tag

OWNER_LABEL = "retest.owner"
_ANY_VERSION = "1.41"
_FAILURES = (DockerException, HTTPError, OSError)  # the errors of `requests` are OSErrors

T = TypeVar("T")


class Engine:
    def __init__(self) -> None:
        try:
            # Left to pick the API's version, the SDK would make this slow call a second time.
            with closing(docker.from_env(version=_ANY_VERSION, timeout=20)) as client:
                version = client.api.version(api_version=False)
            client = docker.from_env(version=version["ApiVersion"], timeout=60, max_pool_size=32)
            self.api: Any = client.api
        except (*_FAILURES, ImportError, ValueError) as error:  # ssh:// needs paramiko
            raise Absent(f"no Docker engine answers: {_cause(error)}") from None
        # Docker Desktop has a local socket too, but runs in a machine of its own.
        self.is_local: bool = (
            sys.platform == "linux"
            and self.api.base_url == "http+docker://localhost"
            and version.get("KernelVersion") == os.uname().release
            and "Desktop" not in version.get("Platform", {}).get("Name", "")
        )
        parts = {component["Name"] for component in version.get("Components", ())}
        self.is_podman = "Podman Engine" in parts
        # These give users other ids, and mount volumes where only they can see them.
        self.is_rootless = self.is_podman or "rootlesskit" in parts

    def create(self, name: str, config: dict[str, Any]) -> None:
        try:
            repeating(lambda: self.api.create_container_from_config(config, name))
        except APIError as error:
            if error.status_code != 409:  # the name is taken: only the first reply was lost
                raise

    def first_unseen(self, folders: list[Path], image: str) -> Path | None:
        """A snap has a /tmp of its own, and a dev container's engine has none of its files."""
        name = f"retest-{os.urandom(8).hex()}"
        # The engine names the first that it lacks. A last one that exists nowhere spares it the
        # work of making the container.
        asked = [*folders, Path("/", name)]
        binds = [read_only(Path(f"/{n}"), folder) for n, folder in enumerate(asked)]
        config = {"Image": image, "Cmd": [":"], "Labels": {OWNER_LABEL: owner_tag()}}
        try:
            self.create(name, config | {"HostConfig": {"Mounts": binds}})
        except APIError as error:
            if unseen := next((f for f in asked if _cause(error).endswith(f": {f}")), None):
                return unseen if unseen in folders else None
            raise
        self.remove(name)
        return None

    def start(self, name: str) -> None:
        """Not repeated: on a container that has ended, a second start runs it again."""
        self.api.start(name)

    def remove(self, name: str) -> None:
        """Kill and remove a container with its volumes. If that fails, a later run will."""
        with suppress(*_FAILURES):
            try:
                repeating(lambda: self.api.remove_container(name, v=True, force=True))
            except APIError as error:
                if error.status_code == 409:  # the engine is removing it already
                    self.api.wait(name, timeout=30, condition="removed")

    def clear_abandoned(self) -> None:
        filters = {"label": OWNER_LABEL}
        for container in repeating(lambda: self.api.containers(all=True, filters=filters)):
            if is_abandoned(container["Labels"][OWNER_LABEL]):
                self.remove(container["Id"])

    def image(self, name: str) -> dict[str, Any] | None:
        try:
            return dict(repeating(lambda: self.api.inspect_image(name)))
        except NotFound:
            return None


def repeating(call: Callable[[], T]) -> T:
    """Make a call that is safe to repeat, trying again if the connection fails."""
    try:
        return call()
    except _FAILURES as error:
        if not _is_transient(error):
            raise
    import tenacity  # only now: it is slow to import, and seldom needed

    return tenacity.Retrying(
        retry=tenacity.retry_if_exception(_is_transient),
        stop=tenacity.stop_after_attempt(3) | tenacity.stop_after_delay(10),
        wait=tenacity.wait_exponential(multiplier=0.1),
        reraise=True,
    )(call)


@contextmanager
def engine_failures(doing: str) -> Iterator[None]:
    try:
        yield
    except _FAILURES as error:
        lost = "the connection to the engine failed: " if _is_transient(error) else ""
        raise Unavailable(f"Docker could not {doing}: {lost}{_cause(error)}") from error


def _is_transient(error: BaseException) -> bool:
    return isinstance(error, _FAILURES) and not isinstance(error, DockerException)


def _cause(error: BaseException) -> str:
    """The innermost error's words, without the wrappings of three libraries."""
    while not isinstance(error, APIError) and (inner := error.__cause__ or error.__context__):
        error = inner
    return str(getattr(error, "explanation", None) or getattr(error, "strerror", None) or error)
