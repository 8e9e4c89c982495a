"""The views that checks read: those of data/get, with higher limits and past one oddity. whole.go is the same in Go."""

import re
from pathlib import Path

from agentpack_views import LIMITS, MAX_SAFE_INTEGER, MIB, Limits, Record, content_record, exact_number, read_file
from lenient import lenient_json, lenient_text

GRADING = Limits(
    lines=2_000_000,
    xml_nodes=2_000_000,
    xml_depth=200,
    tables=1000,
    rows=1_000_000,
    zip_entries=10_000,
    file_bytes=256 * MIB,
    parsed_bytes=64 * MIB,
    table_bytes=256 * MIB,
    inflated_bytes=64 * MIB,
    inflation=1000,
    zip_bytes=128 * MIB,
)
CUT_SHORT_REASON = (
    "a file past a limit of grading (2,000,000 lines or XML nodes, 200 XML levels, "
    "1,000,000 rows, 1,000 tables, 10,000 zip members)"
)
_STRING_OR_NUMBER = r'(?as)"[^"\\]*(?:\\.[^"\\]*)*"|-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?'
_BARE_KEY = r"(?am)^([ \t]*\w[\w.-]*)[ \t]*\r?$"
_last_view: dict[tuple[Path, bool, int], Record] = {}


def read_whole(path: Path, *, structured: bool) -> Record:
    """View a file. For a check with a pointer, JSON with comments and a key file with a bare key are not text."""
    # The checks of one file usually follow each other.
    key = (path, structured, path.stat().st_ctime_ns)
    if key not in _last_view:
        _last_view.clear()
        LIMITS.set(GRADING)
        _last_view[key] = _past_oddities(path, read_file(path), structured)
    return _last_view[key]


def _past_oddities(path: Path, record: Record, structured: bool) -> Record:
    kind = record["format"]
    is_odd = kind == "binary" or (kind == "json" and "error" in record) or (kind == "text" and structured)
    if not is_odd or "compression" in record or path.stat().st_size > GRADING.parsed_bytes:
        return record
    text, encoding = lenient_text(path.read_bytes())
    if not encoding:
        return record
    record = content_record(path.name, text.encode())
    if "error" not in record and not (record["format"] == "text" and structured):
        return record
    mended = content_record(path.name, re.sub(_STRING_OR_NUMBER, _exactly, lenient_json(text)).encode())
    if mended["format"] == "json":
        return mended
    mended = content_record(path.name, re.sub(_BARE_KEY, r"\1=", text).encode())
    return mended if mended["format"] == "keyfile" else record


def _exactly(match: re.Match[str]) -> str:
    """Rewrite a number that a view cannot hold: a long integer as SQLite's view has it, another as a double."""
    token = match[0]
    if token[0] == '"' or exact_number(token) is not None:
        return token
    if float(token) == 0:
        return "0"
    if token.lstrip("-").isdigit():
        return f'{{"integer": "{token}"}}'
    return f'"{token}"' if abs(float(token)) > MAX_SAFE_INTEGER else repr(float(token))
