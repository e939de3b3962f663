"""The fenced examples in the manual."""

from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def fences(page):
    """Each example's language, the file that it is of (or None), and its text."""
    for token in MarkdownIt().parse(page.read_text()):
        if token.type == "fence":
            language, _, file = token.info.partition(" ")
            yield language, file or None, token.content


def examples(language, pages=PAGES):
    return [text for page in pages for found, _, text in fences(page) if found == language]
