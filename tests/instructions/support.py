"""Instruction files, read the way a project reads them."""

import textwrap

from retest.instructions.directives import Extractor
from retest.instructions.loading import read_instructions
from retest.instructions.markdown import parse_document
from retest.model.config import Settings
from retest.repo.files import WorkTree


def read(repo, *extra, trusted=lambda path: False, **settings):
    return read_instructions(WorkTree(repo.root), Settings(**settings), extra, trusted)


def paths(instructions):
    return sorted(document.path for document in instructions.documents)


def parse(text, path="AGENTS.md"):
    return parse_document(path, textwrap.dedent(text).lstrip("\n"))


def rules_in(text, path="AGENTS.md"):
    return Extractor(parse(text, path)).directives()
