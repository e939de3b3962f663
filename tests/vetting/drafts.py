from retest.operations.add.draft import Draft
from retest.operations.add.vetting import vet
from retest.operations.project import Project

LINE = "Queries go through fetch_rows, in the data layer"


def vetted(repo, holds_while, text=LINE, **keys):
    """The verdict on a claim about a line of AGENTS.md."""
    keys = {"text": text, "source": "AGENTS.md", "holds_while": holds_while, **keys}
    with Project(repo.root) as project:
        return vet(project, Draft.of(project, "draft", keys))
