"""Typed JSON views of an application's files: the state that data/get returns.

The agentpack engine makes the same views for listed checks, and the two agree on every sound file.
"""

import contextlib
import fcntl
import gzip
import hashlib
import io
import json
import math
import os
import re
import sqlite3
import stat
import tempfile
import time
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NoReturn
from xml.parsers import expat

MIB = 1 << 20

# Past these limits a view is truncated.
MAX_LINES = 5000
MAX_XML_NODES = 5000
MAX_XML_DEPTH = 64
MAX_TABLES = 64
MAX_ROWS = 500
MAX_ZIP_ENTRIES = 1000

# Past these limits a view is an error.
MAX_FILE_BYTES = 64 * MIB
MAX_PARSED_BYTES = 4 * MIB
MAX_TABLE_BYTES = 16 * MIB
MAX_INFLATED_BYTES = 16 * MIB
MAX_INFLATION = 100
MAX_ZIP_BYTES = 64 * MIB
MAX_JSON_DEPTH = 500
MAX_XML_NESTING = 10000

MAX_SAFE_INTEGER = 2**53 - 1
LOCK_WAIT_SECONDS = 0.25

Record = dict[str, Any]


class ViewError(Exception):
    """Why a file, table or member has no view."""


def read_state(home: Path, paths: list[str]) -> dict[str, Any]:
    """Return the record of each regular file at or below the home-relative paths. Links are not followed."""
    state: dict[str, Any] = {}
    for name in sorted({name for path in paths for name in _regular_files(home, path)}):
        # The application may delete a file at any moment.
        with contextlib.suppress(FileNotFoundError, NotADirectoryError):
            state[os.fsencode(name).decode(errors="replace")] = _read_file(home / name)
    return state


def _read_file(path: Path) -> Record:
    """Return the record of one file, or raise FileNotFoundError."""
    try:
        data = _read_bytes(path, "the file")
    except ViewError as error:
        return _failed(None, str(error))
    if data.startswith(_GZIP):
        return _gzip_record(path.name, data) | {"compression": "gzip"}
    if data.startswith(_SQLITE):
        return _sqlite_record(path, data)
    return _content_record(path.name, data)


def _regular_files(home: Path, owned: str) -> Iterator[str]:
    pending = [owned]
    while pending:
        name = pending.pop()
        with contextlib.suppress(OSError):
            mode = (home / name).lstat().st_mode
            if stat.S_ISDIR(mode):
                pending.extend(f"{name}/{child}" for child in os.listdir(home / name))
            elif stat.S_ISREG(mode):
                yield name


def _read_bytes(path: Path, what: str) -> bytes:
    try:
        # The flags guard against a file that became a link or a pipe after it was listed.
        with open(path, "rb", opener=lambda name, flags: os.open(name, flags | os.O_NOFOLLOW | os.O_NONBLOCK)) as file:
            size = os.fstat(file.fileno()).st_size
            if size > MAX_FILE_BYTES:
                raise ViewError(_larger_than(what, MAX_FILE_BYTES))
            return file.read(size)
    except (FileNotFoundError, NotADirectoryError):
        raise
    except OSError as error:
        raise ViewError(f"{what} cannot be read: {error.strerror}") from error


def _viewed(format: str, view: Any, truncated: bool = False) -> Record:
    return {"format": format, "view": view, "truncated": truncated}


def _failed(format: str | None, reason: str) -> Record:
    return {"format": format, "view": None, "error": reason}


def _larger_than(what: str, limit: int) -> str:
    return f"{what} is larger than {limit // MIB} MiB"


# Detection

_GZIP = b"\x1f\x8b\x08"
_SQLITE = b"SQLite format 3\0"
_ZIP = (b"PK\x03\x04", b"PK\x05\x06\0", b"PK\x06\x06", b"PK\x07\x08")
_NUL_WINDOW = 8192
# JavaScript's white space, which the formats are defined with.
_SPACE = " \t\n\v\f\r\xa0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff" + "".join(map(chr, range(0x2000, 0x200B)))


