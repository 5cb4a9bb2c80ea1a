"""A reply's body as JSON events that can be edited and sent on."""

import json
import re

from skillaudit.agents.clients.protocols.base import Json


class Events:
    """Server-sent events, or one JSON object. Raises ValueError for anything else."""

    def __init__(self, body: bytes, kind: str) -> None:
        self.kind = kind
        self._body, self._frames = body, list[tuple[list[str], str | Json]]()
        text = body.decode("utf-8-sig", errors="replace")
        self._is_stream = not text.lstrip().startswith("{")
        for frame in re.sub(r"\r\n?", "\n", text).split("\n\n") if self._is_stream else ():
            lines = frame.split("\n")
            data = "\n".join(line[5:] for line in lines if line.startswith("data:")).strip()
            others = [line for line in lines if line and not line.startswith("data:")]
            if data:
                self._frames.append((others, data if data == "[DONE]" else json.loads(data)))
        if not self._is_stream:
            self._frames.append(([], json.loads(text)))
        self.values = [data for _, data in self._frames if isinstance(data, dict)]
        if not self.values:
            raise ValueError("it holds no event")

    def encoded(self, *, edited: bool) -> bytes:
        """The server's own bytes, unless the values were edited."""
        if not edited:
            return self._body
        if not self._is_stream:
            return json.dumps(self.values[0]).encode()
        frames = (
            [*others, f"data: {data if data == '[DONE]' else json.dumps(data)}"]
            for others, data in self._frames
        )
        return "".join("\n".join(lines) + "\n\n" for lines in frames).encode()
