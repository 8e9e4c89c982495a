"""Print the state below a home, and which of its XML files expat accepts: read_state.py HOME PATH..."""

import json
import sys
from pathlib import Path
from xml.parsers import expat

sys.path.insert(0, str(Path(__file__).parent.parent))

from agentpack_views import read_state  # noqa: E402


def expat_error(data: bytes, namespace_separator: str | None) -> str | None:
    try:
        expat.ParserCreate(encoding="utf-8", namespace_separator=namespace_separator).Parse(data, True)
    except expat.ExpatError as error:
        return expat.ErrorString(error.code)
    return None


def expat_accepts(path: Path) -> bool | None:
    """Give no verdict on well-formed XML that breaks a rule of namespaces other than declaring its prefixes.

    The views apply only some of those rules, and expat applies all or none. view_test.go has examples of each.
    """
    data = path.read_bytes()
    error = expat_error(data, "\1")
    if error is None:
        return True
    if error == expat.errors.XML_ERROR_UNBOUND_PREFIX or expat_error(data, None):
        return False
    return None


home = Path(sys.argv[1])
state = read_state(home, sys.argv[2:])
accepted = {name: expat_accepts(home / name) for name in state if name.endswith(".expat.xml")}
# Strict encoding, since data/get could not send half a surrogate pair or a NaN.
sys.stdout.buffer.write(json.dumps({"state": state, "expat": accepted}, ensure_ascii=False, allow_nan=False).encode())
