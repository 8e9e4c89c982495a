"""Builds the Python package: its modules, and the engine as its program `agentpack`.

pip calls this as the build backend of pyproject.toml, and it then compiles the engine with the Go on PATH.
tools/release runs it with an engine that is compiled already: wheels.py VERSION PLATFORM ENGINE FOLDER
"""

import base64
import hashlib
import io
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SOURCES = ["LICENSE", "cmd", "engine", "go.mod", "go.sum", "internal", "pyproject.toml", "python", "rules", "starlark"]
# A clone is no release. `agentpack version` names its commit.
CLONE_VERSION = "0.dev0"

# The engine links no C library, so one wheel serves every Linux. Go needs macOS 12.
PLATFORM_TAGS = {
    "linux_amd64": "manylinux2014_x86_64.manylinux_2_17_x86_64.musllinux_1_1_x86_64",
    "linux_arm64": "manylinux2014_aarch64.manylinux_2_17_aarch64.musllinux_1_1_aarch64",
    "darwin_amd64": "macosx_12_0_x86_64",
    "darwin_arm64": "macosx_12_0_arm64",
    "windows_amd64": "win_amd64",
    "windows_arm64": "win_arm64",
}


def metadata(version: str) -> bytes:
    return (
        f"Metadata-Version: 2.2\nName: agentpack\nVersion: {version}\nRequires-Python: >=3.10\n"
        "Summary: Builds and grades environments for AI agents\nClassifier: Typing :: Typed\n"
    ).encode()


def write_wheel(folder: Path, version: str, platform_tags: str, engine: Path) -> str:
    info = f"agentpack-{version}.dist-info"
    program = f"agentpack-{version}.data/scripts/agentpack" + (".exe" if platform_tags.startswith("win") else "")
    tags = "".join(f"Tag: py3-none-{tag}\n" for tag in platform_tags.split("."))
    modules = sorted(path for path in (ROOT / "python/agentpack").iterdir() if path.suffix in (".py", ".typed"))
    files = {f"agentpack/{path.name}": path.read_bytes() for path in modules}
    files[program] = engine.read_bytes()
    files[f"{info}/LICENSE"] = (ROOT / "LICENSE").read_bytes()
    files[f"{info}/METADATA"] = metadata(version)
    files[f"{info}/WHEEL"] = f"Wheel-Version: 1.0\nGenerator: rules_agentpack\nRoot-Is-Purelib: false\n{tags}".encode()
    record = "".join(record_line(name, content) for name, content in files.items())
    files[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n".encode()

    wheel = folder / f"agentpack-{version}-py3-none-{platform_tags}.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        for name, content in files.items():
            member = zipfile.ZipInfo(name)
            member.create_system = 3  # Only a Unix member has a mode.
            member.external_attr = (0o100755 if name == program else 0o100644) << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return wheel.name


def record_line(name: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
    return f"{name},sha256={digest},{len(content)}\n"


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    go = shutil.which("go")
    if go is None:
        sys.exit("building agentpack needs Go, which is not on PATH; install Go, or install a wheel of a release")
    with tempfile.TemporaryDirectory() as scratch:
        engine = Path(scratch, "engine")
        for_this_machine = {**os.environ, "CGO_ENABLED": "0", "GOOS": "", "GOARCH": "", "GOWORK": "off"}
        command = [go, "build", "-trimpath", "-ldflags=-s -w", "-o", str(engine), "./cmd/agentpack"]
        if subprocess.call(command, cwd=ROOT, env=for_this_machine) != 0:
            sys.exit("Go could not compile the agentpack engine, for the reason above")
        return write_wheel(Path(wheel_directory), CLONE_VERSION, re.sub("[-.]", "_", sysconfig.get_platform()), engine)


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    top = f"agentpack-{CLONE_VERSION}"
    with tarfile.open(Path(sdist_directory, f"{top}.tar.gz"), "w:gz") as archive:
        for name in SOURCES:
            archive.add(ROOT / name, f"{top}/{name}")
        member = tarfile.TarInfo(f"{top}/PKG-INFO")
        member.size = len(metadata(CLONE_VERSION))
        archive.addfile(member, io.BytesIO(metadata(CLONE_VERSION)))
    return f"{top}.tar.gz"


def python_version(release: str) -> str:
    """Spell a release such as 1.2.3-rc.1 as Python's packages do: 1.2.3rc1."""
    parts = re.fullmatch(r"(\d+(?:\.\d+)*)(?:-(alpha|beta|rc)\.?(\d+))?", release)
    if parts is None:
        sys.exit(f"a wheel cannot have the version {release!r}; use one such as 1.2.3 or 1.2.3-rc.1")
    stage = {None: "", "alpha": "a", "beta": "b", "rc": "rc"}[parts[2]]
    return parts[1] + stage + (parts[3] or "")


def main(release: str, platform: str, engine: str, folder: str) -> None:
    if platform not in PLATFORM_TAGS:
        sys.exit(f"there is no wheel for {platform}; use one of {', '.join(PLATFORM_TAGS)}")
    write_wheel(Path(folder), python_version(release), PLATFORM_TAGS[platform], Path(engine))


if __name__ == "__main__":
    main(*sys.argv[1:])
