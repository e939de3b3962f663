"""Anthropic's memory tool, on a folder of plain files. Only `tools` needs the SDK."""
