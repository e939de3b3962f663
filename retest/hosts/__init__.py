"""The edges that coding agents talk to: an MCP server, a skill and hooks."""
