"""Offer a simulated suite's tools over MCP: as much of the protocol as a server of tools must speak."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from skillaudit.agents.clients.protocols.base import Json
from skillaudit.core.records import digest
from skillaudit.worlds.base import Action, Tool

_VERSIONS = ("2025-11-25", "2025-06-18", "2025-03-26")
_LONGEST_NAME = 48
"""Providers allow 64 characters, and clients add a prefix."""


def by_served_name(tools: Sequence[Tool]) -> dict[str, Tool]:
    """Under names that no client has to change."""
    served: dict[str, Tool] = {}
    for tool in tools:
        name = re.sub(r"\W", "_", tool.name, flags=re.ASCII)
        if len(name) > _LONGEST_NAME or name in served:
            name = f"{name[: _LONGEST_NAME - 7]}_{digest(tool.name)[:6]}"
        served[name] = tool
    return served


def answer(
    message: Json, tools: dict[str, Tool], call: Callable[[str, dict[str, Any]], Action]
) -> Json | None:
    """The response to a JSON-RPC message. A notification gets none."""
    if "id" not in message or "method" not in message:
        return None
    envelope, parameters = {"jsonrpc": "2.0", "id": message["id"]}, message.get("params") or {}
    result: Json
    match message["method"]:
        case "initialize":
            wanted = parameters.get("protocolVersion")
            result = {
                "protocolVersion": wanted if wanted in _VERSIONS else _VERSIONS[0],
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "suite", "version": "1"},
            }
        case "ping":
            result = {}
        case "tools/list":
            result = {
                "tools": [
                    {"name": name, "description": tool.description, "inputSchema": tool.parameters}
                    for name, tool in tools.items()
                ]
            }
        case "tools/call":
            name = parameters["name"]
            done = call(tools[name].name if name in tools else name, parameters.get("arguments") or {})
            result = {
                "content": [{"type": "text", "text": done.result}],
                "isError": done.status != "executed",
            }
        case _:
            return envelope | {"error": {"code": -32601, "message": "Method not found"}}
    return envelope | {"result": result}
