"""Print the state below a home, and which of its XML files expat accepts: read_state.py HOME PATH..."""

import json
import sys
from pathlib import Path
from xml.parsers import expat

sys.path.insert(0, str(Path(__file__).parent.parent))

from agentpack_views import read_state  # noqa: E402


def expat_accepts(path: Path) -> bool:
    try:
        expat.ParserCreate(encoding="utf-8", namespace_separator="\1").Parse(path.read_bytes(), True)
    except expat.ExpatError:
        return False
    return True


home = Path(sys.argv[1])
state = read_state(home, sys.argv[2:])
accepted = {name: expat_accepts(home / name) for name in state if name.endswith(".expat.xml")}
# Strict encoding, since data/get could not send half a surrogate pair or a NaN.
sys.stdout.buffer.write(json.dumps({"state": state, "expat": accepted}, ensure_ascii=False, allow_nan=False).encode())
