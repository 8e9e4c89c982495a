"""Takes the services' state away from the agent's user, and starts each service as a user of its own.

desktop.py starts this while it is root, and writes a line to it once it has seeded the home as the user.
"""

import json
import os
import pwd
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

FOLDER = Path(__file__).absolute().parent
HOME = Path("/home/user")
STATES = HOME / "Services"
GROUP = "agentpack-services"
PATH = "/usr/local/bin:/usr/bin:/bin:/usr/sbin"


def lock_states() -> None:
    # The owner of a folder can rename anything in it. So root gets the home, and makes it sticky as /tmp is.
    os.chown(HOME, 0, pwd.getpwnam("user").pw_gid)
    HOME.chmod(0o1775)
    STATES.mkdir(exist_ok=True)
    shutil.chown(STATES, "root", GROUP)
    STATES.chmod(0o750)
    if (seeded := FOLDER / "seed" / STATES.name).exists():
        seeded.chmod(0o700)


def listens(port: int) -> bool:
    with socket.socket() as probe:
        probe.settimeout(1)
        return probe.connect_ex(("127.0.0.1", port)) == 0


def start(name: str, port: int, user: str, deadline: float) -> None:
    own_home, log = f"/var/lib/agentpack-services/{name}", Path(f"/var/lib/agentpack/service-{name}.log")
    subprocess.run(["/usr/sbin/useradd", "--system", "-g", GROUP, "--create-home", "-d", own_home, user], check=True)
    for folder in (STATES / name, FOLDER / "services" / name):
        folder.mkdir(exist_ok=True)
    subprocess.run(["/bin/chown", "-Rh", f"{user}:", STATES / name], check=True)
    with log.open("wb") as output:
        service = subprocess.Popen(
            ["sh", FOLDER / f"service-{name}.sh"],
            env={"HOME": str(HOME), "PATH": PATH, "LANG": "C.UTF-8", "TZ": "UTC"},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            user=user,
            group=GROUP,
            extra_groups=[],
            start_new_session=True,
        )
    while not listens(port):
        if service.poll() or time.monotonic() > deadline:
            said = log.read_text(errors="replace")[-4000:]
            sys.exit(f"The service {name} did not open the port {port} of 127.0.0.1. It printed:\n{said}")
        time.sleep(0.1)


def main() -> None:
    if os.getuid() != 0:
        sys.exit("Only root can start the services as other users. Use a back end that runs the health check as root.")
    if not sys.stdin.readline():
        return
    manifest = json.loads((FOLDER / "app.json").read_bytes())
    os.umask(0o022)
    lock_states()
    deadline = time.monotonic() + manifest["timeouts"]["ready"]
    for number, service in enumerate(manifest["services"], 1):
        start(service["name"], service["port"], f"service-{number}", deadline)


if __name__ == "__main__":
    main()
