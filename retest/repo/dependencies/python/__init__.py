"""Python: pyproject.toml, setuptools, requirements files, Pipfile, pixi and conda."""

import posixpath
import re
from collections.abc import Iterator

from retest.repo.dependencies.python import conda, locks, pip, pyproject, setuptools
from retest.repo.dependencies.reader import Files, Gap, Requirement

_MANIFESTS = re.compile(
    r"/(?:pyproject\.toml|pixi\.toml|Pipfile|setup\.(?:cfg|py)"
    r"|(?:[\w.-]*requirements/?[\w.-]*|reqs)\.(?:txt|in|pip)"
    r"|(?:[\w.-]*[-_.])?(?:environment|env|conda)(?![-_.]lock)(?:[-_.][\w.-]*)?\.ya?ml"
    r"|(?:envs|environments|\.?conda|requirements)/[\w.-]+\.ya?ml)$"
)
# Of those names. Far quicker than the pattern at passing over a large project's other files.
_ENDINGS = (".toml", "Pipfile", ".cfg", "setup.py", ".txt", ".in", ".pip", ".yml", ".yaml")
_BY_NAME = {
    "pyproject.toml": pyproject.declared,
    "Pipfile": pyproject.in_pipfile,
    "pixi.toml": conda.in_pixi_toml,
    "setup.py": setuptools.in_setup_py,
    "setup.cfg": setuptools.in_setup_cfg,
}

resolve = locks.resolve


def is_manifest(path: str) -> bool:
    return path.endswith(_ENDINGS) and bool(_MANIFESTS.search(path))


def declared(files: Files, manifest: str) -> Iterator[Requirement | Gap]:
    other = conda.in_environment if manifest.endswith((".yml", ".yaml")) else pip.declared
    return _BY_NAME.get(posixpath.basename(manifest), other)(files, manifest)
