"""The first process of a test container. It reads one JSON request on each line, and answers on one line."""

import base64
import json
import os
import pwd
import subprocess
import sys
import tempfile
import threading
from typing import Any

printing = threading.Lock()


def run(request: dict[str, Any]) -> None:
    user = pwd.getpwnam(request["user"] or "root")
    # The output goes to files, since a daemon would hold a pipe open.
    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        try:
            status = subprocess.run(
                ["bash", "-c", request["command"]],
                input=base64.b64decode(request["stdin"]),
                stdout=stdout,
                stderr=stderr,
                cwd=request["cwd"],
                env={**os.environ, "HOME": user.pw_dir, **request["env"]},
                timeout=request["timeout"],
                user=user.pw_uid,
                group=user.pw_gid,
                extra_groups=[],
            ).returncode
        except subprocess.TimeoutExpired:
            status = 124
        stdout.seek(0)
        stderr.seek(0)
        reply = [
            request["id"],
            status,
            base64.b64encode(stdout.read()).decode(),
            stderr.read().decode(errors="replace"),
        ]
    with printing:
        print(json.dumps(reply), flush=True)


for line in sys.stdin:
    threading.Thread(target=run, args=[json.loads(line)], daemon=True).start()
