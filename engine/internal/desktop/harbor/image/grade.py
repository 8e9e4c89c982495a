"""Unpacks the files that the agent left, has verify.py judge them, and writes Harbor's reward.

Usage: grade.py ARCHIVE HOME LOGS. If there is no verdict it writes no reward, which Harbor reports as an error.
"""

import json
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path, PurePosixPath


def unpack(archive: Path, home: Path) -> None:
    """Restore the files. A link leads nowhere, so that none can show the verifier a file of this container."""
    home.mkdir(parents=True, exist_ok=True)
    with tarfile.open(archive) as members:
        for member in members:
            name = PurePosixPath(member.name)
            if name.is_absolute() or ".." in name.parts:
                sys.exit(f"{archive} holds {member.name!r}, which is outside the home")
            target = home / name
            target.parent.mkdir(parents=True, exist_ok=True)
            if member.isdir():
                target.mkdir(exist_ok=True)
            elif member.isfile() and (content := members.extractfile(member)):
                with target.open("xb") as copy:
                    shutil.copyfileobj(content, copy)
                target.chmod(member.mode & 0o777 | 0o400)
            else:
                target.symlink_to("/nonexistent/link")


def main(archive: Path, home: Path, logs: Path) -> None:
    if not archive.exists():
        sys.exit(f"{archive} did not arrive from the agent's container; see the collect hook in trial.log")
    unpack(archive, home)
    verifier = Path(__file__).with_name("verify.py")
    done = subprocess.run([sys.executable, "-IB", verifier, "--home", home, "--json"], stdout=subprocess.PIPE)
    # Python also exits with 1 when it crashes, so only printed verdicts make a score.
    try:
        verdicts = json.loads(done.stdout)
    except ValueError:
        verdicts = None
    if verdicts is None or done.returncode not in (0, 1):
        sys.exit(f"verify.py ended with status {done.returncode} and no verdict")
    print(json.dumps(verdicts, indent=2))
    (logs / "verdicts.json").write_bytes(done.stdout)
    (logs / "reward.json").write_text(json.dumps({"reward": 1 - done.returncode}))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
