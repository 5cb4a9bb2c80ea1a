"""A YAML suite whose tools are those of an MCP server."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

from jsonschema import Draft202012Validator, SchemaError
from jsonschema.validators import validator_for

from skillaudit.core.errors import InputError
from skillaudit.core.records import digest
from skillaudit.core.text import one_line
from skillaudit.suites.base import Request
from skillaudit.suites.declarative.suite import YamlSuite
from skillaudit.suites.simulation import Simulation, find_tool
from skillaudit.worlds.base import Action, Tool, World
from skillaudit.worlds.mcp.client import Connection, ServerError, connect
from skillaudit.worlds.mcp.server import Server, parse_server
from skillaudit.worlds.mcp.tools import ServedTool
from skillaudit.worlds.tables.document import Node


def load_mcp_suite(text: str, node: Node) -> "McpSuite":
    """Start the server that `node` describes once, to list its tools."""
    server = parse_server(node)
    try:
        with connect(server) as connection:
            tools, identity = {tool.name: tool for tool in connection.tools()}, connection.identity
    except ServerError as error:
        raise InputError(
            f"{error}\nCheck the command, and list the files that it needs under `files`."
        ) from None
    if chosen := node.entries("server").get("tools"):
        tools = {
            name: tools[name] for item in chosen.items() if (name := item.choice("tool", tools, "the server"))
        }
    for tool in tools.values():
        try:
            validator_for(tool.parameters, Draft202012Validator).check_schema(tool.parameters)
        except SchemaError as error:
            node.fail(
                f'the schema of "{tool.name}" is not valid ({one_line(error.message, 200)}). Correct it.'
            )
    return McpSuite(text, node.file, server, tuple(tools.values()), digest(server.fingerprint, identity))


class McpSuite(YamlSuite):
    """Grading reads the recorded calls, and starts no server."""

    def __init__(self, text: str, file: str, server: Server, tools: Sequence[Tool], code: str) -> None:
        self._server, self._server_code = server, code
        self._served = {tool.name: ServedTool.of(tool) for tool in tools}
        super().__init__(text, file, self._served)

    def __reduce__(self) -> tuple[Any, ...]:
        return McpSuite, (*self._source, self._server, self.tools, self._server_code)

    @contextmanager
    def open(self, request: Request) -> Iterator[World]:
        with ExitStack() as stack:
            yield _ServerWorld(self._server, self._served, stack)

    def parts(self, world: Simulation, action: Action) -> tuple[Sequence[Action], str | None]:
        tool = self._served.get(action.tool) if action.status == "executed" else None
        blind = tool.unreadable(action.arguments) if tool else []
        return [action], f'the rules cannot read "{blind[0]}" in a call of {action.tool}.' if blind else None

    def fingerprint(self, request: Request) -> str:
        return self._server_code


class _ServerWorld:
    """The server starts at the first call, so an episode that makes none costs no process."""

    def __init__(self, server: Server, tools: Mapping[str, ServedTool], stack: ExitStack) -> None:
        self._server, self._tools, self._stack = server, tools, stack
        self._connection: Connection | None = None

    def validate(self, tool: str, arguments: Mapping[str, Any]) -> dict[str, Any]:
        return find_tool(self._tools, tool).check(arguments)

    def execute(self, tool: str, arguments: Mapping[str, Any]) -> str:
        self._connection = self._connection or self._stack.enter_context(connect(self._server))
        return self._connection.call(tool, arguments)
