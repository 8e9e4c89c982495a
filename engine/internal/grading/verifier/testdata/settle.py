"""Runs a verifier's wait for saves on a clock that skips ahead, and prints how each scenario ends.

Usage: settle.py VERIFY_PY
"""

import asyncio
import json
import runpy
import selectors
import sys
import time
from collections.abc import Callable
from types import SimpleNamespace as Part
from typing import Any
from unittest import mock

verifier = runpy.run_path(sys.argv[1])
verifier["TASK"]["env"] = "app"


class Clock(selectors.DefaultSelector):
    now = 0.0

    def select(self, timeout: float | None = None) -> list[Any]:
        self.now += timeout or 0
        return []


def run(
    version_at: Callable[[float], int], duration_at: Callable[[float], float] = lambda _: 0, key: str = "state"
) -> Any:
    clock = Clock()

    async def read() -> Any:
        version = version_at(clock.now)
        await asyncio.sleep(duration_at(clock.now))
        file = Part(kind="file", file=Part(bytes=str(version), name="a"), metadata=None)
        return verifier["to_reading"]([file, Part(kind="data", data={key: {"version": version}})])

    with mock.patch.object(time, "monotonic", lambda: clock.now):
        try:
            state, settled, cut = asyncio.SelectorEventLoop(clock).run_until_complete(verifier["settle"](read))
        except (asyncio.TimeoutError, RuntimeError):
            return {"raised_at": clock.now}
    return {"version": state["version"], "settled": settled, "cut": cut, "at": clock.now}


scenarios = {
    "idle": run(lambda _: 0),
    "late save": run(lambda now: int(now >= 2)),
    "never idle": run(lambda now: int(now)),
    "second read hangs": run(lambda now: int(now > 0), lambda now: 999 if now else 0),
    "slow first read": run(lambda _: 0, lambda _: 60),
    "first read hangs": run(lambda _: 0, lambda _: 999),
    "no state part": run(lambda _: 0, key="other"),
}
json.dump(scenarios, sys.stdout)
