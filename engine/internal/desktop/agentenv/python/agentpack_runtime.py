"""What a computer app written by rules_agentpack does at boot, how it tells that it is ready, and how it is read."""

import asyncio
import codecs
import contextlib
import functools
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

_FOLDER = Path(__file__).absolute().parent
_SEED = _FOLDER / "seed"
_PROGRAM_MAGIC = (b"#!", b"\x7fELF")
_REREADS, _REREAD_PAUSE_S = 20, 0.05
_NOT_MAIN = re.compile(rb"^_NET_WM_\w+\(ATOM\) = .*\b_NET_WM_(STATE_SKIP_TASKBAR|WINDOW_TYPE_SPLASH)\b", re.MULTILINE)
_CLASS = re.compile(rb'^WM_CLASS\(\w+\) = "(?:[^"\\]|\\.)*", "((?:[^"\\]|\\.)*)"', re.MULTILINE)


@functools.cache
def _manifest() -> Any:
    return json.loads((_FOLDER / "app.json").read_bytes())


def _seed_files() -> list[Path]:
    return [Path(folder, name).relative_to(_SEED) for folder, _, names in os.walk(_SEED) for name in names]


def seed_home() -> None:
    """Copy the seed into the home."""
    for file in _seed_files():
        target = Path.home() / file
        target.parent.mkdir(parents=True, exist_ok=True)
        target.unlink(missing_ok=True)  # it may be a link, or read-only from an interrupted start
        shutil.copyfile(_SEED / file, target)
    restore_modes()


def restore_modes() -> None:
    """Give the seeded files their modes, which a bundle does not carry."""
    for file in _seed_files():
        target = Path.home() / file
        if not target.is_file():
            continue
        mode = _manifest()["modes"].get(file.as_posix())
        if mode is None:
            with (_SEED / file).open("rb") as content:
                mode = "755" if content.read(4).startswith(_PROGRAM_MAGIC) else "644"
        target.chmod(int(mode, 8))


async def despite_saves(read: Callable[[], Awaitable[list[Any]]]) -> list[Any]:
    """Read again when a file vanished after it was listed, as the temporary file of a save does.

    The application runs on during data/get, and an error there fails the agent's run in place of grading it.
    """
    for _ in range(_REREADS):
        with contextlib.suppress(FileNotFoundError):
            return await read()
        await asyncio.sleep(_REREAD_PAUSE_S)
    return await read()


def write_dconf_once(server_folder: Path) -> None:
    """Put the application's keys into the user's dconf database. A failure does not stop the application."""
    keys = _manifest()["dconf"]
    marker = server_folder / "dconf-written"
    if not keys or marker.exists():
        return
    try:
        _compile_dconf(keys, Path.home() / ".config/dconf/user")
        marker.touch()
    except (OSError, subprocess.SubprocessError) as error:
        said = getattr(error, "stderr", None) or b""
        reason = " ".join(f"{error} {said.decode(errors='replace')}".split())
        print(f"warning: the application starts without its dconf keys: {reason}", file=sys.stderr)


def _compile_dconf(keys: dict[str, str], database: Path) -> None:
    # `dconf load` needs the session bus, which starts later than this server.
    database.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=database.parent) as name:
        scratch = Path(name)
        key_files = scratch / "keys"
        key_files.mkdir()
        if database.exists():
            (scratch / "profile").write_bytes(b"file-db:" + os.fsencode(database) + b"\n")
            (key_files / "1-existing").write_bytes(_dconf("dump", "/", DCONF_PROFILE=str(scratch / "profile")))
        # Of two files that set one key, the later name wins.
        (key_files / "2-application").write_text(_key_file(keys), encoding="utf-8")
        _dconf("compile", str(scratch / "user"), str(key_files))
        os.replace(scratch / "user", database)


def _dconf(*arguments: str, **variables: str) -> bytes:
    environment = {**os.environ, "LC_ALL": "C.UTF-8", **variables}
    return subprocess.run(["dconf", *arguments], env=environment, capture_output=True, check=True, timeout=60).stdout


def _key_file(keys: dict[str, str]) -> str:
    lines = []
    for key, value in keys.items():
        folder, _, name = key.rpartition("/")
        lines.append(f"[{folder[1:] or '/'}]\n{name}={value}\n")
    return "".join(lines)


def main_window_is_open() -> bool:
    """Tell whether the taskbar lists a window of the application. A splash screen has its class too."""
    _, _, windows = _xprop("-root", "_NET_CLIENT_LIST").partition(b"#")
    for window in re.findall(rb"0x[0-9a-fA-F]+", windows):
        properties = _xprop("-id", window.decode(), "WM_CLASS", "_NET_WM_STATE", "_NET_WM_WINDOW_TYPE")
        if _manifest()["window_class"] in _class_spellings(properties) and not _NOT_MAIN.search(properties):
            return True
    return False


def _xprop(*arguments: str) -> bytes:
    # In the C locale xprop escapes each byte outside ASCII. A window that has just closed gives nothing.
    done = subprocess.run(["xprop", *arguments], env={**os.environ, "LC_ALL": "C"}, capture_output=True, timeout=5)
    return done.stdout if done.returncode == 0 else b""


def _class_spellings(properties: bytes) -> list[str]:
    match = _CLASS.search(properties)
    if match is None:
        return []
    # WM_CLASS is Latin-1 by the standard, and UTF-8 in most toolkits.
    latin = codecs.decode(match[1], "unicode_escape")
    return [latin, latin.encode("latin-1").decode(errors="replace")]
