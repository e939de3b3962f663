"""The names under which hosts look for instructions."""

import re
from enum import StrEnum

TEXT_ENDINGS = (".md", ".mdc", ".markdown", ".mdx", ".txt")


class Form(StrEnum):
    CLAUDE = "claude"
    CLAUDE_RULE = "claude_rule"
    AGENTS = "agents"
    GEMINI = "gemini"
    CURSOR_RULE = "cursor_rule"
    COPILOT = "copilot"
    COPILOT_RULE = "copilot_rule"
    WINDSURF_RULE = "windsurf_rule"
    CLINE_RULE = "cline_rule"
    KIRO_RULE = "kiro_rule"
    CURSOR = "cursor"
    WINDSURF = "windsurf"
    MEMORY_INDEX = "memory_index"
    MEMORY = "memory"
    SKILL = "skill"
    SUBAGENT = "subagent"
    COMMAND = "command"


ON_DEMAND = (Form.SKILL, Form.SUBAGENT, Form.COMMAND)
HOST_HOME = (
    r"\.(?:agents?|augment|claude|cline|clinerules|codex|continue|cursor|devin|factory|gemini"
    r"|goose|junie|kilo|kilocode|kiro|opencode|pi|qwen|roo|trae|windsurf)"
)
_ENTRY = r"(?:[^/]+/)*(?!(?:(?i:readme)|AGENTS|CLAUDE|GEMINI)\.)[^/]+\.md"
_IN_A_SKILL = rf"(?<![^/])(?:(?:{HOST_HOME}|\.github)/skills?/[^/]+/|SKILL\.md$)"

# Wider than what each host loads, so that a misnamed file is found and can be pointed out.
_PATTERNS = {
    Form.SKILL: rf"(?:{HOST_HOME}|\.github)/skills?/(?:[^/]+/){{1,2}}SKILL\.md",
    Form.SUBAGENT: rf"(?:{HOST_HOME}/(?:agents?|droids)|\.github/(?:agents|chatmodes))/{_ENTRY}",
    Form.COMMAND: rf"{HOST_HOME}/(?:commands?|prompts|workflows)/{_ENTRY}"
    r"|\.github/prompts/.+\.prompt\.md",
    Form.CLAUDE_RULE: r"\.claude/rules/.+\.md",
    Form.CURSOR_RULE: r"\.cursor/rules/.+\.mdc?",
    Form.COPILOT: r"\.github/copilot-instructions\.md",
    Form.COPILOT_RULE: r"\.github/instructions/.+\.md",
    Form.WINDSURF_RULE: r"\.(?:windsurf|devin)/rules/.+\.md",
    Form.CLINE_RULE: r"(?:\.clinerules|\.cline/rules)/(?!workflows/|hooks/).+\.(?:md|txt)"
    r"|\.clinerules",
    Form.KIRO_RULE: r"\.kiro/steering/.+\.md",
    Form.CURSOR: r"\.cursorrules",
    Form.WINDSURF: r"\.windsurfrules|global_rules\.md",
    Form.CLAUDE: r"(?:\.claude/)?CLAUDE(?:\.local)?\.md|^(?i:claude\.md)",
    Form.AGENTS: r"AGENTS(?:\.override)?\.md|^(?i:agents\.md)",
    Form.GEMINI: r"(?:\.gemini/)?GEMINI\.md",
    Form.MEMORY_INDEX: r"(?:\.\w+/)?(?:\.?memor(?:y|ies)/)?MEMORY\.md",
    Form.MEMORY: r"\.claude/memory/.+\.md",
}
# Compiled at first use, since the hook imports this and seldom needs it.
_ANY_FORM = (
    "(?<![^/])(?:" + "|".join(f"(?P<{form}>{each})" for form, each in _PATTERNS.items()) + ")$"
)
_ENDINGS = (".md", ".MD", ".mdc", ".txt", "rules")


def form_of(path: str) -> Form | None:
    found = path.endswith(_ENDINGS) and re.search(_ANY_FORM, path)
    return Form(found.lastgroup) if found and found.lastgroup else None


def is_on_demand(path: str) -> bool:
    """Whether it is a subagent, a slash command, or part of a skill, wherever a link to it led.

    These load only when they are called for, and are often written for some other project.
    """
    return form_of(path) in ON_DEMAND or bool(re.search(_IN_A_SKILL, path))


def scope_of(path: str) -> str:
    """The folder that a file gives instructions for: `web` for `web/.cursor/rules/a.mdc`."""
    found = re.search(_ANY_FORM, path)
    return path[: found.start()].removesuffix("/") if found else path.rpartition("/")[0]
