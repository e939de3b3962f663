"""The user's own agent, run headless with retest's MCP server and nothing else."""

from collections.abc import Callable

from retest.hosts.agents.claude_code import ClaudeCodeAgent
from retest.hosts.agents.codex import CodexAgent
from retest.hosts.agents.command import CommandAgent
from retest.operations.author.agent import Agent

__all__ = ["AGENTS", "ClaudeCodeAgent", "CodexAgent", "CommandAgent"]

AGENTS: dict[str, Callable[[], Agent]] = {"claude-code": ClaudeCodeAgent, "codex": CodexAgent}
