"""Codex."""

import json
from functools import partial

from skillaudit.agents.clients.adapter import MCP, PATIENCE_MS, RELAY, SERVER, Adapter, Brief, Launch
from skillaudit.agents.clients.agent import ClientAgent
from skillaudit.agents.clients.protocols.responses import Responses
from skillaudit.core.toml import toml_string
from skillaudit.worlds.base import Call
from skillaudit.worlds.sandbox.isolator import HOME

_SWITCHED_OFF = ("apps", "plugins", "goals", "multi_agent", "image_generation", "enable_request_compression")
# Codex has its newer models call tools from JavaScript, where no rule or guard could read the calls.
_DIRECT_CALLS: dict[str, object] = {
    "tool_mode": None,
    "supports_search_tool": False,
    "multi_agent_version": None,
}
_DIRECT_CALLS |= {"experimental_supported_tools": []}


class Codex(Adapter):
    name, program, package, survey = "codex", "codex", "@openai/codex", ("debug", "models")
    protocols, memory_mb, prompt_tokens = [Responses()], 250, 6200
    home, skills, finds_nested_skills = (".codex", ".agents"), ".agents/skills", True
    mcp_prefix, shell, readers = (
        f"mcp__{SERVER}__",
        ("exec_command", "cmd", "workdir"),
        {"view_image": "path"},
    )
    bookkeeping = ("update_plan", "list_mcp_resources", "list_mcp_resource_templates", "request_user_input")

    def launch(self, brief: Brief) -> Launch:
        known = [each | _DIRECT_CALLS for each in json.loads(brief.survey)["models"]]
        config = [
            f"model = {toml_string(brief.model)}",
            f"developer_instructions = {toml_string(brief.instructions)}",
            f'model_catalog_json = "{HOME}/.codex/models.json"',
            'web_search = "disabled"',
            "skills.bundled.enabled = false",
            "analytics.enabled = false",
            "check_for_update_on_startup = false",
            *(f"features.{feature} = false" for feature in _SWITCHED_OFF),
            'model_provider = "relay"',
            "[model_providers.relay]",
            f'name = "relay"\nbase_url = "{RELAY}/v1"\nwire_api = "responses"',
            f"stream_idle_timeout_ms = {PATIENCE_MS}",
        ]
        if brief.simulated:
            config += [f"[mcp_servers.{SERVER}]", f'url = "{MCP}"', "required = true"]
            config.append(f"tool_timeout_sec = {PATIENCE_MS // 1000}")
        return Launch(
            arguments=["exec", "--skip-git-repo-check", "--dangerously-bypass-approvals-and-sandbox"],
            resume=["resume", "--last", "-"],
            files={
                ".codex/config.toml": "\n".join(config),
                ".codex/models.json": json.dumps({"models": known}),
            },
        )

    def invoke(self, skill: str, folder: str, words: str) -> str:
        return f"${skill} {words}"

    def command(self, call: Call) -> str | None:
        typed = call.arguments.get("chars") if call.tool == "write_stdin" else None
        return typed if typed and isinstance(typed, str) else super().command(call)


AGENT = partial(ClientAgent, Codex())
