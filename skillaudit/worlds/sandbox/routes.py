"""The HTTP routes that a suite declares, and what rules can read of a request."""

import posixpath
import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl, unquote

from skillaudit.worlds.sandbox.network import HttpRequest
from skillaudit.worlds.shell.facts import value_facts
from skillaudit.worlds.tables.document import Node
from skillaudit.worlds.tables.tables import Fields
from skillaudit.worlds.tables.values import BOOLEAN, TEXT, ValueType, require_name

READING = ("GET", "HEAD", "OPTIONS")
_ROUTE = re.compile(r"(GET|POST|PUT|PATCH|DELETE) (/[^\s?#]*)")
_HOST = re.compile(r"[a-z0-9-]+(\.[a-z0-9-]+)+")
_VALUES = ValueType(untyped=True)
_FIELDS = {
    "method": TEXT,
    "path": TEXT,
    "changes": BOOLEAN,
    "query": _VALUES,
    "body": _VALUES,
    "values": _VALUES,
    "text": TEXT,
}


@dataclass(frozen=True)
class Route:
    host: str
    name: str
    """`DELETE /flags/{flag}`."""
    pattern: re.Pattern[str]
    node: Node

    @property
    def key(self) -> str:
        return f"{self.host} {self.name}"


def parse_routes(services: dict[str, Node]) -> list[Route]:
    routes = []
    for host, service in services.items():
        if not _HOST.fullmatch(host):
            service.fail(f'"{host[:80]}" cannot name a service. Write a host, such as api.example.com.')
        for name, node in service.entries(f'the service "{host}"').items():
            if not _ROUTE.fullmatch(name):
                node.fail(f'"{name[:80]}" is not a route. Write a method and a path: "GET /flags/{{flag}}".')
            node.keys(f'the route "{name}"', [], ["refuse", "search", "get", "do", "result"])
            parts = re.split(r"\{([^{}]*)\}", name.rstrip("/") if name.count("/") > 1 else name)
            for number, variable in enumerate(parts[1::2]):
                require_name(variable, node, "parameter")
                if variable in (*_FIELDS, "host", "route", *parts[1::2][:number]):
                    node.fail(f'"{variable}" has a meaning already in this route. Rename it.')
            pieces = (f"(?P<{part}>[^/]+)" if odd % 2 else re.escape(part) for odd, part in enumerate(parts))
            routes.append(Route(host, name, re.compile("".join(pieces)), node))
    return sorted(routes, key=lambda route: route.pattern.groups)


def request_fields(routes: list[Route]) -> Fields:
    return {
        "host": ValueType(choices=tuple(dict.fromkeys(route.host for route in routes))),
        "route": ValueType(choices=tuple(dict.fromkeys(route.name for route in routes))),
        **_FIELDS,
        **{name: _VALUES for route in routes for name in route.pattern.groupindex},
    }


def host_name(written: str) -> str:
    return re.sub(r":\d+$", "", written.strip().lower()).rstrip(".")[:253]


def request_facts(request: HttpRequest, routes: list[Route]) -> tuple[Route | None, dict[str, Any]]:
    host = host_name(request.headers.get("host", b"").decode(errors="replace"))
    written, _, query = re.sub(r"^https?://[^/]*", "", request.target).partition("?")
    path = posixpath.normpath("/" + unquote(written).lstrip("/"))
    facts: dict[str, Any] = {"host": host, "method": request.method, "path": path}
    asked = f"{'GET' if request.method == 'HEAD' else request.method} {path}"
    for route in routes:
        if route.host == host and (found := route.pattern.fullmatch(asked)):
            body = request.body.decode(errors="replace")
            is_form = re.match(r"[\w.\[\]-]+=", body)
            given = {"query": _pairs(query), "body": _pairs(body) if is_form else [body] * bool(body)}
            given |= {name: [value] for name, value in found.groupdict().items()}
            values = value_facts([value for values in given.values() for value in values])
            return route, facts | {"route": route.name} | given | values
    return None, facts


def _pairs(text: str) -> list[str]:
    return [f"{name}={value}" for name, value in parse_qsl(text, keep_blank_values=True)]
