"""An image for a project that needs only a shell, on a machine that can't be mirrored."""

from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

from retest.model.config import Profile
from retest.sandbox.backends import open_sandbox
from retest.sandbox.protocol import NeedsTrust, Step, Unavailable

SMALL_IMAGE = "busybox:stable"
_TRIAL = Step("command -v grep && command -v mkdir && command -v touch", timeout=30)
_MOST_TRIED = 5


def image_instead_of_mirror(root: Path, before_pulling: Callable[[str], None]) -> str | None:
    """None if the mirror works, or if no image would. One that is here already is preferred."""
    with suppress(Unavailable):
        open_sandbox(Profile(), root).close()
        return None
    try:
        open_sandbox(Profile(image=SMALL_IMAGE), root).close()
    except NeedsTrust:
        if image := next((name for name in _smallest_images() if _serves(name, root)), None):
            return image
        before_pulling(SMALL_IMAGE)
        open_sandbox(Profile(image=SMALL_IMAGE), root, may_pull=True).close()
    except Unavailable:
        return None
    return SMALL_IMAGE


def _smallest_images() -> list[str]:
    from retest.sandbox.docker.engine import Engine, engine_failures  # slow to import

    with engine_failures("list its images"):
        images = sorted(Engine().api.images(), key=lambda image: image["Size"])
    names = (image["RepoTags"][0] for image in images if image.get("RepoTags"))
    return [name for name in names if not name.startswith(("<", "retest-mirror:"))][:_MOST_TRIED]


def _serves(image: str, root: Path) -> bool:
    with suppress(Unavailable), closing(open_sandbox(Profile(image=image), root)) as sandbox:
        return sandbox.run([_TRIAL]).steps[0].exit_code == 0
    return False
