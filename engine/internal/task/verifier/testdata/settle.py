"""Runs a verifier's wait for saves on a clock that skips ahead, and prints how each scenario ends.

Usage: settle.py VERIFY_PY ENGINE. The one check is that the file "saved" has the line "milk".
"""

import base64
import errno
import json
import sys
import tempfile
import types
from pathlib import Path
from unittest import mock

verifier = {"__file__": sys.argv[1]}
exec(Path(sys.argv[1]).read_text(encoding="utf-8"), verifier)


def run(stamps_at, fails_at=lambda now: False, locked_at=lambda now: False):
    clock = [0.0]

    def call(operation, params):
        if fails_at(clock[0]):
            raise verifier["Unreachable"]
        if operation == "read":
            return {"errno": errno.EAGAIN} if locked_at(clock[0]) else {"data": base64.b64encode(b"milk"), "last": True}
        return {name: {"kind": "file", "size": 4, "stamp": str(stamp)} for name, stamp in stamps_at(clock[0]).items()}

    def sleep(seconds):
        clock[0] += seconds

    skipping = types.SimpleNamespace(monotonic=lambda: clock[0], sleep=sleep)
    with mock.patch.dict(verifier, time=skipping), tempfile.TemporaryDirectory() as copies:
        try:
            grade, settled, cut = verifier["settle"](verifier["RemoteHome"](sys.argv[2], Path(copies), call))
        except verifier["Unreachable"]:
            return {"raised_at": clock[0]}
    return {"verdict": grade["checks"][0]["verdict"], "settled": settled, "cut": cut, "at": clock[0]}


def saved(now):
    return {"saved": 1}


scenarios = {
    "done": run(saved),
    "idle": run(lambda now: {}),
    "saved 8 s late": run(lambda now: {"saved": 1} if now >= 8 else {}),
    "a busy log": run(lambda now: {"saved": 1, "log": now}),
    "never at rest": run(lambda now: {"saved": now}),
    "one failed call": run(saved, lambda now: now == 1),
    "first calls fail": run(saved, lambda now: now < 2),
    "all later calls fail": run(saved, lambda now: now > 0),
    "passes, then locked in a save": run(lambda now: {"saved": now >= 1}, locked_at=lambda now: now >= 1),
    "locked at first": run(saved, locked_at=lambda now: now < 2),
    "always locked": run(saved, locked_at=lambda now: True),
    "saved, then deleted": run(lambda now: {"saved": 1} if now < 1 else {}),
    "no answer": run(saved, lambda now: True),
}
json.dump(scenarios, sys.stdout)
