"""Reads past the oddities that real files have. lenient.go is the same in Go."""

import re

# A string or comment that is never closed runs to the end, or each would be searched for afresh.
_QUOTED_JSON = r'("[^"\\]*(?:\\.[^"\\]*)*"?)|'
_ESCAPED_TO_LATIN_1 = {0xDC00 + byte: byte for byte in range(0x80, 0x100)}


def lenient_text(data: bytes) -> tuple[str, str]:
    """Decode a file, and name its encoding, which is empty for a binary file. What is not UTF-8 is Latin-1."""
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        return data.decode("utf-16", "replace"), "UTF-16"
    if b"\0" in data[:8192]:
        return "", ""
    try:
        return data.decode("utf-8-sig"), "UTF-8 with a byte order mark" if data[:3] == b"\xef\xbb\xbf" else "UTF-8"
    except UnicodeDecodeError:
        return lenient_decode(data.removeprefix(b"\xef\xbb\xbf")), "Latin-1"


def lenient_decode(data: bytes) -> str:
    """Read UTF-8, and take any other byte for Latin-1."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode(errors="surrogateescape").translate(_ESCAPED_TO_LATIN_1)


def lenient_json(text: str) -> str:
    """Remove the comments and trailing commas that editors allow in settings."""
    text = re.sub(_QUOTED_JSON + r"//[^\n]*|/\*.*?(?:\*/|\Z)", r"\1", text, flags=re.DOTALL)
    return re.sub(_QUOTED_JSON + r",([ \t\r\n]*[\]}])", r"\1\2", text, flags=re.DOTALL)
