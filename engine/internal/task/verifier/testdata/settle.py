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
from typing import Any
from unittest import mock

verifier = runpy.run_path(sys.argv[1])


class Clock(selectors.DefaultSelector):
    now = 0.0

    def select(self, timeout: float | None = None) -> list[Any]:
        self.now += timeout or 0
        return []


def run(version_at: Callable[[float], int], duration_at: Callable[[float], float] = lambda _: 0) -> Any:
    clock = Clock()

    async def read() -> Any:
        version = version_at(clock.now)
        await asyncio.sleep(duration_at(clock.now))
        return verifier["Reading"]({"version": version}, [("file", str(version))])

    with mock.patch.object(time, "monotonic", lambda: clock.now):
        try:
            state, settled, cut = asyncio.SelectorEventLoop(clock).run_until_complete(verifier["settle"](read))
        except asyncio.TimeoutError:
            return {"raised_at": clock.now}
    return {"version": state["version"], "settled": settled, "cut": cut, "at": clock.now}


scenarios = {
    "idle": run(lambda _: 0),
    "late save": run(lambda now: int(now >= 2)),
    "never idle": run(lambda now: int(now)),
    "second read hangs": run(lambda now: int(now > 0), lambda now: 999 if now else 0),
    "slow first read": run(lambda _: 0, lambda _: 60),
    "first read hangs": run(lambda _: 0, lambda _: 999),
}
json.dump(scenarios, sys.stdout)
