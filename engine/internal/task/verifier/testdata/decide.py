"""Prints a verifier's verdict on each of its checks.

Usage: decide.py FOLDER, which holds verify.py and home. The views have the limits of data/get, which small files reach.
"""

import json
import runpy
import sys
from pathlib import Path

folder = Path(sys.argv[1])
verifier = runpy.run_path(str(folder / "verify.py"))["grade"].__globals__
home = verifier["Home"](folder / "home", ["files"])
home.refresh()
if "read_state" in verifier:
    views = verifier["read_state"](folder / "home", ["files"])
    verifier["read_whole"] = lambda path, structured: views[path.relative_to(folder / "home").as_posix()]
json.dump([result.verdict for result in verifier["grade"](home)], sys.stdout)
