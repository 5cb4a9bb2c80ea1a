"""Google's Gemini API."""

import json
from collections.abc import Iterator

from skillaudit.agents.clients.protocols.base import Json, Protocol, Streamed, StreamedCall
from skillaudit.models import ProposedCall


class Gemini(Protocol):
    name, provider = "Google's Gemini API", "google_genai"
    options = {
        "temperature": "generationConfig.temperature",
        "max_reply_tokens": "generationConfig.maxOutputTokens",
        "reasoning_effort": "generationConfig.thinkingConfig.thinkingLevel",
    }

    def route(self, path: str, request: Json, model: str) -> str | None:
        calls = [f"/v1beta/models/{model}:{verb}" for verb in ("streamGenerateContent", "generateContent")]
        return path if path in calls else None

    def base(self, url: str) -> str:
        return url.removesuffix("/v1").removesuffix("/v1beta")

    def authorization(self, key: str) -> dict[str, str]:
        return {"x-goog-api-key": key}

    def tools(self, request: Json) -> Iterator[Json]:
        for tool in request.get("tools") or ():
            for each in tool.get("functionDeclarations") or ():
                yield {"name": each["name"], "parameters": each.get("parametersJsonSchema") or {}}
            if tool.keys() - {"functionDeclarations"}:
                yield {}

    def results(self, request: Json) -> Iterator[tuple[str, str]]:
        for id_, answer in _parts(request, "functionResponse"):
            said = answer["response"].get("output") or answer["response"].get("error")
            yield id_, said if isinstance(said, str) else json.dumps(answer["response"])

    def restore(self, request: Json, call: ProposedCall, result: str) -> None:
        for kind, more in (("functionCall", {}), ("functionResponse", {"response": {"error": result}})):
            for id_, part in _parts(request, kind):
                if id_ == call.id:
                    part |= {"name": call.tool, **more}

    def read(self, events: list[Json]) -> Streamed:
        reply = Streamed()
        for event in events:
            reply.usage |= event.get("usageMetadata") or {}
            if (event.get("promptFeedback") or {}).get("blockReason"):
                reply.finish = "safety"
            for candidate in event.get("candidates") or ():
                reply.finish = candidate.get("finishReason") or reply.finish
                for part in (candidate.get("content") or {}).get("parts") or ():
                    if made := part.get("functionCall"):
                        call = StreamedCall(made.get("id"), made.get("name"), made.get("args"))
                        call.ids, call.names = [(made, "id")], [made]
                        reply.calls.append(call)
                    elif part.get("thought"):
                        reply.reasoning += part.get("text", "")
                    else:
                        reply.text += part.get("text", "")
        return reply


def _parts(request: Json, kind: str) -> Iterator[tuple[str, Json]]:
    for content in request["contents"]:
        for part in content.get("parts") or ():
            if found := part.get(kind):
                # Gemini CLI puts the tool's name before the id that it was given.
                yield found.get("id", "").removeprefix(f"{found['name']}__"), found
