"""Runs `VERIFIER --home HOME --json` for each home in a folder, and compiles the verifier only once."""

import contextlib
import io
import json
import sys
from pathlib import Path

verifier, folder = map(Path, sys.argv[1:])
code, verdicts = compile(verifier.read_text(encoding="utf-8"), verifier, "exec"), {}
for home in filter(Path.is_dir, folder.iterdir()):
    sys.argv, printed, status = [str(verifier), "--home", str(home), "--json"], io.StringIO(), 0
    try:
        with contextlib.redirect_stdout(printed):
            exec(code, {"__name__": "__main__", "__file__": str(verifier)})
    except SystemExit as stop:
        status = stop.code
    verdicts[home.name] = {"status": status, "checks": json.loads(printed.getvalue())["checks"]}
print(json.dumps(verdicts))
