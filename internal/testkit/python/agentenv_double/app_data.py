"""The file operations that an app's data hooks call."""

import asyncio
import base64
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

from agentenv_protocol.types import DATA_OBJECTS_EXTENSION_URI, FilePart, FileWithBytes, uploaded_object_path

INITIAL = Path(".agentenv/initial")


def _copy(source: Path, target: Path) -> None:
    # Modes are lost on purpose: agentenv does not promise to keep them.
    if source.is_dir():
        shutil.copytree(source, target, symlinks=True, copy_function=shutil.copyfile)
    elif source.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target)


def keep_initial(paths: list[str]) -> None:
    if not INITIAL.exists():
        INITIAL.mkdir()
        for path in paths:
            _copy(Path.home() / path, INITIAL / path)


async def add(parts: list[Any], paths: list[str]) -> None:
    home = Path.home().resolve()
    files = {}
    for part in parts:
        path = uploaded_object_path(part)
        if path is None:
            raise ValueError("data/add takes file parts that name their path")
        target = (home / path).resolve()
        if not any(target.is_relative_to(home / owned) for owned in paths):
            raise ValueError(f"{path} is outside the app's paths")
        files[target] = base64.b64decode(part.file.bytes, validate=True)
    for target, content in files.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(content)


async def get(paths: list[str], write_namespace: Any) -> list[Any]:
    if write_namespace is not None:
        raise NotImplementedError("the stand-in uploads nothing")
    home = Path.home()
    return [
        FilePart(
            file=FileWithBytes(bytes=base64.b64encode(file.read_bytes()).decode(), name=file.name),
            metadata={DATA_OBJECTS_EXTENSION_URI: {"path": file.relative_to(home).as_posix()}},
        )
        for path in paths
        for file in [home / path, *sorted((home / path).rglob("*"))]
        if file.is_file() and file.resolve().is_relative_to(home.resolve())
    ]


async def reset(paths: list[str]) -> None:
    for path in paths:
        target = Path.home() / path
        if target.is_dir() and not target.is_symlink():
            shutil.rmtree(target)
        else:
            target.unlink(missing_ok=True)
        _copy(INITIAL / path, target)


async def in_thread(function: Callable[..., Any], *arguments: Any) -> Any:
    return await asyncio.to_thread(function, *arguments)
