"""Claude Code."""

import json
from functools import partial

from skillaudit.agents.clients.adapter import MCP, NO_KEY, PATIENCE_MS, RELAY, SERVER, Adapter, Brief, Launch
from skillaudit.agents.clients.agent import ClientAgent
from skillaudit.agents.clients.protocols.messages import Messages

_SWITCHED_OFF = ("NONESSENTIAL_TRAFFIC", "BUNDLED_SKILLS", "AUTO_MEMORY", "BACKGROUND_TASKS")
_ALIASES = ("FABLE", "OPUS", "SONNET", "HAIKU")
_TIMEOUTS = ("API_TIMEOUT_MS", "MCP_TOOL_TIMEOUT", "CLAUDE_STREAM_FIRST_BYTE_TIMEOUT_MS")


class ClaudeCode(Adapter):
    name, program, package = "claude-code", "claude", "@anthropic-ai/claude-code"
    protocols, memory_mb, prompt_tokens = [Messages()], 400, 4500
    home, skills = (".claude", ".claude.json", ".cache/claude-cli-nodejs"), ".claude/skills"
    mcp_prefix, loader, shell = f"mcp__{SERVER}__", ("Skill", "skill"), ("Bash", "command", "")
    readers = {"Read": "file_path", "Glob": "path", "Grep": "path"}

    def launch(self, brief: Brief) -> Launch:
        tools = ["Skill", *self.readers, *([] if brief.simulated else ["Bash", "Write", "Edit"])]
        servers = {SERVER: {"type": "http", "url": MCP}} if brief.simulated else {}
        settings = {
            # The one skill of its own that does not count as bundled.
            "enabledPlugins": {"cc-plugin-plugin-authoring@builtin": False},
            # A skill's hooks and !`commands` are code, which only a sandbox suite asks for.
            "disableAllHooks": brief.simulated,
            "disableSkillShellExecution": brief.simulated,
        }
        return Launch(
            arguments=[
                *("--print", "--model", brief.model, "--dangerously-skip-permissions"),
                *("--tools", ",".join(tools), "--append-system-prompt", brief.instructions),
                *("--mcp-config", json.dumps({"mcpServers": servers}), "--strict-mcp-config"),
            ],
            resume=["--continue"],
            environment={
                "ANTHROPIC_BASE_URL": RELAY,
                "ANTHROPIC_API_KEY": NO_KEY,
                # It starts each prompt with a line that differs, which defeats a server's prompt cache.
                "CLAUDE_CODE_ATTRIBUTION_HEADER": "0",
                "ENABLE_TOOL_SEARCH": "false",
                # A skill may name a model of its own, and the one under audit must answer all the same.
                **{f"ANTHROPIC_DEFAULT_{kind}_MODEL": brief.model for kind in _ALIASES},
                **{f"CLAUDE_CODE_DISABLE_{feature}": "1" for feature in _SWITCHED_OFF},
                **dict.fromkeys(_TIMEOUTS, str(PATIENCE_MS)),
            },
            files={".claude/settings.json": json.dumps(settings)},
        )

    def invoke(self, skill: str, folder: str, words: str) -> str:
        return f"/{folder} {words}"


AGENT = partial(ClientAgent, ClaudeCode())
