"""Compares a home with a task's solution."""

import base64
import errno
import itertools
import json
import posixpath
import re
import zlib
from collections.abc import Iterator

from agentpack_files import DCONF_DATABASE
from comparison import Comparison
from documents import Node, Reading, Unreadable, new_node
from homes import Home
from readers import read_document
from results import Json, Result, decided

from rules import AS_IN_GO

_MAX_SHOWN = 3
_KIND_NAMES = {"file": "a file", "folder": "a folder", "other": "a link or the like", "": "nothing"}
_LOCK_NAME = r"(?:^|/)(?:\.~lock\..*#|lu[0-9a-z]+\.tmp|#[^/]*#)$"
_BACKUP_NAME = r"(.*?)(?:(-wal|-shm|-journal|\.lock|\.lck)|~+|\.bak~?|\.orig|\.saved|\.tmp)"


def matches_solution(expectation: Json, home: Home) -> Result:
    attempts = []
    for outcome in expectation["solutions"]:
        attempts.append(list(itertools.islice(_home_differences(expectation, outcome, home), _MAX_SHOWN + 1)))
        if not attempts[-1]:
            return decided(True, "no difference")
    closest = min(attempts, key=len)
    shown = closest[:_MAX_SHOWN] + ["and more"] * (len(closest) > _MAX_SHOWN)
    return decided(False, "that it differs at " + "; ".join(shown))


def _difference(file: str, expected: str, saw: str, address: str = "") -> str:
    return f"{file}{address and ', '}{address}: expected {expected}, saw {saw}"


def _is_within(name: str, folder: str) -> bool:
    return not folder or (name + "/").startswith(folder + "/")


def _home_differences(expectation: Json, outcome: Json, home: Home) -> Iterator[str]:
    files, folders, require = outcome["files"], outcome["folders"], expectation["require"]

    def is_closed(name: str) -> bool:
        backup = re.fullmatch(_BACKUP_NAME, name, AS_IN_GO)
        return _is_within(name, expectation["path"]) and not (
            ("/." in "/" + name and "hidden_files" not in require)
            or _is_within(name, posixpath.dirname(DCONF_DATABASE))
            or any(re.match(pattern, name, AS_IN_GO) for pattern in expectation["free_files"])
            or re.search(_LOCK_NAME, name, AS_IN_GO)
            or (backup and backup[1] in files and (backup[2] or "backups" not in require))
        )

    # A change to any of these may change the verdict, however early this look ends.
    home.select(lambda name: name in files or name in folders or name.removesuffix("-wal") in files)
    closed = home.select(is_closed)
    for name, file in sorted(files.items()):
        there = home.kind(name)
        if not there and file["presence"] != "required":
            continue
        if file["presence"] == "absent":
            yield _difference(name, "nothing", _KIND_NAMES[there])
        elif there != "file" and (there or name != DCONF_DATABASE):
            yield _difference(name, "a file", _KIND_NAMES[there])
        else:
            yield from _file_differences(expectation, name, file, home)
    for name, presence in sorted(folders.items()):
        there = home.kind(name)
        if (presence == "required" and there != "folder") or (presence == "absent" and there):
            yield _difference(name, "a folder" if presence == "required" else "nothing", _KIND_NAMES[there])
    parents = set(map(posixpath.dirname, home.entries))
    for name in closed:
        there = home.kind(name)
        is_expected = name in files or (name in folders and (there == "folder" or folders[name] != "optional"))
        if not is_expected and name not in parents:
            yield _difference(name, "nothing", _KIND_NAMES[there])


def _actual_document(expectation: Json, name: str, file: Json, home: Home, has_wal: bool) -> Node:
    try:
        path = home.path(name)
    except OSError as error:
        if error.errno == errno.EFBIG:
            raise Unreadable(error.strerror) from None
        raise
    wal = path.with_name(path.name + "-wal").read_bytes() if has_wal else b""
    reading = Reading(expectation["require"], file["max_places"], file.get("size", ""), wal)
    return read_document(file["format"], path.read_bytes(), reading)


def _file_differences(expectation: Json, name: str, file: Json, home: Home) -> Iterator[str]:
    actual = new_node("document")
    if home.has_file(name):
        has_wal = home.has_file(name + "-wal") and home.entries[name + "-wal"]["size"] > 0
        if home.sha256(name) + (home.sha256(name + "-wal") if has_wal else "") in file.get("sha256", ()):
            return
        if "format" not in file:
            yield _difference(name, "the same bytes as in the solution", "other bytes")
            return
        try:
            actual = _actual_document(expectation, name, file, home, has_wal)
        except Unreadable as error:
            yield _difference(name, f"a file in {file['format']} format", f"that {error}")
            return
    comparison, attempts = Comparison(expectation["require"], file.get("rules", [])), []
    for key in file["documents"]:
        expected = json.loads(zlib.decompress(base64.b64decode(expectation["documents"][key])))
        attempts.append(list(itertools.islice(comparison.node(expected, actual, "", False), _MAX_SHOWN + 1)))
        if not attempts[-1]:
            return
    for address, wanted, saw in attempts[0]:
        yield _difference(name, wanted, saw, address)
