"""What the host mirror takes from this machine. Whatever is not listed here is hidden.

Nothing here is read from the project, which could otherwise name any folder on the host.
"""

import os
import re
from collections.abc import Iterator
from glob import glob
from pathlib import Path

# Symlinks into /usr on most systems, and folders on the rest.
TOP_LEVEL = ("/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32")

_SYSTEM = "/usr /opt /nix/store /home/linuxbrew/.linuxbrew"
_ETC = """
    alternatives ld.so.cache ld.so.conf ld.so.conf.d passwd group nsswitch.conf os-release
    debian_version redhat-release alpine-release localtime timezone protocols services mime.types
    ssl/certs ssl/cert.pem ssl/openssl.cnf pki/ca-trust pki/tls/certs ca-certificates
    crypto-policies fonts python3* perl java* php R maven/m2.conf maven/logging
"""
_PACKAGE_LISTS = "/var/lib/dpkg /var/lib/rpm /var/lib/pacman/local"
_IN_HOME = """
    .pyenv .virtualenvs .conda/envs miniconda3 miniforge3 anaconda3 micromamba .pixi .rye
    .local/lib .local/pipx .local/share/pipx .local/share/virtualenvs .local/share/uv/python
    .local/share/uv/tools .cache/pip .cache/uv .cache/pypoetry .cache/pre-commit
    .local/share/pypoetry/venv .local/share/pypoetry/python
    .nvm .volta .fnm .nodenv .bun .deno .npm/_cacache .npm/_npx .npm-global .local/share/fnm
    .local/share/pnpm .cache/pnpm .cache/yarn .yarn/berry .cache/node .cache/ms-playwright
    .cargo .rustup go/pkg/mod .cache/go-build .goenv
    .sdkman .m2/repository .m2/wrapper .gradle/caches .gradle/wrapper .gradle/jdks
    .rbenv .rvm .gem/ruby .local/share/gem/ruby .asdf .local/share/mise
"""
_SETTINGS = """
    /etc/gitconfig /etc/pip.conf ~/.gitconfig ~/.config/git/config ~/.config/git/ignore
    ~/.config/pip/pip.conf ~/.pip/pip.conf ~/.config/uv/uv.toml ~/.npmrc ~/.config/go/env
    /etc/uv/uv.toml ~/.config/pypoetry/config.toml
    ~/.tool-versions ~/.python-version ~/.nvmrc ~/.config/mise/config.toml
"""
_FOLDER_VARIABLES = """
    PYENV_ROOT VIRTUAL_ENV CONDA_PREFIX PIP_CACHE_DIR UV_CACHE_DIR UV_PYTHON_INSTALL_DIR UV_TOOL_DIR
    NVM_DIR VOLTA_HOME PNPM_HOME CARGO_HOME RUSTUP_HOME GOROOT GOMODCACHE GOCACHE JAVA_HOME
    SDKMAN_DIR RBENV_ROOT GEM_HOME ASDF_DIR ASDF_DATA_DIR MISE_DATA_DIR
    UV_PROJECT_ENVIRONMENT POETRY_HOME POETRY_CACHE_DIR POETRY_VIRTUALENVS_PATH CARGO_TARGET_DIR
"""
_SEARCH_PATHS = "PYTHONPATH NODE_PATH LD_LIBRARY_PATH PKG_CONFIG_PATH"
_OTHER_VARIABLES = """
    PATH USER LOGNAME SHELL TZ LANG LANGUAGE LC_ALL LC_COLLATE LC_CTYPE LC_MESSAGES LC_NUMERIC
    LC_TIME CC CXX XDG_CACHE_HOME XDG_DATA_HOME PYENV_VERSION
    PYTHONUSERBASE PYTHONNOUSERSITE UV_PYTHON CONDA_DEFAULT_ENV NVM_BIN
    RUSTUP_TOOLCHAIN GOPATH GOFLAGS GOTOOLCHAIN RBENV_VERSION
"""
# What was built or locked with one of these is out of date without it, as is a cache without the
# name of its index.
_BUILD_VARIABLES = """
    UV_DEFAULT_INDEX UV_INDEX UV_INDEX_URL UV_EXTRA_INDEX_URL UV_FIND_LINKS UV_EXCLUDE_NEWER
    UV_OFFLINE UV_FROZEN UV_LOCKED UV_NO_SYNC UV_LINK_MODE UV_PYTHON_PREFERENCE
    POETRY_VIRTUALENVS_CREATE POETRY_VIRTUALENVS_IN_PROJECT
    RUSTFLAGS CARGO_INCREMENTAL CARGO_NET_OFFLINE CGO_ENABLED GOEXPERIMENT GOWORK
    NODE_OPTIONS npm_config_registry NPM_CONFIG_REGISTRY
"""
VARIABLES = frozenset(
    f"{_FOLDER_VARIABLES} {_SEARCH_PATHS} {_OTHER_VARIABLES} {_BUILD_VARIABLES}".split()
)
# A variable that moves some of the folders above.
_MOVED = {
    ".cache/": "XDG_CACHE_HOME",
    ".local/share/": "XDG_DATA_HOME",
    ".local/": "PYTHONUSERBASE",
    "go/": "GOPATH",
}
_NETWORK_VARIABLES = re.compile(
    r"(?i:(?:https?|all|no)_proxy)|SSL_CERT_(?:FILE|DIR)|GOPROXY|PIP_CERT"
    r"|(?:REQUESTS|CURL)_CA_BUNDLE|NODE_EXTRA_CA_CERTS|GIT_SSL_CAINFO|PIP_INDEX_URL"
)


