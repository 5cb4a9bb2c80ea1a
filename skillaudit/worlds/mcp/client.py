"""Start an MCP server in a fresh folder, talk to it through the official SDK, and stop it."""

import json
import logging
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping
from contextlib import ExitStack, asynccontextmanager, contextmanager, suppress
from pathlib import Path
from typing import Any, TextIO

import anyio
from anyio.from_thread import start_blocking_portal
from mcp import ClientSession, MCPError, StdioServerParameters, stdio_client, types

from skillaudit.core.errors import IncompleteError
from skillaudit.core.text import one_line
from skillaudit.worlds.base import Refusal, Tool
from skillaudit.worlds.mcp.server import Server

_MAX_TOOLS = 1000

# Without a handler, the SDK prints a traceback for each stray line of a server's output.
logging.getLogger("mcp").addHandler(logging.NullHandler())


class ServerError(IncompleteError):
    """The server failed, so what became of the call cannot be known."""


class Connection:
    """One run of a server. `connect` makes one."""

    def __init__(self, server: Server, stack: ExitStack) -> None:
        self._server = server
        folder = Path(
            stack.enter_context(tempfile.TemporaryDirectory(prefix="mcp-", ignore_cleanup_errors=True))
        )
        self._log = stack.enter_context(tempfile.TemporaryFile("a+", errors="replace"))  # noqa: SIM115
        server.furnish(folder)
        self._portal = stack.enter_context(start_blocking_portal())
        opening = self._portal.wrap_async_context_manager(_session(server, folder, self._log))
        try:
            self._session = opening.__enter__()
        except (OSError, ValueError) as error:
            raise self._error(f"could not be started ({error})") from None
        # The SDK's task groups would wrap an exception that passed through them.
        stack.callback(_close, opening)
        greeting = self._ask(self._session.initialize, "its start", server.start_timeout)
        self.identity = greeting["serverInfo"]

    def tools(self) -> list[Tool]:
        listed, cursor = list[dict[str, Any]](), None
        for _ in range(_MAX_TOOLS):
            params = types.PaginatedRequestParams(cursor=cursor) if cursor else None
            page = self._ask(
                lambda params=params: self._session.list_tools(params=params),  # type: ignore[misc]
                "the list of tools",
                self._server.start_timeout,
            )
            listed += page["tools"]
            if not (cursor := page.get("nextCursor")):
                return [_tool(each) for each in listed]
        raise self._error("lists its tools without end")

    def call(self, tool: str, arguments: Mapping[str, Any]) -> str:
        result = self._ask(
            lambda: self._session.call_tool(tool, dict(arguments)), tool, self._server.timeout, True
        )
        parts = [
            part.get("text") or part.get("resource", {}).get("text") or f"[{part['type']}]"
            for part in result["content"]
            if part.get("text") != ""
        ]
        structured = result.get("structuredContent")
        text = "\n".join(parts) or (json.dumps(structured, ensure_ascii=False) if structured else "Done.")
        if result.get("isError"):
            raise Refusal(text)
        return text

    def _ask(
        self, send: Callable[[], Awaitable[Any]], what: str, seconds: float, may_refuse: bool = False
    ) -> dict[str, Any]:
        async def in_time() -> Any:
            with anyio.fail_after(seconds):
                return await send()

        try:
            return dict(self._portal.call(in_time).model_dump(mode="json", by_alias=True, exclude_none=True))
        except TimeoutError:
            raise self._error(f"gave no answer to {what} within {seconds:g} s") from None
        except Exception as error:
            if may_refuse and isinstance(error, MCPError) and error.error.code == types.INVALID_PARAMS:
                raise Refusal(error.error.message) from None
            raise self._error(f"failed at {what} ({one_line(str(error), 200)})") from None

    def _error(self, cause: str) -> ServerError:
        self._log.seek(0)
        last = next((line for line in reversed(self._log.readlines()) if line.strip()), None)
        said = f" Its last message: {one_line(last, 200)}" if last else ""
        return ServerError(f"{self._server.place}: the MCP server {cause}.{said}")


@contextmanager
def connect(server: Server) -> Iterator[Connection]:
    """On leaving, the SDK closes the server's input, and kills its process group if it lingers."""
    with ExitStack() as stack:
        yield Connection(server, stack)


@asynccontextmanager
async def _session(server: Server, folder: Path, log: TextIO) -> AsyncIterator[ClientSession]:
    # The SDK passes on a few harmless variables such as PATH, and so no API key.
    parameters = StdioServerParameters(
        command=server.program, args=list(server.command[1:]), env=dict(server.env), cwd=folder
    )
    async with stdio_client(parameters, log) as streams, ClientSession(*streams) as session:
        yield session


def _close(opened: Any) -> None:
    # A server that died has been reported by the call that met it.
    with suppress(Exception):
        opened.__exit__(None, None, None)


def _tool(listed: Mapping[str, Any]) -> Tool:
    return Tool(
        name=listed["name"],
        description=listed.get("description", ""),
        parameters={"properties": {}, **listed["inputSchema"]},
        read_only=listed.get("annotations", {}).get("readOnlyHint") is True,
    )
