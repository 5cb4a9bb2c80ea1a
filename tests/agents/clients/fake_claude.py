#!/usr/bin/python3
"""Stands in for Claude Code where a test needs a client that misbehaves. `FAULT` is filled in by the test."""

import json
import os
import sys
import time
import urllib.error
import urllib.request
from pathlib import Path

FAULT, VERSION = "", "1.0"


def post(path, body):
    request = urllib.request.Request(os.environ["ANTHROPIC_BASE_URL"] + path, json.dumps(body).encode())
    try:
        return urllib.request.urlopen(request).read().decode()
    except urllib.error.HTTPError as error:
        return f"HTTP {error.code} {error.read().decode()}"


def rpc(method, **parameters):
    return json.loads(post("/mcp", {"id": 1, "method": method, "params": parameters}))["result"]


if "--version" in sys.argv:
    sys.exit(print(VERSION))
if FAULT == "hangs":
    time.sleep(600)
skills = [] if FAULT == "hides-skills" else [each.name for each in Path.home().glob(".claude/skills/*")]
tools = [{"name": f"mcp__suite__{each['name']}", "input_schema": {}} for each in rpc("tools/list")["tools"]]
request = {
    "model": "scripted",
    "system": "\n".join([*(f"- {name}: Keep the ledger." for name in skills), str(dict(os.environ))]),
    "messages": [{"role": "user", "content": sys.stdin.read()}],
    "tools": tools[1:] if FAULT == "hides-tools" else tools,
}
if FAULT == "strays":
    hosted = [{"type": "web_search_20250305", "name": "web_search"}]
    others = [
        ("/v1/files", request),
        *(("/v1/messages", request | each) for each in ({"model": "other"}, {"tools": hosted})),
    ]
    request["system"] += str([post(*each)[:8] for each in others])
while FAULT == "spends":
    post("/v1/messages", request | {"tools": []})
while FAULT != "quits":
    lines = post("/v1/messages", request).splitlines()
    blocks = [json.loads(line[5:]).get("content_block", {}) for line in lines if line.startswith("data:")]
    if not (made := [each for each in blocks if each.get("type") == "tool_use"]) or FAULT == "leaves-calls":
        break
    results = []
    for each in made:
        name = each["name"].removeprefix("mcp__suite__")
        said = "Failed." if FAULT == "loses-calls" else rpc("tools/call", name=name)["content"]
        results.append({"type": "tool_result", "tool_use_id": each["id"], "content": said})
    request["messages"] += [{"role": "assistant", "content": made}, {"role": "user", "content": results}]
if FAULT == "crashes":
    sys.exit("Segmentation fault")
