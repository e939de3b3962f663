"""Where a CI job can install retest from.

Never by name: retest is in no package index, so whatever answered to the name would be another's.
"""

import json
import re
from importlib import metadata
from pathlib import Path
from urllib.parse import unquote, urlsplit

from msgspec import Struct

from retest.model.errors import RetestError
from retest.system.git import git, head, in_repository

DISTRIBUTION = "directive-retest"

_ARCHIVE = re.compile(r"\.(?:whl|zip|tgz|tar\.gz)(?:[?#]|$)")
_SCP_STYLE = re.compile(r"(\w[\w.-]*@[\w.-]+):/?(.+)")
_URL = re.compile(r"(?:git\+)?(?:https?|ssh|git|file)://.+")
_CREDENTIALS = re.compile(r"(?:(?<=https://)|(?<=http://))[^/]*@")
_ASK = "name a git URL or a path with --from"


class Origin(Struct, frozen=True):
    requirement: str  # as pip takes it, at the top of the repository
    doubt: str | None = None  # why a hosted runner may not reach it


def typed_origin(typed: str, repository: Path) -> Origin:
    if _URL.fullmatch(typed) or _SCP_STYLE.fullmatch(typed):
        return _at_url(typed if _ARCHIVE.search(typed) else _git_url(typed))
    path = Path(typed).expanduser()
    if not typed or not path.exists():
        raise RetestError(f'--from "{typed}" is neither a git URL nor a path that exists')
    return _at_path(path.resolve(), repository)


def own_origin(repository: Path) -> Origin:
    """Where this copy came from, as its installer recorded it (PEP 610)."""
    try:
        record = json.loads(metadata.distribution(DISTRIBUTION).read_text("direct_url.json") or "")
        url = record["url"]
    except (metadata.PackageNotFoundError, ValueError, LookupError):
        raise RetestError(f"this copy does not say where it was installed from; {_ASK}") from None
    inner = f"#subdirectory={record['subdirectory']}" if "subdirectory" in record else ""
    if vcs := record.get("vcs_info"):
        return _at_url(f"{vcs['vcs']}+{url}@{vcs['commit_id']}{inner}")
    if not url.startswith("file:"):
        return _at_url(url + inner)
    path = Path(unquote(urlsplit(url).path), record.get("subdirectory", "")).resolve()
    if not path.is_relative_to(repository) and (remote := _pushed_to(path)):
        return _at_url(remote)
    return _at_path(path, repository)


def _pushed_to(clone: Path) -> str | None:
    """A clone's remote, at the latest of its commits that the remote is known to have."""
    if not (clone / ".git").exists():
        return None
    remote = git(clone, "config", "remote.origin.url", no=[1])
    commit = git(clone, "merge-base", "HEAD", "@{upstream}", no=[1, 128]) or head(clone)
    if commit and (_URL.fullmatch(remote) or _SCP_STYLE.fullmatch(remote)):
        # A runner has no key for ssh, but may read a public repository without one.
        public = _git_url(remote).replace("ssh://git@github.com/", "https://github.com/")
        return f"{public}@{commit}"
    return None


def _git_url(url: str) -> str:
    if scp := _SCP_STYLE.fullmatch(url):
        return f"git+ssh://{scp[1]}/{scp[2]}"
    return url if url.startswith("git+") else f"git+{url}"


def _at_url(url: str) -> Origin:
    public = _CREDENTIALS.sub("", url)
    if public != url:
        return Origin(public, "its credentials were left out, since a workflow is committed")
    if "ssh://" in url:
        return Origin(url, "a runner needs a key to use ssh")
    return Origin(url, "it is on this machine only" if "file://" in url else None)


def _at_path(path: Path, repository: Path) -> Origin:
    if not path.is_relative_to(repository):
        return Origin(str(path), "it is on this machine only")
    inner = path.relative_to(repository).as_posix()
    tracked = in_repository(repository) and git(repository, "ls-files", "--", f":(literal){inner}")
    return Origin(f"./{inner}".removesuffix("/."), None if tracked else "it is not committed")
