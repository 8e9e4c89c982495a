"""Reads the tables of a SQLite database."""

import contextlib
import sqlite3
import tempfile
from pathlib import Path
from typing import Any

from agentpack_views import SQLITE_ERRORS, StoredText, ViewError, stored_rows, table_columns, table_names
from documents import NO_CHILDREN, Node, Reading, Unreadable, by_name, new_node, segment
from lenient import lenient_decode
from values import digest_of

_CONTENT_TABLES = """SELECT CAST(name AS TEXT) FROM sqlite_master
    WHERE type = 'table' AND rootpage > 0 AND name GLOB '*_content'"""
_DEFINITIONS = """SELECT CAST(name AS TEXT), CAST(sql AS TEXT) FROM sqlite_master
    WHERE type != 'table' AND sql IS NOT NULL"""


def read_sqlite(reading: Reading, data: bytes) -> list[Node]:
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "copy")
        copy.write_bytes(data)
        if reading.wal:
            Path(folder, "copy-wal").write_bytes(reading.wal)
        uri = copy.as_uri() + ("?mode=ro" if reading.wal else "?mode=ro&immutable=1")
        try:
            with contextlib.closing(sqlite3.connect(uri, uri=True)) as db:
                db.text_factory = StoredText
                names = {*table_names(db), *(name.decode() for (name,) in db.execute(_CONTENT_TABLES))}
                parts = {segment(name): _table_node(reading, db, name) for name in sorted(names)}
                for stored_name, statement in db.execute(_DEFINITIONS):
                    name = segment(lenient_decode(stored_name))
                    parts[name] = new_node("definition", name, lenient_decode(statement))
        except (ViewError, *SQLITE_ERRORS):
            raise Unreadable("it is not a SQLite database, or is damaged") from None
    return by_name(parts)


def _field(reading: Reading, value: Any) -> tuple[str, str]:
    if isinstance(value, bytes):
        reading.spend_bytes(len(value))
        return ("", lenient_decode(value)) if isinstance(value, StoredText) else ("literal", digest_of(value))
    return "number", f"{value:.15g}" if isinstance(value, float) else "" if value is None else str(value)


def _table_node(reading: Reading, db: sqlite3.Connection, table: str) -> Node:
    columns, key = table_columns(db, table)
    names, key_positions = [segment(column) for column in columns], [columns.index(column) for column in key]
    rows = []
    for values in stored_rows(db, table, columns, -1):
        reading.spend(len(values))
        fields = [_field(reading, value) for value in values]
        children = [
            ["field", name, *field, "", "", NO_CHILDREN]
            for name, field, value in zip(names, fields, values, strict=True)
            if value is not None
        ]
        name = segment(",".join(fields[position][1] for position in key_positions)) if key else ""
        order = name or "\n".join(text for _, text in fields)
        rows.append((order, ["record" if key else "item", name, "", "", "", "", children]))
    rows.sort(key=lambda row: row[0])
    return new_node("table", segment(table), ", ".join(columns), None, (row for _, row in rows))
