"""What a computer app written by rules_agentpack does at boot and at a reset, and how it tells that it is ready."""

import codecs
import functools
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

_FOLDER = Path(__file__).absolute().parent
_SEED = _FOLDER / "seed"
_DCONF_DATABASE = ".config/dconf/user"
_INITIAL_DCONF = "initial-dconf.json"
_PROGRAM_MAGIC = (b"#!", b"\x7fELF")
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
    finish_seed()


def finish_seed() -> None:
    """Make the empty folders and the links, and set the modes, none of which a bundle carries as files."""
    for folder in _manifest()["folders"]:
        (Path.home() / folder).mkdir(parents=True, exist_ok=True)
    make_links(_manifest().get("links", {}))
    for file in _seed_files():
        target = Path.home() / file
        if not target.is_file():
            continue
        mode = _manifest()["modes"].get(file.as_posix())
        if mode is None:
            with (_SEED / file).open("rb") as content:
                mode = "755" if content.read(4).startswith(_PROGRAM_MAGIC) else "644"
        target.chmod(int(mode, 8))


def remove(path: Path) -> None:
    """Remove whatever is at a path, and follow no link."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def remove_links() -> None:
    """Take the seed's links out of the home, until finish_seed makes them again."""
    for name in _manifest().get("links", {}):
        if (Path.home() / name).is_symlink():
            (Path.home() / name).unlink()


def make_links(links: dict[str, str]) -> None:
    """Make symbolic links in the home. A reset may have left a copy in the place of one."""
    for name, target in links.items():
        link = Path.home() / name
        link.parent.mkdir(parents=True, exist_ok=True)
        remove(link)
        link.symlink_to(f"{Path.home()}{target[1:]}" if target.partition("/")[0] == "~" else target)


def write_dconf_once(server_folder: Path) -> None:
    """Put the application's keys into the user's dconf database. A failure does not stop the application."""
    initial = server_folder / _INITIAL_DCONF
    if not _manifest()["dconf_owned"] or initial.exists():
        return
    try:
        keys = _read_dconf() | _manifest()["dconf"]
        _compile_dconf(keys)
        initial.write_text(json.dumps(keys), encoding="ascii")
    except (OSError, subprocess.SubprocessError) as error:
        said = getattr(error, "stderr", None) or b""
        reason = " ".join(f"{error} {said.decode(errors='replace')}".split())
        print(f"warning: the application starts without its dconf keys: {reason}", file=sys.stderr)


def write_dconf(keys: dict[str, str]) -> None:
    """Set keys as the application would."""
    _change_dconf(list(keys), keys)


def restore_dconf(server_folder: Path) -> None:
    """Give the application's keys the values that they had at boot. Other programs' keys stay as they are."""
    if not _manifest()["dconf_owned"]:
        return
    write_dconf_once(server_folder)
    initial, now = json.loads((server_folder / _INITIAL_DCONF).read_bytes()), _read_dconf()
    changed = [key for key in initial.keys() | now.keys() if _owns_key(key) and initial.get(key) != now.get(key)]
    _change_dconf(changed, {key: initial[key] for key in changed if key in initial})


def _change_dconf(reset: list[str], written: dict[str, str]) -> None:
    try:
        # The dconf service keeps the database in memory, and would undo a change made behind its back.
        for key in reset:
            _dconf("reset", key)
        if written:
            _dconf("load", "/", stdin=_key_file(written).encode())
    except subprocess.CalledProcessError:
        # There is no session bus, and so no service either.
        _compile_dconf({key: value for key, value in _read_dconf().items() if key not in reset} | written)


def _owns_key(key: str) -> bool:
    return any(key == owned or (owned.endswith("/") and key.startswith(owned)) for owned in _manifest()["dconf_owned"])


def _read_dconf() -> dict[str, str]:
    database = Path.home() / _DCONF_DATABASE
    if not database.exists():
        return {}
    with tempfile.NamedTemporaryFile() as profile:
        Path(profile.name).write_bytes(b"file-db:" + os.fsencode(database) + b"\n")
        dump = _dconf("dump", "/", DCONF_PROFILE=profile.name).decode()
    keys, folder = {}, ""
    for line in filter(None, dump.split("\n")):
        if line.startswith("["):
            folder = "" if line == "[/]" else "/" + line[1:-1]
        else:
            name, _, value = line.partition("=")
            keys[f"{folder}/{name}"] = value
    return keys


def _compile_dconf(keys: dict[str, str]) -> None:
    # `dconf load` needs the session bus, which starts later than this server.
    database = Path.home() / _DCONF_DATABASE
    database.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=database.parent) as name:
        key_files = Path(name, "keys")
        key_files.mkdir()
        (key_files / "all").write_text(_key_file(keys), encoding="utf-8")
        _dconf("compile", f"{name}/user", str(key_files))
        os.replace(f"{name}/user", database)


def _dconf(*arguments: str, stdin: bytes = b"", **variables: str) -> bytes:
    environment = {**os.environ, "LC_ALL": "C.UTF-8", **variables}
    command = ["dconf", *arguments]
    return subprocess.run(command, input=stdin, env=environment, capture_output=True, check=True, timeout=60).stdout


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
