"""Programs that this process's PATH leaves out, and that the user's shell may well have.

Cron and an editor start retest with a short PATH. A verdict that rested on it would come and go.
"""

import os
from glob import escape, glob
from pathlib import Path

_OF_CRON = {"/usr/bin", "/bin", "/usr/sbin", "/sbin"}  # and of launchd
_OF_A_PROJECT = (".venv/bin", "venv/bin", "node_modules/.bin")
_IN_HOME = """
    bin .local/bin .cargo/bin go/bin .bun/bin .deno/bin .volta/bin .pixi/bin .nix-profile/bin
    .npm-global/bin .local/share/pnpm Library/pnpm .pyenv/bin .pyenv/shims .rbenv/shims .asdf/shims
    .local/share/mise/shims .nvm/versions/node/*/bin .local/share/fnm/aliases/default/bin
    .sdkman/candidates/*/current/bin miniconda3/bin miniforge3/bin anaconda3/bin
"""
OUTSIDE_HOME = """
    /usr/local/bin /usr/local/go/bin /opt/homebrew/bin /home/linuxbrew/.linuxbrew/bin /snap/bin
"""


def is_as_short_as_crons() -> bool:
    return _OF_CRON.issuperset(os.get_exec_path())


def is_off_path(program: str) -> bool:
    """Whether a copy is in a folder that shells often put on PATH, and that this one lacks."""
    on_path = {os.path.realpath(Path(folder, program)) for folder in os.get_exec_path()}
    home = escape(os.path.expanduser("~"))
    in_home = (each for name in _IN_HOME.split() for each in glob(f"{home}/{name}"))
    folders = (*in_home, *OUTSIDE_HOME.split())
    copies = (os.path.realpath(Path(folder, program)) for folder in folders)
    return any(os.path.isfile(each) and each not in on_path for each in copies)


def is_in_project(program: str, root: Path) -> bool:
    return any(os.path.isfile(root / folder / program) for folder in _OF_A_PROJECT)
