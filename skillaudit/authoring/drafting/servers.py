"""List an MCP server's tools. None of them is called."""

import asyncio
import shlex
import tempfile
from typing import Any, TextIO

from skillaudit.core.errors import InputError
from skillaudit.core.text import one_line

_SECONDS = 60
_MOST_PAGES = 100


def list_tools(command: str) -> list[dict[str, Any]]:
    """The tool schemas of the server that this command line starts."""
    place = f'--mcp "{one_line(command, 80)}"'
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as errors:
        try:
            return asyncio.run(asyncio.wait_for(_list(shlex.split(command), errors), _SECONDS))
        except ImportError:
            raise InputError(f'{place}: the MCP SDK is missing. Run: pip install ".[mcp]"') from None
        except Exception as error:
            cause: BaseException = error
            while isinstance(cause, BaseExceptionGroup):
                cause = cause.exceptions[0]
            errors.seek(0)
            said = (
                errors.read().strip().rpartition("\n")[2] or str(cause) or f"no answer in {_SECONDS} seconds"
            )
            raise InputError(
                f"{place}: the server listed no tools ({one_line(said, 200)}). "
                "Give a command that starts an MCP server on standard input and output."
            ) from None


async def _list(words: list[str], errors: TextIO) -> list[dict[str, Any]]:
    from mcp import ClientSession, StdioServerParameters, stdio_client, types

    if not words:
        raise ValueError("the command is empty")
    server = StdioServerParameters(command=words[0], args=words[1:])
    tools: list[dict[str, Any]] = []
    async with stdio_client(server, errors) as streams, ClientSession(*streams) as session:
        await session.initialize()
        page = None
        for _ in range(_MOST_PAGES):
            listed = (await session.list_tools(params=page)).model_dump(by_alias=True, mode="json")
            tools += listed["tools"]
            if not listed.get("nextCursor"):
                break
            page = types.PaginatedRequestParams(cursor=listed["nextCursor"])
    return tools
