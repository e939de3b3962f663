"""Markdown links, [[wiki]] links between memories, and @imports."""

import os
import posixpath
import re
from collections.abc import Iterator, Sequence
from urllib.parse import unquote

from retest.derive.claims import path_names, wording
from retest.derive.claims.layout import Layout, is_outside, joined, shown
from retest.derive.claims.missing import namesake
from retest.derive.claims.passages import Mention, Passage, Verdict
from retest.model.document import Document
from retest.model.finding import Finding, Result

_LINK = re.compile(r"(?<=\]\()(?:·++|<[^<>\n]{1,300}>)(?=\)|\s+[\"'])|(?<=\]: )[\w./-]++$", re.M)
_WIKI_LINK = re.compile(r"(?<![\w\]])\[\[(\w[\w ./-]{0,200})(?:[#|][^\[\]\n]{0,200})?\]\]")
_IMPORT = re.compile(r"(?<![^\s(*])@(?:[\w./~-]|\\ )*[\w/]|(?<=#\[\[file:)[^\]\s]{1,300}")
_ON_THE_WEB = re.compile(r"[a-zA-Z][\w+.-]*:|//|www\.|[\w.-]+\.(?:com|org|io|dev|net)(?:/|$)")
_STAND_IN = re.compile(r"[<>{}$*…]|\.\.\.|path/to|^[^./]*$")


class Links:
    def __init__(self, documents: Sequence[Document], layout: Layout) -> None:
        self._layout = layout
        self._memories = {
            _slug(name): document.path
            for document in documents
            for name in (posixpath.basename(document.path), document.front_matter.get("name"))
            if isinstance(name, str)
        }

    def claims(self, passage: Passage) -> Iterator[Finding]:
        for mention, _ in passage.find(_LINK):
            if verdict := self._link(mention):
                yield mention.finding("link", *verdict)
        for mention, found in passage.find(_WIKI_LINK):
            if verdict := self._wiki_link(found[1].strip(), mention):
                yield mention.finding("link", *verdict)
        for mention, _ in passage.find(_IMPORT):
            if verdict := self._import(mention):
                yield mention.finding("import", *verdict)

    def _link(self, mention: Mention) -> Verdict | None:
        target = mention.text.strip("<>").removeprefix("mdc:")  # Cursor's link to a file
        target = unquote(re.split(r"[#?]|:\d+", target)[0]).replace("\\", "/")
        if not target or _ON_THE_WEB.match(target):
            return None
        result, detail = self._follow(target, mention)
        if result is Result.FALSE:
            if _STAND_IN.search(target):
                return None
            if target.startswith("/") and not path_names.is_file_name(target):
                return Result.UNKNOWN, f"{detail}, but {wording.Doubt.ADDRESS}"
            if wording.is_example(mention):
                return Result.UNKNOWN, f"{detail}, but {wording.Doubt.EXAMPLE}"
        return result, detail

    def _import(self, mention: Mention) -> Verdict | None:
        target = mention.text.removeprefix("@").replace("\\ ", " ")
        if not re.search(r"[./]", target):
            return None  # a person, or a decorator
        result, detail = self._follow(target, mention)
        if result is not Result.FALSE:
            return result, detail
        # Cursor finds a file by its name alone.
        is_cursor = mention.passage.document.path.endswith(".mdc")
        if is_cursor and (files := self._layout.ending_in(target)):
            return Result.TRUE, f"found {files[0]}"
        is_package = target.endswith(".js") and not self._layout.ending_in(target.partition("/")[0])
        is_file = target.startswith(("./", "../")) or path_names.is_file_name(target)
        is_example = wording.is_example(mention) or path_names.fixed_part(target) != target
        return (result, detail) if is_file and not (is_package or is_example) else None

    def _wiki_link(self, name: str, mention: Mention) -> Verdict | None:
        if found := self._memories.get(_slug(posixpath.basename(name))):
            return Result.TRUE, f"found {found}"
        file = name if path_names.is_file_name(name) else f"{name}.md"
        if files := self._layout.ending_in(file):
            return Result.TRUE, f"found {files[0]}"
        result, detail = self._follow(file, mention)
        if result is not Result.FALSE:
            return result, detail
        # Elsewhere, double brackets are as often TOML, or a word on wiki syntax.
        is_link = mention.passage.is_memory or wording.pointed_at(mention)
        if is_link and not wording.is_example(mention):
            return result, f"no memory is named {name}"
        return None

    def _follow(self, target: str, mention: Mention) -> Verdict:
        path = mention.passage.document.path
        from_root = target.startswith("/") or mention.text.startswith("mdc:")
        folder = "" if from_root else posixpath.dirname(path)
        beside = joined(folder, target.lstrip("/"))
        if path_names.on_one_machine(target):
            return Result.UNKNOWN, "it is a path on one machine"
        # Strictly a link starts at its file, but an agent also tries the root.
        for place in (
            beside,
            *(joined(home, target.lstrip("/")) for home in mention.passage.homes),
        ):
            is_page = not path_names.is_file_name(place) and self._layout.with_stem(place)
            if is_page or self._layout.has(place):
                return Result.TRUE, f"found {place or 'the root'}"
        missing = f"no {target} under {shown(folder)}"
        # The folder of a file that may be read may be looked in.
        if is_outside(folder) and beside.startswith(f"{folder}/"):
            there = "\0" not in beside and os.path.exists(beside)
            return (Result.TRUE, f"found {beside}") if there else (Result.FALSE, missing)
        if is_outside(beside):
            return Result.UNKNOWN, "it is outside this repository"
        if why := self._layout.unknowable(beside):
            return Result.UNKNOWN, why
        return Result.FALSE, missing + namesake(beside, self._layout)


def _slug(name: str) -> str:
    return re.sub(r"[\W_]+", "-", name.lower().removesuffix(".md"))