def _decode(data: bytes) -> str | None:
    try:
        if data.startswith((b"\xff\xfe", b"\xfe\xff")):
            text = data.decode("utf-16")
            return None if "\0" in text else text
        return None if b"\0" in data[:_NUL_WINDOW] else data.decode().removeprefix("\ufeff")
    except UnicodeDecodeError:
        return None


def _content_record(name: str, data: bytes) -> Record:
    """View bytes that are not decompressed any further."""
    if data.startswith(_SQLITE):
        return _failed("sqlite", "a database inside an archive or a compressed file is not read")
    if data.startswith(_ZIP):
        return _zip_record(data)
    text = _decode(data)
    if text is None:
        return _viewed("binary", None)
    lowered, start = name.encode(errors="replace").lower(), text.lstrip(_SPACE)
    record = None
    if lowered.endswith(b".json") or start.startswith(("{", "[")):
        record = _json_record(text, len(data))
    if record is None:
        is_markup = lowered.endswith((b".xml", b".xbel", b".plist", b".svg", b".ui")) or _XML_START.match(start)
        record = _xml_record(text) if is_markup else _key_file_record(text, len(data))
    return record or _text_record(text)


# Text and key files


def _lines(text: str) -> Iterator[str]:
    start = 0
    while (end := text.find("\n", start)) >= 0:
        yield text[start:end].removesuffix("\r")
        start = end + 1
    if start < len(text):
        yield text[start:]


def _text_record(text: str) -> Record:
    count = text.count("\n") + (text != "" and not text.endswith("\n"))
    lines = [line for _, line in zip(range(MAX_LINES), _lines(text), strict=False)]
    return _viewed("text", {"lines": lines, "line_count": count, "truncated": count > MAX_LINES}, count > MAX_LINES)


def _key_file_record(text: str, size: int) -> Record | None:
    if "[" not in text:
        return None
    groups: dict[str, dict[str, str]] = {}
    group = ""
    fits = size <= MAX_PARSED_BYTES
    for line in _lines(text):
        trimmed = line.strip(_SPACE)
        if not trimmed or trimmed[0] in "#;":
            continue
        if len(trimmed) > 2 and trimmed[0] == "[" and trimmed.find("]") == len(trimmed) - 1:
            group = trimmed[1:-1]
            if fits:
                groups.setdefault(group, {})
            continue
        key, equals, value = line.partition("=")
        key = key.strip(_SPACE)
        if not key or not equals:
            return None
        if fits:
            groups.setdefault(group, {})[key] = value.lstrip(" \t")
    if not group:
        return None
    if not fits:
        return _failed("keyfile", _larger_than("the key file", MAX_PARSED_BYTES))
    return _viewed("keyfile", {"groups": groups})


# JSON

_JSON_ESCAPE = re.compile(r"\\(?:u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F]..|(u[dD][89a-fA-F][0-9a-fA-F]{2})|.)")
_JSON_STRUCTURE = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"?|[\]}]|[\[{][ \t\r\n]*', re.DOTALL)


def _cut_at_depth_limit(text: str) -> str | None:
    """Return the text up to its first value that lies too deep, with the open brackets closed, if it has one."""
    if text.count("[") + text.count("{") <= MAX_JSON_DEPTH:
        return None
    closers: list[str] = []
    for match in _JSON_STRUCTURE.finditer(text):
        first = text[match.start()]
        if first in "[{":
            closers.append("]" if first == "[" else "}")
            if len(closers) > MAX_JSON_DEPTH and text[match.end() : match.end() + 1] not in ("", "]", "}"):
                return text[: match.end()] + "".join(reversed(closers))
        elif first != '"':
            if not closers:
                return None
            closers.pop()
    return None


def _significant_digits(literal: str) -> str:
    return literal.lower().partition("e")[0].replace(".", "").strip("-0")


def _exact_number(literal: str) -> float | None:
    """Return the number, unless reading it as a double and writing it again would alter it."""
    value = float(literal)
    if math.isinf(value) or (value == 0 and literal[0] == "-"):
        return None
    if literal.lstrip("-").isdigit():
        return int(value) if abs(value) <= MAX_SAFE_INTEGER else None
    if MAX_SAFE_INTEGER < abs(value) < 1e21 or _significant_digits(literal) != _significant_digits(repr(value)):
        return None
    return value