def folders(home: Path, project: Path) -> list[Path]:
    """The system, and the toolchains and package caches that are installed."""
    found = [Path(name) for name in _SYSTEM.split()]
    found += [Path(name) for name in TOP_LEVEL if not os.path.islink(name)]
    found += [path for name in _IN_HOME.split() for path in _places(home, name)]
    found += [Path(os.environ.get(name, "")) for name in _FOLDER_VARIABLES.split()]
    found += [_installation(Path(os.path.normpath(entry))) for entry in os.get_exec_path()]
    found += [Path(p) for name in _SEARCH_PATHS.split() for p in os.getenv(name, "").split(":")]
    named = {Path(os.path.normpath(p)) for p in found if p.is_absolute() and os.path.isdir(p)}
    # A pull could turn a folder of the project's that is on PATH into a link to anywhere.
    named = {p for p in named if not any(up.resolve() == project for up in p.parents)}
    # Other programs may know a linked folder by either name.
    return sorted(p for p in named | {p.resolve() for p in named} if _is_narrow(p, home))


def system_files(network: bool) -> list[Path]:
    names = _ETC.split() + (["hosts", "resolv.conf"] if network else [])
    paths = [path for name in names for path in glob(f"/etc/{name}")] + _PACKAGE_LISTS.split()
    return [Path(path) for path in paths if os.access(path, os.R_OK)]


def settings_files() -> list[Path]:
    """Small files that sway tools, and may hold credentials as well."""
    paths = map(os.path.expanduser, _SETTINGS.split())
    return [Path(path) for path in paths if os.path.isfile(path) and os.access(path, os.R_OK)]


def variables(network: bool) -> dict[str, str]:
    return {
        name: value
        for name, value in os.environ.items()
        if name in VARIABLES or (network and _NETWORK_VARIABLES.fullmatch(name))
    }


def _places(home: Path, name: str) -> Iterator[Path]:
    yield home / name
    for prefix, variable in _MOVED.items():
        if name.startswith(prefix) and variable in os.environ:
            yield Path(os.environ[variable], name.removeprefix(prefix))


def _installation(entry: Path) -> Path:
    """A folder on PATH, or the whole of the installation that it is the front of."""
    marks = ("pyvenv.cfg", "conda-meta", "lib/node_modules", "lib/rustlib", "pkg/tool", "lib/jli")
    is_whole = any(os.path.exists(entry.parent / mark) for mark in marks) or any(
        entry.parent.glob("lib/python3*/os.py") if os.access(entry.parent, os.X_OK) else ()
    )
    # ~/.local is a prefix too, but programs also keep their private data in it.
    return entry.parent if is_whole and entry.parent.name != ".local" else entry


def _is_narrow(folder: Path, home: Path) -> bool:
    """False for a folder that holds far more than a toolchain, as a stray PATH entry may."""
    real = folder.resolve()
    broad = [Path(name) for name in ("/tmp", "/var/tmp", "/run", "/etc", "/dev", "/proc", "/sys")]
    broad += [home.resolve() / name for name in (".local/share", ".config", ".cache", ".ssh")]
    return real == Path("/usr") or not any(place.is_relative_to(real) for place in broad)
