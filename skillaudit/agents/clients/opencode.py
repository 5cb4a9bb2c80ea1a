"""OpenCode."""

import json
from functools import partial

from skillaudit.agents.clients.adapter import MCP, NO_KEY, PATIENCE_MS, RELAY, SERVER, Adapter, Brief, Launch
from skillaudit.agents.clients.agent import ClientAgent
from skillaudit.agents.clients.protocols.chat import Chat
from skillaudit.agents.clients.protocols.messages import Messages
from skillaudit.worlds.sandbox.isolator import HOME

_SWITCHED_OFF = ("MODELS_FETCH", "AUTOUPDATE", "LSP_DOWNLOAD", "DEFAULT_PLUGINS", "SHARE")


class OpenCode(Adapter):
    name, program, package, needs = "opencode", "opencode", "opencode-ai", {"rg": "ripgrep"}
    protocols, memory_mb, prompt_tokens, start_seconds = [Chat(), Messages()], 1100, 7300, 90
    home = (
        ".agents",
        ".npm",
        *(f"{top}/opencode" for top in (".config", ".cache", ".local/share", ".local/state")),
    )
    skills, finds_nested_skills = ".agents/skills", True
    mcp_prefix, loader, shell = f"{SERVER}_", ("skill", "name"), ("bash", "command", "workdir")
    readers, bookkeeping = {"read": "filePath", "glob": "path", "grep": "path"}, ("todowrite",)

    def launch(self, brief: Brief) -> Launch:
        denied = ["task", "webfetch", "websearch", *(["bash", "edit"] if brief.simulated else [])]
        server = {"type": "remote", "url": MCP, "oauth": False, "timeout": PATIENCE_MS}
        provider: dict[str, object] = {
            "npm": "@ai-sdk/openai-compatible" if isinstance(brief.protocol, Chat) else "@ai-sdk/anthropic",
            "options": {"baseURL": f"{RELAY}/v1", "apiKey": NO_KEY, "timeout": False},
            "models": {brief.model: {}},
        }
        own_skills = {"*": "allow", "customize-opencode": "deny"}
        config = {
            "provider": {"relay": provider},
            "model": f"relay/{brief.model}",
            "permission": {"*": "allow", **dict.fromkeys(denied, "deny"), "skill": own_skills},
            "mcp": {SERVER: server} if brief.simulated else {},
            "instructions": [f"{HOME}/.config/opencode/suite.md"],
            "snapshot": False,
        }
        return Launch(
            # With a title it asks the model for none.
            arguments=["run", "--title", "episode"],
            resume=["--continue"],
            environment={"npm_config_offline": "true"}
            | {f"OPENCODE_DISABLE_{each}": "1" for each in _SWITCHED_OFF},
            files={
                ".config/opencode/opencode.json": json.dumps(config),
                ".config/opencode/suite.md": brief.instructions,
            },
        )


AGENT = partial(ClientAgent, OpenCode())
