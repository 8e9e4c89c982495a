"""An agentenv computer app, written by rules_agentpack. Its data is in app.json and seed/."""

import asyncio  # with: state
from pathlib import Path  # with: state
from typing import Any  # with: state

import agentpack_files  # with: state
import agentpack_runtime
import agentpack_views  # with: state
from agentenv_protocol import add_data, extension, get_data, reset_data  # with: state
from agentenv_protocol.computer import (
    AptSource,  # with: sources
    ComputerAppEnvironment,
    Download,  # with: download
    Launch,
    Packages,
    Ready,
    RunScript,  # with: download
    app_data,
    computer_app,
    linux,
    ready_check,
)
from agentenv_protocol.types import DataPart  # with: state


# begin: declaration
@computer_app(supports=[{"os": {"type": "linux", "display": ["x11"]}, "arch": ["amd64"]}])
@linux(
    packages=Packages(apt=["example/stable"]),
    sources=[AptSource(apt="https://example.com/apt", suite="stable", components=["main"], key="apt-keys/example.gpg")],
    downloads=[Download(url="https://example.com/example.deb", sha256="0" * 64, to="vendor/example.deb")],
    run=[RunScript(script="install-package.sh")],
    launch=Launch(command=["example"], window={"class": "Example"}, ready=Ready(window=True)),
)
class Example(ComputerAppEnvironment):
    # end
    def __init__(self) -> None:
        super().__init__()
        agentpack_runtime.write_dconf_once(app_data.INITIAL.parent)
        # begin: state
        # The constructor runs again when the server restarts, and must not undo the agent's work.
        if not app_data.INITIAL.exists():
            agentpack_runtime.seed_home()
            # agentenv does not say what its copy does with a link, and one may lead to nothing.
            agentpack_runtime.remove_links()
            app_data.keep_initial(self.paths)
            agentpack_runtime.finish_seed()
        # end

    @ready_check
    def main_window_is_open(self) -> bool:
        return agentpack_runtime.main_window_is_open()

    # begin: state
    # One hook switches agentenv's own data plane off, so all three are needed.
    @add_data
    async def add_files(self, parts: list[Any]) -> None:
        await app_data.add(parts, self.paths)

    @get_data
    async def get_files_and_views(self, write_namespace: Any = None) -> list[Any]:
        files = await self._get_readable_files(write_namespace)
        state = await app_data.in_thread(agentpack_views.read_state, Path.home(), list(self.paths))
        return [*files, DataPart(data={"state": state})]

    async def _get_readable_files(self, write_namespace: Any) -> Any:
        # agentenv's reader gives up at the first file that it cannot read. One may vanish after it was listed, as
        # the temporary file of a save does. One that may not be read is left out, and its view says why.
        paths = list(self.paths)
        for _ in range(20):
            try:
                return await app_data.get(paths, write_namespace)
            except FileNotFoundError:
                await asyncio.sleep(0.05)
            except PermissionError:
                paths = await app_data.in_thread(agentpack_files.readable_files, Path.home(), self.paths)
        return await app_data.get(paths, write_namespace)

    @reset_data
    async def restore_seed(self) -> None:
        await app_data.reset(self.paths)
        await app_data.in_thread(agentpack_runtime.finish_seed)
        await app_data.in_thread(agentpack_runtime.restore_dconf, app_data.INITIAL.parent)

    # data/get takes no list of files and inlines them all, so the verifiers read through these.
    @extension(agentpack_files.EXTENSION, op="list")
    async def list_owned_files(self) -> Any:
        return await app_data.in_thread(agentpack_files.listing, Path.home(), self.paths)

    @extension(agentpack_files.EXTENSION, op="hash")
    async def hash_owned_files(self, names: list[str]) -> Any:
        return await app_data.in_thread(agentpack_files.hashes, Path.home(), self.paths, names)

    @extension(agentpack_files.EXTENSION, op="read")
    async def read_owned_file(self, name: str, offset: int) -> Any:
        return await app_data.in_thread(agentpack_files.piece, Path.home(), self.paths, name, offset)

    # end
