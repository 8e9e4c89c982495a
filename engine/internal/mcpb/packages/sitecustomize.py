"""Puts the bundle's packages for this machine on the path, ahead of the user's own.

Python runs this file as it starts, since the manifest has its folder in PYTHONPATH.
"""

import json
import os
import site
import sys
import sysconfig


def this_platform() -> str:
    """Name the interpreter's CPU, which under emulation is not the machine's."""
    machine = sysconfig.get_platform() if sys.platform == "win32" else os.uname().machine
    cpu = {"x86_64": "x64", "win-amd64": "x64", "aarch64": "arm64", "win-arm64": "arm64"}
    return f"{sys.platform}-{cpu.get(machine, machine)}"


def add_packages() -> None:
    here = os.path.dirname(os.path.abspath(__file__))
    with open(os.path.join(here, "wheels.json"), encoding="utf-8") as file:
        wheels = json.load(file)
    platform = this_platform()
    version = f"{sys.version_info[0]}.{sys.version_info[1]}"
    if platform not in wheels["platforms"]:
        supported = ", ".join(wheels["platforms"])
        print(f"This server's packages are for {supported}, not {platform}.", file=sys.stderr)
    if wheels["only_python"] not in ("", version):
        print(f"This server needs Python {wheels['only_python']}, not {version}.", file=sys.stderr)

    before = list(sys.path)
    for name in (platform, "any"):
        folder = os.path.join(here, name, "site-packages")
        if os.path.isdir(folder):
            # Unlike an entry of PYTHONPATH, this also runs .pth files, as pywin32 needs.
            site.addsitedir(folder)
    added = [entry for entry in sys.path if entry not in before]
    kept = [entry for entry in sys.path if entry in before]
    # As in a virtual environment, the standard library still comes first.
    installed = [i for i, entry in enumerate(kept) if entry.endswith("-packages")]
    at = min(installed, default=len(kept))
    sys.path[:] = kept[:at] + added + kept[at:]


add_packages()