def _json_record(text: str, size: int) -> Record | None:
    inexact: list[str] = []

    def number(literal: str) -> float | None:
        value = None if inexact else _exact_number(literal)
        if value is None and not inexact:
            inexact.append(literal)
        return value

    def constant(name: str) -> NoReturn:
        raise ValueError(name)

    cut = _cut_at_depth_limit(text)
    try:
        if size > MAX_PARSED_BYTES:
            json.loads(cut or text, parse_int=len, parse_float=len, parse_constant=constant, object_pairs_hook=len)
            return _failed("json", _larger_than("the JSON", MAX_PARSED_BYTES))
        # Half a surrogate pair could not be sent as UTF-8.
        whole = _JSON_ESCAPE.sub(lambda escape: "\\ufffd" if escape[1] else escape[0], cut or text)
        view = json.loads(whole, parse_int=number, parse_float=number, parse_constant=constant)
    except ValueError:
        return None
    if cut:
        return _failed("json", f"the JSON is nested more than {MAX_JSON_DEPTH} levels deep")
    if inexact:
        return _failed("json", f"the number {inexact[0][:40]} cannot be read exactly as a double")
    return _viewed("json", view)


# XML

# A tag starts with a character that the fifth edition of XML 1.0 allows.
_XML_START = re.compile(
    "<(?:\\?xml|!DOCTYPE|[A-Z_a-z\xc0-\xd6\xd8-\xf6\xf8-\u02ff\u0370-\u037d\u037f-\u1fff\u200c\u200d\u2070-\u218f"
    "\u2c00-\u2fef\u3001-\ud7ff\uf900-\ufdcf\ufdf0-\ufffd\U00010000-\U000effff])"
)
# Its group finds an entity that is not built in. Where a DTD might define one, expat drops it in silence.
_XML_ENTITY = re.compile(r"<!--.*?-->|<!\[CDATA\[.*?]]>|<\?.*?\?>|(&(?!#|(?:lt|gt|amp|apos|quot);))", re.DOTALL)


@dataclass(slots=True)
class _OpenElement:
    preserve: bool
    children: list[Any] | None = None  # None when the element is cut
    has_element: bool = False
    has_text: bool = False


@dataclass
class _XMLReader:
    """Checks a whole document, and keeps the nodes that fit the budget."""

    nodes: int = 0
    root_offset: int = 0
    view: dict[str, Any] = field(default_factory=lambda: {"root": None, "truncated": False})
    open: list[_OpenElement] = field(default_factory=list)
    pieces: list[str] = field(default_factory=list)
    parser: expat.XMLParserType = field(default_factory=expat.ParserCreate)

    def read(self, text: str) -> dict[str, Any]:
        parser = self.parser
        parser.XmlDeclHandler = self._declaration
        parser.StartDoctypeDeclHandler = self._doctype
        parser.EntityDeclHandler = self._refuse
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self.pieces.append
        parser.StartCdataSectionHandler = self._end_text
        parser.EndCdataSectionHandler = self._add_text
        parser.CommentHandler = parser.ProcessingInstructionHandler = self._remark
        parser.Parse(text, True)
        # A parser that checks namespaces hides how names are written, so this takes a pass of its own.
        expat.ParserCreate(namespace_separator="\1").Parse(text, True)
        if "doctype" in self.view:
            body = text.encode()[self.root_offset :].decode()
            if any(found[1] for found in _XML_ENTITY.finditer(body)):
                self._refuse()
        return self.view

    def _refuse(self, *_: object) -> NoReturn:
        raise expat.ExpatError

    def _declaration(self, version: str, *_: object) -> None:
        if not re.fullmatch(r"1\.[0-9]+", version):
            self._refuse()

    def _doctype(self, name: str, system: str | None, public: str | None, _: object) -> None:
        self.view["doctype"] = {"name": name, "public_id": public, "system_id": system}

    def _remark(self, *_: object) -> None:
        self._end_text()
        if self.open:
            self._admit()

    def _admit(self) -> bool:
        """Count one node at the current depth, and say whether it is kept."""
        if len(self.open) <= MAX_XML_DEPTH and self.nodes < MAX_XML_NODES:
            self.nodes += 1
            return True
        self.view["truncated"] = True
        return False

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        self._end_text()
        if len(self.open) == MAX_XML_NESTING:
            raise ViewError(f"the XML is nested more than {MAX_XML_NESTING} levels deep")
        parent = self.open[-1] if self.open else None
        space = attributes.get("xml:space")
        element = _OpenElement(space == "preserve" if space else bool(parent and parent.preserve))
        if parent:
            parent.has_element = True
        else:
            self.root_offset = self.parser.CurrentByteIndex
        if self._admit():
            element.children = []
            node = {"name": name, "attributes": attributes, "children": element.children}
            if parent and parent.children is not None:
                parent.children.append(node)
            else:
                self.view["root"] = node
        self.open.append(element)

    def _end_text(self) -> None:
        if self.pieces:
            self._add_text()

    def _add_text(self) -> None:
        parent, content = self.open[-1], "".join(self.pieces)
        self.pieces.clear()
        parent.has_text = parent.has_text or content.strip(" \t\r\n") != ""
        if self._admit() and parent.children is not None:
            parent.children.append(content)

    def _end(self, _: str) -> None:
        self._end_text()
        element = self.open.pop()
        if element.children and element.has_element and not element.has_text and not element.preserve:
            # What strings there are only indent the child elements.
            element.children[:] = [child for child in element.children if not isinstance(child, str)]


