"""Prints a verifier's verdict on each of its checks, with the bundle's own views of a home.

Usage: decide.py FOLDER, which holds verify.py, agentpack_views.py and home/files.
"""

import json
import runpy
import sys
from pathlib import Path

folder = Path(sys.argv[1])
verifier = runpy.run_path(str(folder / "verify.py"))
views = runpy.run_path(str(folder / "agentpack_views.py"))
# The state reaches a verifier as JSON.
state = json.loads(json.dumps(views["read_state"](folder / "home", ["files"])))
json.dump(
    [verifier["decide"](check, state.get(check["file"])).verdict for check in verifier["TASK"]["checks"]], sys.stdout
)
