from retest.probes.base import no_shell
from retest.repo.view import Repo


def observe_files(probe, tree):
    return probe.observe(Repo(tree), no_shell)
