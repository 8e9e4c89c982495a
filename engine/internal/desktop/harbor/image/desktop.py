"""Runs the application in the agent's container.

desktop.py start            Seed the home, start the display and the application, and wait for its window.
desktop.py collect ARCHIVE  Wait for late saves, and pack the files that are to be graded.
desktop.py apply SOLUTION   Lay a solution over the home, for Harbor's oracle.
"""

import contextlib
import json
import os
import pwd
import shutil
import stat
import subprocess
import sys
import tarfile
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import agentpack_runtime

FOLDER = Path(__file__).absolute().parent
MANIFEST = json.loads((FOLDER / "app.json").read_bytes())
USER, HOME = "user", Path("/home/user")
SESSION = Path("/tmp/agentpack-session")
DCONF_DATABASE = ".config/dconf/user"
SQLITE_MAGIC = b"SQLite format 3\0"
# computer-1 tells its model this size, whatever the screen has.
SCREEN = "1024x900x24"
SESSION_TIMEOUT_S, PAUSE_S = 30, 0.1


def become_user() -> None:
    if os.getuid() == 0:
        sockets = Path("/tmp/.X11-unix")
        sockets.mkdir(exist_ok=True)
        sockets.chmod(0o1777)
        account = pwd.getpwnam(USER)
        os.initgroups(USER, account.pw_gid)
        os.setgid(account.pw_gid)
        os.setuid(account.pw_uid)
    # Not every back end passes the image's variables on to a command.
    os.environ.update(HOME=str(HOME), USER=USER, LOGNAME=USER, DISPLAY=":1", LANG="C.UTF-8", TZ="UTC")
    os.environ.update(XDG_RUNTIME_DIR=str(SESSION), DBUS_SESSION_BUS_ADDRESS=f"unix:path={SESSION}/bus")
    os.umask(0o022)
    os.chdir(HOME)


def spawn(name: str, *command: str) -> None:
    """Start a program that outlives this one."""
    with (SESSION / f"{name}.log").open("wb") as log:
        subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True)


def wait_for(name: str, what: str, done: Callable[[], bool], seconds: float = SESSION_TIMEOUT_S) -> None:
    deadline = time.monotonic() + seconds
    while not done():
        if time.monotonic() > deadline:
            said = (SESSION / f"{name}.log").read_text(errors="replace")[-4000:]
            sys.exit(f"Waited {seconds} s for {what}. The {name} printed:\n{said}")
        time.sleep(PAUSE_S)


def display_answers() -> bool:
    return subprocess.run(["xprop", "-root", "WM_NAME"], capture_output=True).returncode == 0


def start() -> None:
    become_user()
    if not SESSION.exists():
        SESSION.mkdir(mode=0o700)
        agentpack_runtime.seed_home()
        agentpack_runtime.write_dconf_once(SESSION)
        spawn("display", "Xvfb", ":1", "-screen", "0", SCREEN, "-nolisten", "tcp", "-noreset")
        spawn("bus", "dbus-daemon", "--session", "--nofork", f"--address=unix:path={SESSION}/bus")
        wait_for("display", "the display", display_answers)
        wait_for("bus", "the session bus", (SESSION / "bus").exists)
        # openbox announces itself before it can map windows, but runs this command only afterwards.
        spawn("window-manager", "openbox", "--startup", f"touch {SESSION}/managed")
        wait_for("window-manager", "the window manager", (SESSION / "managed").exists)
        spawn("application", "sh", str(FOLDER / "launch.sh"))
    window = f"a window of the class {MANIFEST['window_class']!r}; check `window_class`, or raise `ready_timeout`"
    wait_for("application", window, agentpack_runtime.main_window_is_open, MANIFEST["timeouts"]["ready"])


def graded_entries() -> Iterator[tuple[Path, os.stat_result]]:
    """List the owned paths and all below them, without following a link among them."""
    pending = [HOME / path for path in [DCONF_DATABASE, *MANIFEST["paths"]]]
    while pending:
        path = pending.pop()
        # The application runs on, and the temporary file of a save may vanish.
        with contextlib.suppress(FileNotFoundError, NotADirectoryError):
            status = path.lstat()
            if stat.S_ISDIR(status.st_mode):
                pending.extend(path.iterdir())
            yield path, status


def settle(seconds: float) -> None:
    """Wait until nothing has changed for this long, or for three times as long if something keeps changing."""
    began = changed = time.monotonic()
    last = None
    while (now := time.monotonic()) < min(changed + seconds, began + 3 * seconds):
        state = {path: (status.st_ino, status.st_size, status.st_mtime_ns) for path, status in graded_entries()}
        if state != last:
            last, changed = state, now
        time.sleep(2 * PAUSE_S)


def pack(archive: tarfile.TarFile, path: Path, status: os.stat_result) -> None:
    member = tarfile.TarInfo(str(path.relative_to(HOME)))
    member.mode = stat.S_IMODE(status.st_mode)
    if not stat.S_ISREG(status.st_mode):
        member.type = tarfile.DIRTYPE if stat.S_ISDIR(status.st_mode) else tarfile.SYMTYPE
        archive.addfile(member)
        return
    # A member's size comes before its content, so a file that is still growing is copied first.
    flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
    with open(os.open(path, flags), "rb") as content, tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(content, copy)
        member.size = copy.tell()
        copy.seek(0)
        archive.addfile(member, copy)


def collect(destination: Path) -> None:
    settle(MANIFEST["timeouts"]["settle"])
    unfinished = destination.with_suffix(".partial")
    with tarfile.open(unfinished, "w") as archive:
        for path, status in graded_entries():
            with contextlib.suppress(FileNotFoundError):
                pack(archive, path, status)
    unfinished.replace(destination)


def remove_database_logs(file: Path) -> None:
    """The running application may keep a log beside an SQLite database, which would be read into its replacement."""
    if file.is_file():
        with file.open("rb") as content:
            if content.read(len(SQLITE_MAGIC)) == SQLITE_MAGIC:
                for suffix in ("-wal", "-shm", "-journal"):
                    Path(f"{file}{suffix}").unlink(missing_ok=True)


def apply(solution: Path) -> None:
    change = json.loads((solution / "change.json").read_bytes())
    become_user()
    for name in change["deleted"]:
        if (HOME / name).is_dir():
            shutil.rmtree(HOME / name)
        else:
            (HOME / name).unlink(missing_ok=True)
    for name in change["folders"]:
        (HOME / name).mkdir(parents=True, exist_ok=True)
    for name in change["files"]:
        remove_database_logs(HOME / name)
    for name, source in change["files"].items():
        target = HOME / name
        target.parent.mkdir(parents=True, exist_ok=True)
        # The seed's file may be read-only.
        mode = target.stat().st_mode if target.exists() else 0o644
        target.unlink(missing_ok=True)
        shutil.copyfile(solution / source, target)
        target.chmod(mode)
    if change["dconf"]:
        agentpack_runtime.write_dconf(change["dconf"])


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["start"]:
            start()
        case ["collect", destination]:
            collect(Path(destination))
        case ["apply", solution]:
            apply(Path(solution))
        case _:
            sys.exit(__doc__)
