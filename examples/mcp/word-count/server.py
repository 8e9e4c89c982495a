"""An MCP server with one tool. It uses the standard library alone, so that it runs on every platform."""

from __future__ import annotations

import argparse
import json
import re
import sys
from collections import Counter
from typing import Any

TOOL = {
    "name": "count_words",
    "description": "Count the words of a text, and list the most frequent",
    "inputSchema": {"type": "object", "properties": {"text": {"type": "string"}}, "required": ["text"]},
}


def count_words(text: str, top: int) -> str:
    words = re.findall(r"\w+", text.casefold())
    frequent = [f"{word}: {count}" for word, count in Counter(words).most_common(top)]
    return "\n".join([f"{len(words)} words", *frequent])


def answer(method: str, params: dict[str, Any], top: int) -> dict[str, Any]:
    if method == "initialize":
        server = {"name": "word_count", "version": "1.0.0"}
        return {"result": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": server}}
    if method == "ping":
        return {"result": {}}
    if method == "tools/list":
        return {"result": {"tools": [TOOL]}}
    if method != "tools/call":
        return {"error": {"code": -32601, "message": f"Unknown method {method}"}}
    text = params.get("arguments", {}).get("text")
    if params.get("name") != TOOL["name"] or not isinstance(text, str):
        return {"error": {"code": -32602, "message": "Call count_words with a text"}}
    return {"result": {"content": [{"type": "text", "text": count_words(text, top)}]}}


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--top", type=int, default=3)
    top = parser.parse_args().top
    # Bytes, since Windows would not decode stdin as UTF-8.
    for line in sys.stdin.buffer:
        request = json.loads(line)
        if "id" in request:
            reply = answer(request["method"], request.get("params", {}), top)
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)


if __name__ == "__main__":
    main()
