from retest.derive.reading import Reading
from retest.instructions.markdown import parse_document
from retest.repo.files import WorkTree
from retest.repo.view import Repo


def findings(root, text, path="AGENTS.md", others=(), resolve_credential=None):
    documents = [parse_document(path, text), *(parse_document(*other) for other in others)]
    repo = Repo(WorkTree(root), [document.path for document in documents])
    return Reading(documents, [], repo).findings(resolve_credential)


def results(root, text, path="AGENTS.md", **options):
    """Each claim's result. Whether a program is installed is this machine's affair."""
    found = findings(root, text, path, **options)
    return {finding.claim: finding.result for finding in found if finding.kind != "program"}


def failing(root, text, path="AGENTS.md", **options):
    return [finding.claim for finding in findings(root, text, path, **options) if finding.fails]
