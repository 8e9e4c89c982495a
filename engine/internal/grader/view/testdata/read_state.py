"""Print the state below a home: read_state.py HOME PATH..."""

import json
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from agentpack_views import read_state  # noqa: E402

state = read_state(Path(sys.argv[1]), sys.argv[2:])
# Strict encoding, since data/get could not send half a surrogate pair or a NaN.
sys.stdout.buffer.write(json.dumps({"state": state}, ensure_ascii=False, allow_nan=False).encode())