def _xml_record(text: str) -> Record | None:
    try:
        view = _XMLReader().read(text)
    except expat.ExpatError:
        return None
    except ViewError as error:
        return _failed("xml", str(error))
    return _viewed("xml", view, view["truncated"])


# gzip and zip

_DAMAGE = (OSError, EOFError, ValueError, OverflowError, NotImplementedError, zlib.error, zipfile.BadZipFile)


def _gzip_record(name: str, data: bytes) -> Record:
    limit = min(len(data) * MAX_INFLATION, MAX_INFLATED_BYTES)
    try:
        content = gzip.GzipFile(fileobj=io.BytesIO(data)).read(limit + 1)
    except _DAMAGE:
        return _failed(None, "the gzip stream is damaged")
    if len(content) > limit:
        most = f"{MAX_INFLATED_BYTES // MIB} MiB or {MAX_INFLATION} times its size"
        return _failed(None, f"the gzip stream inflates to more than {most}")
    return _content_record(name, content)


def _refusal(member: zipfile.ZipInfo, spent: int) -> str | None:
    if member.flag_bits & 1:
        return "the member is encrypted"
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return f"the member uses compression method {member.compress_type}"
    if member.file_size > MAX_INFLATED_BYTES:
        return _larger_than("the member", MAX_INFLATED_BYTES)
    if member.file_size > member.compress_size * MAX_INFLATION:
        return f"the member inflates to more than {MAX_INFLATION} times its size"
    if spent + member.file_size > MAX_ZIP_BYTES:
        return f"the members together are larger than {MAX_ZIP_BYTES // MIB} MiB"
    return None


