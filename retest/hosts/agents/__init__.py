"""The user's own agent, run headless with retest's MCP server and nothing else."""

from collections.abc import Callable

from retest.hosts.agents.claude_code import ClaudeCode
from retest.hosts.agents.codex import Codex
from retest.hosts.agents.command import Command
from retest.operations.author.agent import Agent

__all__ = ["AGENTS", "ClaudeCode", "Codex", "Command"]

AGENTS: dict[str, Callable[[], Agent]] = {"claude-code": ClaudeCode, "codex": Codex}
