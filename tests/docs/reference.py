"""Writes docs/commands.md from the commands' own help: `make docs`."""

from pathlib import Path

import click

from retest.cli.app import COMMANDS, app

PAGE = Path(__file__).parents[2] / "docs/commands.md"
INTRODUCTION = """\
# Commands

Generated from `--help` by `make docs`. Any unique start of an id will do for the id, and so will
the rule's place, such as `AGENTS.md:12`. With `--json` a command prints one object on stdout, and
everything else on stderr.
"""


def sections(command, name, parent):
    context = click.Context(command, info_name=name, parent=parent)
    yield f"### {context.command_path}\n\n```text\n{command.get_help(context)}\n```\n"
    for inner_name, inner in getattr(command, "commands", {}).items():
        if not inner.hidden:
            yield from sections(inner, inner_name, context)


def page():
    root = click.Context(app, info_name="retest", terminal_width=80, **app.context_settings)
    parts = [INTRODUCTION, f"```text\n{app.get_help(root)}\n```\n"]
    for title, names in COMMANDS.items():
        parts.append(f"## {title}\n")
        for name in names:
            parts += sections(app.get_command(root, name), name, root)
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(page())
