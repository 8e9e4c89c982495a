"""Serves an app on `.agentenv/server.sock`. The real package routes the calls; this launches and stops the program."""

import asyncio
import contextlib
import functools
import os
import re
import signal
import subprocess
from collections.abc import AsyncIterator
from typing import Any

import uvicorn
from agentenv_protocol import AgentEnvStarletteApplication, EnvironmentCapabilities, EnvironmentCard
from agentenv_protocol import EnvironmentExtension as Extension
from agentenv_protocol.agent_env_environment import _OP_ATTR, OP_GET_DATA, OP_RESET_DATA, _marked_members
from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route

from .models import Launch, ready_checks

READY_PATH = "/ready"
GRACE_SECONDS = 10


class Program:
    def __init__(self, launch: Launch) -> None:
        self.launch = launch
        self.process: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        # Like agentenv, this demands a display, and launches nothing while that has no socket.
        if os.path.exists("/tmp/.X11-unix/X" + os.environ["DISPLAY"].lstrip(":")):
            quiet = subprocess.DEVNULL
            self.process = subprocess.Popen(self.launch.command, stdin=quiet, stdout=quiet, start_new_session=True)

    def stop(self) -> None:
        if self.process is None:
            return
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGTERM)
            try:
                self.process.wait(GRACE_SECONDS)
            except subprocess.TimeoutExpired:
                os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def is_ready(self) -> bool:
        """Any window of the class counts, a splash screen too. Like agentenv, this undoes none of xprop's escapes."""
        if self.launch.window is None:
            return subprocess.run(self.launch.ready.command or ["false"]).returncode == 0

        def xprop(*arguments: str) -> str:
            environment = {**os.environ, "LC_ALL": "C"}
            return subprocess.run(["xprop", *arguments], env=environment, capture_output=True, text=True).stdout

        windows = re.findall(r"0x[0-9a-f]+", xprop("-root", "_NET_CLIENT_LIST"))
        ending = f' "{self.launch.window["class"]}"\n'
        return any(xprop("-id", window, "WM_CLASS").endswith(ending) for window in windows)


def _guard_hooks(app: Any, program: Program) -> None:
    """Serialise the hooks, keep the program stopped during add and reset, and reset after a failed add."""
    hooks = {operation: hook for hook, operation in _marked_members(app, _OP_ATTR)}
    turn = asyncio.Lock()

    def guarded(operation: str, hook: Any) -> Any:
        @functools.wraps(hook)
        async def call(*arguments: Any, **named: Any) -> Any:
            async with turn:
                if operation == OP_GET_DATA:
                    return await hook(*arguments, **named)
                await asyncio.to_thread(program.stop)
                try:
                    return await hook(*arguments, **named)
                except Exception:
                    await hooks[OP_RESET_DATA]()
                    raise
                finally:
                    program.start()

        return call

    for operation, hook in hooks.items():
        setattr(app, hook.__name__, guarded(operation, hook))


def serve(cls: Any) -> None:
    app = cls()
    program = Program(cls.on_linux.launch)
    _guard_hooks(app, program)

    def ready(_request: Any) -> Any:
        checks = {"window": program.is_ready, **{name: getattr(app, name) for name in ready_checks(cls)}}
        problems = [name for name, check in checks.items() if not check()]
        return JSONResponse({"ready": not problems, "problems": problems, "launched": program.process is not None})

    @contextlib.asynccontextmanager
    async def lifespan(_server: Any) -> AsyncIterator[None]:
        program.start()
        yield
        program.stop()

    methods = {"ready": {"method": "GET", "endpoint": READY_PATH}}
    card = EnvironmentCard(
        name=os.environ["ENVIRONMENT_NAME"],
        capabilities=EnvironmentCapabilities(
            extensions=[Extension(uri="urn:agentenv:computer-app/v1", params={"methods": methods})]
        ),
    )
    server = Starlette(routes=[Route(READY_PATH, ready)], lifespan=lifespan)
    AgentEnvStarletteApplication(card, app).add_routes_to_app(server)
    uvicorn.run(server, uds=".agentenv/server.sock", log_level="warning")