def _unzip(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes | None:
    # No compressor doubles its input; the bound stops members that share one endless stream of empty blocks.
    if member.compress_size <= 2 * member.file_size + 1024:
        with contextlib.suppress(*_DAMAGE), archive.open(member) as stream:
            content = stream.read(member.file_size + 1)
            return content if len(content) == member.file_size else None
    return None


def _zip_name(member: zipfile.ZipInfo) -> str:
    """Try UTF-8 even without its flag, which many writers of UTF-8 names do not set."""
    utf8_flag = 0x800
    if not member.flag_bits & utf8_flag:
        with contextlib.suppress(UnicodeError):
            return member.filename.encode("cp437").decode()
    return member.filename


def _zip_record(data: bytes) -> Record:
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
    except _DAMAGE:
        return _failed("zip", "the zip directory is damaged")
    members = [member for member in archive.infolist() if not member.filename.endswith("/")]
    entries, spent = [], 0
    for member in members[:MAX_ZIP_ENTRIES]:
        content, refusal = None, _refusal(member, spent)
        if refusal is None:
            # A damaged member counts too, or a thousand of them could each inflate to the limit.
            spent += member.file_size
            content = _unzip(archive, member)
        if content is None:
            inner = _failed(None, refusal or "the member is damaged")
        elif content.startswith(_ZIP):
            inner = _failed("zip", "an archive inside an archive is not read")
        else:
            inner = _content_record(_zip_name(member), content)
        entries.append(
            {
                "name": _zip_name(member),
                "size": member.file_size,
                "sha256": None if content is None else hashlib.sha256(content).hexdigest(),
                "format": inner["format"],
                "view": inner["view"],
                "view_error": inner.get("error"),
            }
        )
    truncated = len(members) > len(entries)
    return _viewed("zip", {"entries": entries, "entry_count": len(members), "truncated": truncated}, truncated)


# SQLite

# The tables in which FTS and R*Tree keep a virtual table's data. SQLite can tell only for the modules it has.
_SHADOW_SUFFIXES = "config content data docsize idx node parent rowid segdir segments stat".split()
# The bytes that a reader of a database locks, and that a writer must have to itself.
_SHARED_LOCK_START, _SHARED_LOCK_SIZE = 0x40000002, 510
_LOCKED = "the database is locked by a writer"
_HOT_JOURNAL = "the database has a hot journal: a write to it was not finished"
_TABLES = r"""SELECT CAST(name AS TEXT), coalesce(rootpage, 0) = 0 FROM sqlite_master
    WHERE type = 'table' AND name NOT LIKE 'sqlite\_%' ESCAPE '\' ORDER BY rowid"""
_CLUSTERED_INDEX = """SELECT name FROM pragma_index_list(?) AS list WHERE origin = 'pk'
    AND NOT EXISTS (SELECT 1 FROM pragma_index_xinfo(list.name) WHERE cid = -1)"""
# A message of SQLite's that is not UTF-8 reaches Python as the second of these.
_SQLITE_ERRORS = (sqlite3.Error, UnicodeDecodeError)


class _StoredText(bytes):
    """A TEXT value, which need not be UTF-8."""


def _sidecar(database: Path, suffix: str) -> bytes | None:
    path = database.with_name(database.name + suffix)
    with contextlib.suppress(OSError):
        if stat.S_ISREG(path.lstat().st_mode):
            return _read_bytes(path, f"the {suffix} file")
    return None


def _sqlite_record(path: Path, data: bytes) -> Record:
    hot = False
    try:
        wal, journal = _sidecar(path, "-wal"), _sidecar(path, "-journal")
        hot = journal is not None and journal[:1] not in (b"", b"\0")
        uses_wal = wal is not None or data[19:20] == b"\2"
        # Reading in place would leave -wal and -shm files behind, unless the application has made them.
        if uses_wal and (wal is None or not os.path.isfile(f"{path}-shm")):
            if hot:
                raise ViewError(_HOT_JOURNAL)
            with tempfile.TemporaryDirectory() as folder:
                return _read_database(_copy_database(path, Path(folder, "copy")))
        return _read_database(path)
    except ViewError as error:
        return _failed("sqlite", str(error))
    except _SQLITE_ERRORS as error:
        # SQLite's own messages vary with its version, so they stay out of a view.
        if str(error).startswith("database is locked"):
            return _failed("sqlite", _LOCKED)
        return _failed("sqlite", _HOT_JOURNAL if hot else "the database is damaged")
    except OSError as error:
        return _failed("sqlite", f"the database cannot be copied: {error.strerror}")


def _copy_database(path: Path, copy: Path) -> Path:
    deadline = time.monotonic() + LOCK_WAIT_SECONDS
    with path.open("rb") as file:
        while True:
            try:
                fcntl.lockf(file, fcntl.LOCK_SH | fcntl.LOCK_NB, _SHARED_LOCK_SIZE, _SHARED_LOCK_START)
                break
            except (BlockingIOError, PermissionError):
                if time.monotonic() > deadline:
                    raise ViewError(_LOCKED) from None
                time.sleep(0.01)
        copy.write_bytes(file.read(MAX_FILE_BYTES))
        Path(f"{copy}-wal").write_bytes(_sidecar(path, "-wal") or b"")
    return copy


def _name(stored: bytes) -> str:
    try:
        return stored.decode()
    except UnicodeDecodeError:
        raise ViewError("the name of a table or column is not UTF-8") from None


def _quote_name(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _read_database(path: Path) -> Record:
    uri = path.absolute().as_uri() + "?mode=ro&readonly_shm=" + ("1" if os.path.isfile(f"{path}-shm") else "0")
    with contextlib.closing(sqlite3.connect(uri, uri=True, timeout=LOCK_WAIT_SECONDS, isolation_level=None)) as db:
        db.text_factory = _StoredText
        db.execute("BEGIN")  # so that all tables show one moment
        names = _table_names(db)
        tables: dict[str, Any] = {}
        for name in names[:MAX_TABLES]:
            try:
                tables[name] = _read_table(db, name)
            except _SQLITE_ERRORS:
                tables[name] = {"error": "the table cannot be read"}
    left_out = len(names) > MAX_TABLES
    truncated = left_out or any(table.get("truncated") for table in tables.values())
    return _viewed("sqlite", {"tables": tables, "tables_truncated": left_out}, truncated)


def _table_names(db: sqlite3.Connection) -> list[str]:
    """List the tables that hold the user's rows."""
    listed = [(_name(name), is_virtual) for name, is_virtual in db.execute(_TABLES).fetchall()]
    shadows = {f"{name}_{suffix}" for name, is_virtual in listed if is_virtual for suffix in _SHADOW_SUFFIXES}
    return [name for name, is_virtual in listed if not is_virtual and name not in shadows]


def _table_columns(db: sqlite3.Connection, table: str) -> tuple[list[str], list[str]]:
    """Give a table's columns, and those of its primary key."""
    described = db.execute(f"PRAGMA table_xinfo({_quote_name(table)})").fetchall()
    fields = [(_name(name), key, hidden) for _, name, _, _, _, key, hidden in described]
    # Columns that are computed on reading are left out, so that no expression from the file is ever evaluated.
    columns = [name for name, _, hidden in fields if hidden != 2]
    return columns, [name for _, name in sorted((key, name) for name, key, _ in fields if key)]


def _stored_rows(db: sqlite3.Connection, table: str, columns: list[str], limit: int) -> sqlite3.Cursor:
    # Storage order: SQLite may otherwise scan a covering index, and NOT INDEXED does not stop it without a rowid.
    index = db.execute(_CLUSTERED_INDEX, [table]).fetchone()
    order = f"INDEXED BY {_quote_name(_name(index[0]))}" if index else "NOT INDEXED"
    selected = ", ".join("+" + _quote_name(column) for column in columns)
    return db.execute(f"SELECT {selected} FROM {_quote_name(table)} {order} LIMIT {limit}")


def _read_table(db: sqlite3.Connection, table: str) -> dict[str, Any]:
    columns, primary_key = _table_columns(db, table)
    rows: list[list[Any]] = []
    size, truncated = 0, False
    for values in _stored_rows(db, table, columns, MAX_ROWS + 1):
        if truncated := len(rows) == MAX_ROWS:
            break
        size += sum(map(_cell_size, values))
        if size > MAX_TABLE_BYTES:
            return {"error": _larger_than("the table", MAX_TABLE_BYTES)}
        rows.append([_cell(value) for value in values])
    return {"columns": columns, "primary_key": primary_key, "rows": rows, "truncated": truncated}


def _cell_size(value: object) -> int:
    """Stand in for a cell's length in JSON, which itself depends on the encoder."""
    if isinstance(value, bytes):
        return len(value) if isinstance(value, _StoredText) else 2 * len(value)
    return 8


def _cell(value: object) -> object:
    if isinstance(value, _StoredText):
        text = value.decode(errors="replace")
        return {"text": text, "bytes_hex": value.hex()} if "\ufffd" in text else text
    if isinstance(value, bytes):
        return {"blob_hex": value.hex()}
    if isinstance(value, int) and abs(value) > MAX_SAFE_INTEGER:
        return {"integer": str(value)}
    if isinstance(value, float):
        return {"inf": "Infinity", "-inf": "-Infinity", "-0.0": "-0"}.get(repr(value), value)
    return value
