"""Finds the engine, and talks to one resident process of it."""

import contextlib
import itertools
import json
import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path
from typing import Any

Json = dict[str, Any]


class GraderError(Exception):
    """Grading could not be done. It says nothing about the agent's work, so it is not a reward of 0."""


def engine_path() -> Path:
    """Give the engine that $AGENTPACK names, or else the one that was installed with this package."""
    if named := os.environ.get("AGENTPACK"):
        if found := shutil.which(named):
            return Path(found).absolute()
        raise GraderError(f"$AGENTPACK is {named!r}, which is no program; name the agentpack engine, or unset it")
    # Every way of installing puts the folder of programs beside the packages, or up to three levels above them.
    for folder in Path(__file__).parents[1:5]:
        for program in ("bin/agentpack", "Scripts/agentpack.exe", "bin/agentpack.exe"):
            if (folder / program).is_file():
                return folder / program
    raise GraderError("the agentpack package lacks its engine; install the package again, or set $AGENTPACK")


class Engine:
    """One `agentpack grader serve`. Several threads may ask at once, and one at a time reads the replies for all."""

    def __init__(self, artifact: str) -> None:
        program = engine_path()
        try:
            self._process = subprocess.Popen(
                [program, "grader", "serve", artifact],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                # A task's check.python then has this interpreter's packages.
                env={"AGENTPACK_PYTHON": sys.executable, **os.environ},
                # Ctrl-C is for the caller to handle. The engine ends when its input does.
                start_new_session=True,
            )
        except OSError as error:
            raise GraderError(f"{program} cannot be started: {error.strerror}") from error
        assert self._process.stdin and self._process.stdout
        self._requests, self._replies = self._process.stdin, self._process.stdout
        self._owner = os.getpid()
        self._ids = itertools.count(1)
        self._writing = threading.Lock()
        self._arrival = threading.Condition()
        self._arrived: dict[int, Json] = {}
        self._someone_reads = False
        try:
            self.greeting = self._await(0)
        except BaseException:
            self.close()
            raise

    def is_usable(self) -> bool:
        """Say no once the process has ended, and in a forked child, which must not take its parent's replies."""
        return self._owner == os.getpid() and self._process.poll() is None

    def ask(self, request: Json) -> Json:
        with self._writing:
            number = next(self._ids)
            try:
                self._requests.write(json.dumps({"id": number, **request}).encode() + b"\n")
                self._requests.flush()
            except (OSError, ValueError):
                raise self._ended() from None
        return self._await(number)

    def close(self) -> None:
        if self._owner != os.getpid():
            return
        # A forked child may hold the input open, so closing it would not be enough.
        self._process.terminate()
        self._process.wait()
        with contextlib.suppress(OSError):
            self._requests.close()
        self._replies.close()

    def _await(self, number: int) -> Json:
        while True:
            with self._arrival:
                self._arrival.wait_for(lambda: number in self._arrived or not self._someone_reads)
                if reply := self._arrived.pop(number, None):
                    break
                self._someone_reads = True
            self._read_one_reply()
        if "error" in reply:
            raise GraderError(reply["error"])
        return reply

    def _read_one_reply(self) -> None:
        try:
            reply = json.loads(self._replies.readline())
            self._arrived[reply["id"]] = reply
        except ValueError:
            raise self._ended() from None
        finally:
            with self._arrival:
                self._someone_reads = False
                self._arrival.notify_all()

    def _ended(self) -> GraderError:
        self._process.kill()
        return GraderError(f"the engine ended with status {self._process.wait()} and no reply; any reason is on stderr")
