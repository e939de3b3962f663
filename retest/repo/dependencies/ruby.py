"""Ruby: Gemfile, gemspecs and Gemfile.lock."""

import posixpath
import re
from collections.abc import Iterator

from retest.repo.dependencies.ranges import plain
from retest.repo.dependencies.reader import Files, Gap, Requirement, Resolved, checked
from retest.repo.ecosystems import ECOSYSTEMS
from retest.repo.paths import joined

_GEMSPEC = re.compile(r"/[\w.-]+\.gemspec$")
_CALL = re.compile(
    r"(?:^|[{|;]|\b(?:do|then|else) )[ \t]*(?:gem|\w+\.add_\w*dependency)[ (]+"
    r"""(?:(?:["']|%q<)(?P<name>[\w.-]+)["'>](?:\.freeze)?"""
    r"""(?P<ranges>(?:,\s*\[?["'][^"'\n]*["'](?!:| *=>)(?:\.freeze)?)*))?""",
    re.MULTILINE,
)
_INCLUDE = re.compile(r"^.*\b(?:eval_gemfile|(?:instance_)?eval)[ (].*", re.MULTILINE)
_READS_DATA = re.compile(r"\b(?:YAML|JSON)\.|\.read(?:lines)?\b|\brequire_relative\b")


def is_manifest(path: str) -> bool:
    return path.endswith(("/Gemfile", "/gems.rb")) or (
        path.endswith(".gemspec") and bool(_GEMSPEC.search(path))
    )


def declared(files: Files, manifest: str) -> Iterator[Requirement | Gap]:
    paths = [manifest]
    for path in paths:  # which grows by the files that they include
        code = re.sub(r"""(?m)(?:^|(?<=\s))#(?!\{).*""", "", files.text(path))
        for call in _CALL.finditer(code):
            if call["name"]:
                range = ", ".join(re.findall(r"""["']([^"']*)["']""", call["ranges"]))
                # Any line of Ruby may lie in a branch that was not taken.
                yield Requirement(call["name"], range, manifest, plain, is_conditional=True)
            else:
                cause = f"{path} works out the name of a gem by running code"
                yield Gap(path, cause, None if _READS_DATA.search(code) else code)
        for line in _INCLUDE.findall(code):
            names = re.findall(r"""["'](?:#\{__dir__\}/)?([\w./-]+)["']""", line)
            # `File.expand_path("../x", __FILE__)` starts from the file, and not from its folder.
            start = path if "path(" in line and ", __FILE__" in line else posixpath.dirname(path)
            named = [joined(start, name) for name in names]
            paths += [each for each in named if each in files.tree.files and each not in paths]
            if not named:
                yield Gap(path, f"{path} includes a file whose name it works out by running code")


def resolve(files: Files, required: Requirement) -> list[Resolved]:
    entry = re.compile(rf"(?m)^    {re.escape(required.name)} \((\d[^)-]*)")
    paths = files.locks_over(required.folder, *ECOSYSTEMS["ruby"].lock_files)
    return [
        checked(required, [(v, path) for path in paths for v in entry.findall(files.text(path))])
    ]
