"""Gemini CLI."""

import json
from functools import partial

from skillaudit.agents.clients.adapter import MCP, NO_KEY, PATIENCE_MS, RELAY, SERVER, Adapter, Brief, Launch
from skillaudit.agents.clients.agent import ClientAgent
from skillaudit.agents.clients.protocols.gemini import Gemini

_ELSEWHERE = ("web_fetch", "google_web_search", "invoke_agent", "enter_plan_mode")
# Its shell stays, since `read_file` cannot reach a file that skills share.
_ACTING = ("write_file", "replace", "list_background_processes", "read_background_output")


class GeminiCli(Adapter):
    name, program, package = "gemini", "gemini", "@google/gemini-cli"
    protocols, memory_mb, prompt_tokens, start_seconds = [Gemini()], 500, 10600, 60
    home, skills = (".gemini",), ".gemini/skills"
    mcp_prefix, loader = f"mcp_{SERVER}_", ("activate_skill", "name")
    shell, bookkeeping = ("run_shell_command", "command", "dir_path"), ("update_topic", "write_todos")
    readers = {"read_file": "file_path"} | dict.fromkeys(
        ("list_directory", "glob", "grep_search"), "dir_path"
    )

    def launch(self, brief: Brief) -> Launch:
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False},
            "skills": {"disabled": ["skill-creator", "antigravity-support"]},
            "tools": {"exclude": [*_ELSEWHERE, *(_ACTING if brief.simulated else ())]},
            "mcpServers": {SERVER: {"httpUrl": MCP, "timeout": PATIENCE_MS}} if brief.simulated else {},
        }
        return Launch(
            arguments=["--yolo", "--model", brief.model],
            resume=["--resume", "latest"],
            environment={
                "GEMINI_API_KEY": NO_KEY,
                "GOOGLE_GEMINI_BASE_URL": RELAY,
                "GEMINI_CLI_TRUST_WORKSPACE": "true",
                "GEMINI_CLI_NO_RELAUNCH": "true",
            },
            files={".gemini/settings.json": json.dumps(settings), ".gemini/GEMINI.md": brief.instructions},
        )


AGENT = partial(ClientAgent, GeminiCli())
