"""Lists and reads the files that an application owns, while it may still be changing them.

Names travel percent-encoded, because a file name need not be UTF-8 and JSON must be.
"""

import base64
import contextlib
import errno
import hashlib
import os
import stat
import urllib.parse
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any, BinaryIO

EXTENSION = "urn:agentpack:files/v1"

# No application owns the dconf database, but a task may be to change a key in it.
DCONF_DATABASE = ".config/dconf/user"
_PIECE_BYTES = 4 << 20


def _walk(home: Path, paths: list[str]) -> Iterator[tuple[str, os.stat_result | OSError]]:
    """Yield what is at or below the paths, entering no link. A folder that cannot be listed comes again as an error."""
    pending = list(paths)
    while pending:
        name = pending.pop()
        try:
            status = (home / name).lstat()
            yield name, status
            if stat.S_ISDIR(status.st_mode):
                pending.extend(f"{name}/{child}" for child in os.listdir(home / name))
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError as error:
            yield name, error


def _encoded(path: str | Path) -> str:
    return urllib.parse.quote(os.fsencode(path))


def listing(home: Path, paths: list[str]) -> dict[str, Any]:
    """Describe everything that is owned, by its name. A file's stamp changes whenever the file does."""
    entries: dict[str, Any] = {}
    for name, status in _walk(home, [*paths, DCONF_DATABASE]):
        entry = entries.setdefault(_encoded(name), {"kind": "other"})
        if isinstance(status, OSError):
            entry["errno"] = status.errno
        elif stat.S_ISDIR(status.st_mode):
            entry.update(kind="folder", mode=stat.S_IMODE(status.st_mode))
        elif stat.S_ISLNK(status.st_mode):
            with contextlib.suppress(OSError):  # It may just have gone.
                entry.update(target=_encoded(os.readlink(home / name)), home=_encoded(home))
        elif stat.S_ISREG(status.st_mode):
            stamp = f"{status.st_ino} {status.st_mtime_ns} {status.st_ctime_ns}"
            entry.update(kind="file", size=status.st_size, stamp=stamp, mode=stat.S_IMODE(status.st_mode))
    return entries


def _open(home: Path, paths: list[str], encoded_name: str) -> BinaryIO:
    name = PurePosixPath(os.fsdecode(urllib.parse.unquote_to_bytes(encoded_name)))
    for owned in [*paths, DCONF_DATABASE]:
        if name.is_relative_to(owned) and ".." not in name.parts:
            between = [folder for folder in name.parents if folder.is_relative_to(owned)]
            if not any((home / folder).is_symlink() for folder in between):
                # The flags guard against a file that became a link or a pipe after it was listed.
                return os.fdopen(os.open(home / name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb")
    raise FileNotFoundError(errno.ENOENT, "not an owned file")


def hashes(home: Path, paths: list[str], names: list[str]) -> dict[str, Any]:
    """Give the SHA-256 of each named file, or the number of the error that reading it met."""
    answers: dict[str, Any] = {}
    for name in names:
        try:
            digest = hashlib.sha256()
            with _open(home, paths, name) as file:
                while data := file.read(_PIECE_BYTES):
                    digest.update(data)
            answers[name] = {"sha256": digest.hexdigest()}
        except OSError as error:
            answers[name] = {"errno": error.errno}
    return answers


def piece(home: Path, paths: list[str], name: str, offset: int) -> dict[str, Any]:
    """Give a few megabytes of a file, so that its size decides nobody's memory use."""
    try:
        with _open(home, paths, name) as file:
            file.seek(offset)
            data = file.read(_PIECE_BYTES)
    except OSError as error:
        return {"errno": error.errno}
    return {"data": base64.b64encode(data).decode(), "last": len(data) < _PIECE_BYTES}


def readable_files(home: Path, paths: list[str]) -> list[str]:
    """List the owned files that this user may read."""
    return sorted(
        name
        for name, status in _walk(home, paths)
        if not isinstance(status, OSError) and stat.S_ISREG(status.st_mode) and os.access(home / name, os.R_OK)
    )
