"""The Grader, and what it answers."""

import os
import threading
import urllib.parse
import weakref
from dataclasses import dataclass
from typing import Any, Literal

from agentpack._engine import Engine, GraderError


@dataclass(frozen=True)
class Difference:
    """A place at which a home is not as it should be."""

    file: str
    address: str
    expected: str
    saw: str


def _differences(rows: list[dict[str, str]]) -> tuple[Difference, ...]:
    return tuple(Difference(row["file"], row["address"], row["expected"], row["saw"]) for row in rows)


@dataclass(frozen=True)
class Check:
    """The outcome of one check. Only "pass" earns the reward."""

    id: str
    file: str
    verdict: Literal["pass", "fail", "undecided"]
    expected: str
    saw: str
    differences: tuple[Difference, ...]


@dataclass(frozen=True)
class Grade:
    """The outcome of a task on one home."""

    task: str
    reward: float
    """It is 1.0 if every check passes, and else 0.0, or the progress in a dataset that gives partial credit."""
    progress: float
    """This is the share of the solution's changes that were made, and is 0.0 if there is any damage."""
    damage: tuple[Difference, ...]
    grader: str
    """This is the digest of the code that gave the verdict."""
    checks: tuple[Check, ...]


def _absolute(path: str | os.PathLike[str]) -> str:
    """Keep a path's meaning when the engine is in another folder than the caller now is."""
    return os.fspath(path) if os.path.isabs(path) else os.path.join(os.getcwd(), path)


class Grader:
    """Grades homes against the tasks of a built bundle or dataset, in one resident process of the engine.

    Threads may share a Grader, and their homes are graded in parallel. A forked or unpickled copy starts
    a process of its own. If the process dies, the calls under way raise GraderError and the next starts another.
    """

    tasks: tuple[str, ...]
    """These are the names of the tasks, each as "ENV/TASK"."""

    def __init__(self, artifact: str | os.PathLike[str]) -> None:
        self._artifact = _absolute(artifact)
        self._lock = threading.Lock()
        self._is_closed = False
        self._start()
        self.tasks = tuple(self._engine.greeting.get("tasks", []))

    def grade(self, task: str, home: str | os.PathLike[str], *, reply: str = "", answer: str = "") -> Grade:
        """Grade a folder that stands for the home, or the archive that a Harbor trial collected.

        The task is "ENV/TASK", or "TASK" if only one environment has it. Whatever the agent left in the
        home gives a Grade. An unknown task, or a path that is plainly no home, raises GraderError.
        For a question, give the agent's last message as `reply`, or only what it answered as `answer`.
        """
        request = {"task": task, "home": urllib.parse.quote(os.fsencode(_absolute(home)))}
        request.update(reply=reply, answer=answer)
        grade = self._running_engine().ask(request)["grade"]
        checks = (
            Check(c["id"], c["file"], c["verdict"], c["expected"], c["saw"], _differences(c.get("differences", [])))
            for c in grade["checks"]
        )
        return Grade(
            task=grade["task"],
            reward=float(grade["reward"]),
            progress=float(grade["progress"]),
            damage=_differences(grade["damage"]),
            grader=grade["grader"],
            checks=tuple(checks),
        )

    def close(self) -> None:
        """End the engine's process. Leaving a `with` block does so, and so does dropping the Grader."""
        with self._lock:
            self._is_closed = True
            self._stop()

    def __enter__(self) -> "Grader":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._artifact,)

    def _start(self) -> None:
        self._engine = Engine(self._artifact)
        self._stop = weakref.finalize(self, self._engine.close)

    def _running_engine(self) -> Engine:
        if self._is_closed or not self._engine.is_usable():
            with self._lock:
                if self._is_closed:
                    raise GraderError("this Grader is closed; make another")
                if not self._engine.is_usable():
                    self._stop()
                    self._start()
        return self._engine
