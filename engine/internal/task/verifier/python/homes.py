"""The home that is graded: a folder on this machine, or that of a computer which is asked for what the checks need."""

import base64
import errno
import os
import urllib.parse
from collections.abc import Callable
from pathlib import Path
from typing import Any

from agentpack_files import hashes, listing
from results import Json

MAX_GRADED_BYTES = 256 << 20
SIDECAR_SUFFIXES = ("-wal", "-journal")


class Home:
    """The owned files at one moment. It notes what the checks look at, so that only changes to that delay a verdict."""

    def __init__(self, folder: Path, owned: list[str]) -> None:
        self.folder, self.owned = folder, owned
        self.entries: dict[str, Json] = {}
        self.names_seen: set[str] = set()
        self.selections: list[Callable[[str], bool]] = []

    def refresh(self) -> None:
        self.entries = {os.fsdecode(urllib.parse.unquote_to_bytes(name)): entry for name, entry in self._list().items()}

    def kind(self, name: str) -> str:
        """Say "file", "folder", "other" for such as a link, or "" if nothing is there.

        Raise OSError if a closed folder hides the answer, so that closing one does not count as deleting its files.
        """
        self.names_seen.add(name)
        nearest = name
        while nearest and nearest not in self.entries:
            nearest = nearest.rpartition("/")[0]
        entry = self.entries.get(nearest, {})
        if nearest != name or entry.get("kind") == "other":
            _answered(entry)
        return str(entry.get("kind", "")) if nearest == name else ""

    def has_file(self, name: str) -> bool:
        return self.kind(name) == "file"

    def select(self, wanted: Callable[[str], bool]) -> list[str]:
        self.selections.append(wanted)
        return sorted(filter(wanted, self.entries))

    def stamps(self) -> dict[str, str]:
        """Give a value that changes whenever something does that a check has looked at."""
        return {
            name: str(entry.get("stamp", entry["kind"]))
            for name, entry in self.entries.items()
            if name in self.names_seen or any(wanted(name) for wanted in self.selections)
        }

    def sha256(self, name: str) -> str:
        return str(_answered(self._hash(_encoded(name)))["sha256"])

    def path(self, name: str) -> Path:
        """Give a place where the file can be read, with what SQLite keeps beside it."""
        for part in [name, *(name + suffix for suffix in SIDECAR_SUFFIXES)]:
            if self.has_file(part) and self.entries[part]["size"] > MAX_GRADED_BYTES:
                raise OSError(errno.EFBIG, f"it is larger than the limit of {MAX_GRADED_BYTES >> 20} MiB")
            self._fetch(part)
        return self.folder / name

    def _list(self) -> Any:
        return listing(self.folder, self.owned)

    def _hash(self, encoded_name: str) -> Any:
        return hashes(self.folder, self.owned, [encoded_name])[encoded_name]

    def _fetch(self, name: str) -> None:
        """Do nothing, since the file is here already."""


class RemoteHome(Home):
    """A home behind the operations of agentpack_files. The folder holds copies of the files that were needed."""

    def __init__(self, folder: Path, call: Callable[[str, Json], Any]) -> None:
        super().__init__(folder, [])
        self.call = call
        self.fetched: dict[str, str] = {}

    def _list(self) -> Any:
        return self.call("list", {})

    def _hash(self, encoded_name: str) -> Any:
        return self.call("hash", {"names": [encoded_name]})[encoded_name]

    def _fetch(self, name: str) -> None:
        copy = self.folder / name
        # The names come from a computer that the agent controls.
        if not copy.resolve().is_relative_to(self.folder.resolve()):
            raise OSError(errno.EINVAL, "its name leaves the home")
        stamp = self.entries[name]["stamp"] if self.has_file(name) else ""
        if self.fetched.pop(name, "") != stamp:
            copy.unlink(missing_ok=True)
        if stamp and not copy.exists():
            copy.parent.mkdir(parents=True, exist_ok=True)
            with copy.open("wb") as file:
                piece: Json = {"last": False}
                while not piece["last"] and file.tell() <= MAX_GRADED_BYTES:
                    piece = _answered(self.call("read", {"name": _encoded(name), "offset": file.tell()}))
                    file.write(base64.b64decode(piece["data"]))
        self.fetched[name] = stamp


def _encoded(name: str) -> str:
    return urllib.parse.quote(os.fsencode(name))


def _answered(answer: Json) -> Json:
    if "errno" in answer:
        raise OSError(answer["errno"], os.strerror(answer["errno"]))
    return answer
