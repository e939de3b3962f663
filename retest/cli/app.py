"""The top-level command. It imports a subcommand only to run it, so that help is instant."""

import os
from importlib import import_module
from typing import Any

import click

from retest import __version__

# A command is the function of its name in the module of its name, unless `_MODULES` says otherwise.
COMMANDS = {
    "Look": {
        "status": "List the rules and what is believed of each (default).",
        "show": "Tell one rule's story: reason, check and evidence.",
        "audit": "Check the claims in instruction files.",
        "census": "Count the rules that can be tested, and that lapsed.",
        "when": "Find the commit at which a rule's condition lapsed.",
        "replay": "Find what the hook missed, in agents' transcripts.",
        "report": "Write a report as HTML, Markdown or SARIF.",
    },
    "Test": {
        "sweep": "Re-test the rules that a policy picks, within a budget.",
        "run": "Re-test the rules named.",
        "fleet": "Sweep many repositories, and write one page for them all.",
        "prove": "Show that a check is able to fail.",
    },
    "Write checks": {
        "author": "Have your own agent write a check for each line.",
        "add": "Add a rule and its check to retest.toml, and run it.",
        "suggest": "Offer checks for the rules that have none written.",
        "trust": "Let a check reach past the default sandbox.",
    },
    "Decide": {
        "review": "Walk through the rules that need review.",
        "confirm": "Keep a rule, whatever the evidence so far.",
        "amend": "Reword a rule or a claim, and keep its check and history.",
        "withdraw": "Take a rule out of its instruction file.",
        "reinstate": "Put a withdrawn or amended rule back.",
        "supersede": "Record that another rule replaces this one.",
    },
    "Tune": {
        "simulate": "Compare the policies in a simulated world.",
        "tune": "Find the budget and settings that suit your rules.",
    },
    "Set up": {
        "demo": "Make a small project and really re-test it.",
        "doctor": "Check what works on this machine.",
        "schedule": "Print a set-up for cron, systemd or GitHub Actions.",
        "export": "Write the evidence as JSON Lines.",
        "import": "Merge evidence from another machine.",
        "mcp": "Serve an agent's tools for writing checks.",
        "hook": "Tell agents of lapses, and ask them for checks.",
    },
}
_SUMMARIES = {name: summary for group in COMMANDS.values() for name, summary in group.items()}
_MODULES = {
    **dict.fromkeys(("confirm", "amend", "withdraw", "reinstate", "supersede"), "decide"),
    **dict.fromkeys(("export", "import"), "exchange"),
}
_CHANGE_STATUS = {"sweep", "run", "add", "author", "import", *COMMANDS["Decide"]}

_EXAMPLES = """\b
Examples:
  retest demo                        see the whole loop on a small project
  retest sweep                       test this repository's rules; no set-up
  retest sweep --budget 10m --quiet  the same, from cron
  retest run use-venv --violate      break one rule on purpose, in a sandbox

\b
Shell completion (bash; likewise zsh and fish):
  eval "$(_RETEST_COMPLETE=bash_source retest)"
"""


def _start_logging(context: click.Context, _: click.Parameter, wanted: bool) -> None:
    if wanted and not context.resilient_parsing and not context.meta.get("retest.verbose"):
        from retest.cli.verbose import logging_to_stderr

        context.meta["retest.verbose"] = True
        context.find_root().with_resource(logging_to_stderr())


def _verbose_option(hidden: bool) -> click.Option:
    return click.Option(
        ["-v", "--verbose"],
        is_flag=True,
        expose_value=False,
        hidden=hidden,
        callback=_start_logging,
        help="Log each step and its time on stderr.",
    )


_VERBOSE_AFTER_COMMAND = _verbose_option(hidden=True)


class App(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_SUMMARIES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _SUMMARIES:
            return None
        module = import_module(f"retest.cli.{_MODULES.get(cmd_name, cmd_name)}")
        command: click.Command = getattr(module, "import_" if cmd_name == "import" else cmd_name)
        command.short_help = _SUMMARIES[cmd_name]
        if _VERBOSE_AFTER_COMMAND not in command.params:
            command.params.append(_VERBOSE_AFTER_COMMAND)
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in _SUMMARIES and not ctx.resilient_parsing:
            from difflib import get_close_matches

            if close := get_close_matches(args[0], _SUMMARIES, n=1):
                ctx.fail(f"No such command {args[0]!r}. Did you mean {close[0]!r}?")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, _SUMMARIES))
        for title, commands in COMMANDS.items():
            with formatter.section(title):
                for name, summary in commands.items():
                    formatter.write(f"  {name:{width}}  {summary}\n")

    def invoke(self, ctx: click.Context) -> Any:
        from retest.cli.failures import told_in_words

        with told_in_words():
            return super().invoke(ctx)


@click.group(
    cls=App,
    params=[_verbose_option(hidden=False)],
    invoke_without_command=True,
    epilog=_EXAMPLES,
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.option(
    "-C",
    "directory",
    metavar="DIR",
    type=click.Path(exists=True, file_okay=False),
    help="Run as if started in DIR.",
)
@click.version_option(__version__, message="retest %(version)s")
@click.pass_context
def app(context: click.Context, directory: str | None) -> None:
    """Re-test the rules in coding agents' instruction files and memory.

    A result is evidence, never a verdict: no sweep edits or withdraws a rule.
    """
    if directory:
        os.chdir(directory)
    if context.invoked_subcommand in _CHANGE_STATUS:
        from retest.hosts.hook.evidence.briefing import renew
        from retest.system.root import project_root

        context.call_on_close(lambda: renew(project_root(".")))
    if context.invoked_subcommand is None:
        from retest.cli.status import status

        context.invoke(status)
