"""Runs the application in the agent's container.

desktop.py start [TAR]     Seed the home, start the display and the application, and wait for its window.
                           TAR is the task's own start, which is laid over the seed.
desktop.py apply SOLUTION  Lay a solution over the home, for Harbor's oracle.
"""

import json
import os
import pwd
import shutil
import subprocess
import sys
import tarfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

import agentpack_runtime

FOLDER = Path(__file__).absolute().parent
MANIFEST = json.loads((FOLDER / "app.json").read_bytes())
USER, HOME = "user", Path("/home/user")
SESSION = Path("/tmp/agentpack-session")
PARTIAL_ARCHIVE = Path("/var/lib/agentpack/home.tar.partial")
SQLITE_MAGIC = b"SQLite format 3\0"
# computer-1 tells its model this size, whatever the screen has.
SCREEN = "1024x900x24"
SESSION_TIMEOUT_S, PAUSE_S = 30, 0.1


def shut_ways_to_root() -> None:
    """Undo what E2B adds to an image: sudo for our account, no password for root, and an open /usr/local."""
    if (sudoers := Path("/etc/sudoers")).exists():
        with sudoers.open("a") as rules:
            rules.write(f"\n{USER} ALL=(ALL:ALL) !ALL\n")  # The last rule that matches decides.
    subprocess.run(["/usr/sbin/usermod", "--lock", "root"], check=True)
    # Harbor runs commands as root, and those are looked up in /usr/local first.
    subprocess.run(["/bin/chmod", "-R", "go-w", "/usr/local"], check=True)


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


def take_start(archive: Path) -> tarfile.TarFile:
    """Open the task's own start and remove it from the home. Only root may be able to read it."""
    if not archive.exists():
        sys.exit(f"The task's own start did not arrive at {archive}. Use a back end that uploads environment/.")
    opened = tarfile.TarFile(archive, encoding="utf-8")
    archive.unlink()
    return opened


def lay_start(archive: tarfile.TarFile) -> list[str]:
    """Lay the task's own start over the seeded home, and return the command that launches the application."""
    settings = archive.extractfile("start.json")
    assert settings is not None
    change = json.load(settings)
    delete_and_make_folders(change)
    for member in archive:
        if member.name.startswith("home/") and (content := archive.extractfile(member)):
            is_program = content.read(4).startswith((b"#!", b"\x7fELF"))
            content.seek(0)
            replace_file(HOME / member.name.removeprefix("home/"), content, 0o755 if is_program else 0o644)
    return ["sh", "-c", change["launch"]]


def start(own: Path | None) -> None:
    archive = take_start(own) if own and not SESSION.exists() else None
    if os.getuid() == 0 and not SESSION.exists():
        shut_ways_to_root()
        # This keeps room for the collector to say that the agent has filled the disk.
        PARTIAL_ARCHIVE.write_bytes(b" " * 4096)
    services = None
    if "services" in MANIFEST and not SESSION.exists():
        services = subprocess.Popen([sys.executable, "-EsB", FOLDER / "services.py"], stdin=subprocess.PIPE)
    become_user()
    if not SESSION.exists():
        SESSION.mkdir(mode=0o700)
        agentpack_runtime.seed_home()
        launch = lay_start(archive) if archive else ["sh", str(FOLDER / "launch.sh")]
        agentpack_runtime.write_dconf_once(SESSION)
        if services:
            services.communicate(b"seeded\n")
            if services.returncode:
                sys.exit(services.returncode)
        spawn("display", "Xvfb", ":1", "-screen", "0", SCREEN, "-nolisten", "tcp", "-noreset")
        spawn("bus", "dbus-daemon", "--session", "--nofork", f"--address=unix:path={SESSION}/bus")
        wait_for("display", "the display", display_answers)
        wait_for("bus", "the session bus", (SESSION / "bus").exists)
        # openbox announces itself before it can map windows, but runs this command only afterwards.
        spawn("window-manager", "openbox", "--startup", f"touch {SESSION}/managed")
        wait_for("window-manager", "the window manager", (SESSION / "managed").exists)
        spawn("application", *launch)
    classes = ", then ".join(repr(launch["window_class"]) for launch in [*MANIFEST.get("other_apps", []), MANIFEST])
    window = f"a window of the class {classes}; check `window_class`, or raise `ready_timeout`"
    wait_for("application", window, agentpack_runtime.main_window_is_open, MANIFEST["timeouts"]["ready"])


def remove_database_logs(file: Path) -> None:
    """The running application may keep a log beside an SQLite database, which would be read into its replacement."""
    if file.is_file():
        with file.open("rb") as content:
            if content.read(len(SQLITE_MAGIC)) == SQLITE_MAGIC:
                for suffix in ("-wal", "-shm", "-journal"):
                    Path(f"{file}{suffix}").unlink(missing_ok=True)


def delete_and_make_folders(change: dict[str, Any]) -> None:
    for name in change["deleted"]:
        agentpack_runtime.remove(HOME / name)
    for name in change["folders"]:
        (HOME / name).mkdir(parents=True, exist_ok=True)


def replace_file(target: Path, content: IO[bytes], mode_if_new: int) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    # The seed's file may be read-only.
    mode = target.stat().st_mode if target.exists() else mode_if_new
    target.unlink(missing_ok=True)
    with target.open("wb") as file:
        shutil.copyfileobj(content, file)
    target.chmod(mode)


def apply(solution: Path) -> None:
    change = json.loads((solution / "change.json").read_bytes())
    become_user()
    delete_and_make_folders(change)
    for name in change["files"]:
        remove_database_logs(HOME / name)
    for name, source in change["files"].items():
        with (solution / source).open("rb") as content:
            replace_file(HOME / name, content, 0o644)
    agentpack_runtime.make_links(change.get("links", {}))
    for name, mode in change.get("modes", {}).items():
        (HOME / name).chmod(int(mode, 8))
    if change["dconf"]:
        agentpack_runtime.write_dconf(change["dconf"])
    if "reply" in change:
        Path("/logs/agent/final_answer.txt").write_text(change["reply"], encoding="utf-8")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["start"]:
            start(None)
        case ["start", own]:
            start(Path(own))
        case ["apply", solution]:
            apply(Path(solution))
        case _:
            sys.exit(__doc__)
