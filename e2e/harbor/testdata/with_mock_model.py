"""Runs a command while a mock of Anthropic's Messages API listens on loopback.

$PLAYS maps a part of a prompt to the inputs of the computer tool that the model gives for it, one in each turn.
A last input of the form {"say": TEXT} is its closing message.
"""

import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

PORT = 8765


def answer(request: dict[str, Any]) -> dict[str, Any]:
    prompt = json.dumps(request["messages"][0], ensure_ascii=False)
    (actions,) = [actions for part, actions in json.loads(os.environ["PLAYS"]).items() if part in prompt]
    turn = sum(message["role"] == "assistant" for message in request["messages"])
    reply = {"id": f"msg_{turn}", "type": "message", "role": "assistant", "model": request["model"]}
    reply["usage"] = {"input_tokens": 1, "output_tokens": 1}
    if turn >= len(actions) or "say" in actions[turn]:
        text = actions[turn]["say"] if turn < len(actions) else "Done."
        return reply | {"stop_reason": "end_turn", "content": [{"type": "text", "text": text}]}
    use = {"type": "tool_use", "id": f"toolu_{turn}", "name": "computer", "input": actions[turn]}
    return reply | {"stop_reason": "tool_use", "content": [use]}


class Model(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        body = json.dumps(answer(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
threading.Thread(target=ThreadingHTTPServer(("127.0.0.1", PORT), Model).serve_forever, daemon=True).start()
sys.exit(subprocess.run(sys.argv[1:]).returncode)
