from retest.derive.claims import check_claims
from retest.instructions.markdown import parse_document
from retest.model.config import AuditSettings
from retest.repo.files import WorkTree


def findings(root, text, path="AGENTS.md", others=(), **options):
    documents = [parse_document(path, text), *(parse_document(*other) for other in others)]
    return check_claims(documents, WorkTree(root), AuditSettings(), **options)


def results(root, text, path="AGENTS.md", **options):
    """Each claim's result. Whether a program is installed is this machine's affair."""
    found = findings(root, text, path, **options)
    return {finding.claim: finding.result for finding in found if finding.kind != "program"}


def failing(root, text, path="AGENTS.md", **options):
    return [finding.claim for finding in findings(root, text, path, **options) if finding.fails]
