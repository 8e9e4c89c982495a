"""Grades one task. `python3 verify.py --home DIR` grades a folder. In a bundle, agentenv calls verify().

The agentpack engine gives the verdict. This file has the task's data, waits for saves to settle,
fetches the files that the engine asks for, and runs the task's own Python checks.

Written by rules_agentpack. To change it, change the task and build again.
"""

import base64
import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
import types
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

TASK: dict[str, Any] = json.loads(r"""{}""")

EXTENSION = "urn:agentpack:files/v1"
LAYOUT = ("kind", "error", "mode", "target")
POLL_S = 0.5
QUIET_S = 3.0
CALL_TIMEOUT_S = 60
MAX_REASON_CHARACTERS = 2000

Json = dict[str, Any]


class NoGrade(Exception):
    """Grading could not be done, which says nothing about the agent's work."""


class Unreachable(NoGrade):
    """The computer did not answer."""


def find_engine() -> str:
    if named := os.environ.get("AGENTPACK"):
        if engine := shutil.which(named):
            return engine
        raise NoGrade(f"$AGENTPACK is {named!r}, which is no program; name the agentpack engine, or unset it")
    try:
        from agentpack import engine_path
    except ImportError:
        if engine := shutil.which("agentpack"):
            return engine
        raise NoGrade(
            "grading needs the agentpack engine, and neither $AGENTPACK, this Python's packages nor PATH has it. "
            f"Install it with: {sys.executable} -m pip install SOURCE, "
            "where SOURCE is a wheel, a clone or the git URL of rules_agentpack"
        ) from None
    return str(engine_path())


def engine_environment() -> dict[str, str]:
    """Have the engine run Python checks with this interpreter, and so with its packages."""
    return {"AGENTPACK_PYTHON": sys.executable, **os.environ}


# What only agentenv needs starts here.
def reason(errno: int) -> str:
    return os.strerror(errno).lower()


class RemoteHome:
    """A home behind the operations of agentpack_files. Names stay percent-encoded, as they arrive."""

    def __init__(self, engine: str, copies: Path, call: Callable[[str, Json], Any]) -> None:
        self.engine, self.copies, self.call = engine, copies, call
        self.entries: dict[str, Json] = {}
        self.watched: list[str] = []
        self.known: dict[tuple[str, str], tuple[str, Json]] = {}

    def refresh(self) -> None:
        self.entries = self.call("list", {})
        for entry in self.entries.values():
            if "errno" in entry:
                entry["error"] = reason(entry["errno"])

    def layout(self) -> Json:
        return {name: [entry.get(fact) for fact in LAYOUT] for name, entry in self.entries.items()}

    def stamps(self) -> Json:
        """Give a value that changes whenever a file does that the last grade rests on."""
        return {name: self.entries.get(name, {}).get("stamp") for name in self.watched}

    def grade(self) -> Json:
        command = [self.engine, "grader", "remote", __file__, str(self.copies)]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=engine_environment()) as run:
            assert run.stdin and run.stdout
            answer: Json = self.entries
            while True:
                try:
                    run.stdin.write(json.dumps(answer).encode() + b"\n")
                    run.stdin.flush()
                    message = json.loads(run.stdout.readline())
                except (OSError, ValueError):
                    run.communicate()
                    raise NoGrade(
                        f"{self.engine} ended with status {run.returncode} and no grade; the reason is on stderr. "
                        "It must be as new as the agentpack that built this task"
                    ) from None
                if "grade" in message:
                    self.watched = message["watched"]
                    return dict(message["grade"])
                answer = self.answer(message["ask"], message["name"])

    def answer(self, question: str, name: str) -> Json:
        """Ask the computer, unless the file is as it was when the engine last asked."""
        stamp = self.entries[name]["stamp"]
        known_stamp, answer = self.known.get((question, name), (None, {}))
        if known_stamp != stamp or "error" in answer:
            answer = self.digest(name) if question == "digest" else self.copy(name)
            self.known[question, name] = stamp, answer
        return answer

    def digest(self, name: str) -> Json:
        hashed = self.call("hash", {"names": [name]})[name]
        return {"error": reason(hashed["errno"])} if "errno" in hashed else {"value": hashed["sha256"]}

    def copy(self, name: str) -> Json:
        # The name comes from a computer that the agent controls, so it is no part of the path.
        path = self.copies / hashlib.sha256(name.encode()).hexdigest()
        with path.open("wb") as file:
            # The engine has held the listed size to its limits, and a file may have grown since.
            while file.tell() <= self.entries[name]["size"]:
                piece = self.call("read", {"name": name, "offset": file.tell()})
                if "errno" in piece:
                    return {"error": reason(piece["errno"])}
                if not file.write(base64.b64decode(piece["data"])) or piece["last"]:
                    return {"value": str(path)}
        return {"error": "it grew while it was read"}


class Outcome(NamedTuple):
    grade: Json
    settled: bool  # whether the graded files came to rest
    read_cut: bool  # whether the last look at them failed


def verdicts(grade: Json) -> list[str]:
    return [row["verdict"] for row in grade.get("checks", [])]


def settle(home: RemoteHome) -> Outcome:
    """Grade until the files that the checks read stop changing, since an application may save late."""
    deadline = time.monotonic() + TASK["settle_seconds"] * 2 + 5
    grade: Json = {}
    layout: Json | None = None
    stamps: Json | None = None
    quiet_since = 0.0
    while True:
        now, failed = time.monotonic(), False
        try:
            home.refresh()
            # A file that was locked may be read a moment later, without having changed.
            if (home.layout(), home.stamps()) != (layout, stamps) or "undecided" in verdicts(grade):
                fresh = home.grade()
                # A file that cannot be read in the middle of a save does not undo what was seen before.
                pairs = zip(fresh["checks"], (grade or fresh)["checks"], strict=True)
                fresh["checks"] = [old if new["verdict"] == "undecided" else new for new, old in pairs]
                if home.stamps() != stamps or ("fail" in verdicts(fresh)) != ("fail" in verdicts(grade)):
                    quiet_since = now
                grade, layout, stamps = fresh, home.layout(), home.stamps()
        except Unreachable:
            failed = True
            if not grade and now >= deadline:
                raise
        passes = all(verdict == "pass" for verdict in verdicts(grade))
        wait = min(QUIET_S, TASK["settle_seconds"]) if passes else TASK["settle_seconds"]
        settled = not failed and now - quiet_since >= wait
        if settled or (grade and now >= deadline):
            return Outcome(grade, settled, failed)
        time.sleep(POLL_S)


def last_reply(run: Any) -> str:
    """Read agentenv's record of the run, which raises if it has lost the conversation."""
    if run is None:
        raise NoGrade("this task grades the agent's reply, and this agentenv shows none to a verifier; upgrade it")
    return str(next((turn.reply.text for turn in reversed(run.turns) if turn.reply), ""))


async def verify(mcp_url: str, env_url: str | None = None, run: Any = None) -> list[Json]:
    """agentenv's entry point. Releases that pass no env_url serve the card beside /mcp."""
    import asyncio

    from agentenv_protocol import client

    engine = find_engine()
    root = (env_url or mcp_url.rstrip("/").removesuffix("/mcp")).rstrip("/")
    child = client.find_child(await client.get_card(root), TASK["env"])
    if child is None:
        raise RuntimeError(f"the computer at {root} serves no app named {TASK['env']}")
    base = root + child["url"].removesuffix("/agentenv")
    card, loop = await client.get_card(base), asyncio.get_running_loop()

    def call(operation: str, params: Json) -> Any:
        request = client.invoke_extension(base, card, EXTENSION, params, timeout=CALL_TIMEOUT_S, method=operation)
        try:
            return asyncio.run_coroutine_threadsafe(request, loop).result()
        except Exception as error:
            raise Unreachable(f"{TASK['env']} did not answer the call {operation!r}: {error!r}") from error

    with tempfile.TemporaryDirectory() as folder:
        if any(check["kind"] == "answer" for check in TASK["checks"]):
            Path(folder, "final_answer.txt").write_bytes(last_reply(run).encode(errors="replace"))
        outcome = await asyncio.to_thread(settle, RemoteHome(engine, Path(folder), call))
    return [
        {
            "id": row["id"],
            "result": row["verdict"] == "pass",
            "description": f"{row['file']}: expected {row['expected']}; saw {row['saw']}".removeprefix(": "),
            "settled": outcome.settled,
            "read_cut": outcome.read_cut,
            "grader": outcome.grade["grader"],
        }
        for row in outcome.grade["checks"]
    ]


# What only agentenv needs ends here.
def call_check(label: str, home: Path) -> tuple[str, str]:
    # Dataclasses, among others, look their module up by its name.
    module = sys.modules["agentpack_check"] = types.ModuleType("agentpack_check")
    try:
        exec(compile(TASK["scripts"][label], label, "exec"), module.__dict__)
        answer = module.check(home)
    except (Exception, SystemExit) as error:
        return "undecided", f"that it raised {error!r}".replace(str(home), "~")
    if not (isinstance(answer, tuple) and len(answer) == 2 and isinstance(answer[0], bool)):
        return "undecided", f"that it returned {answer!r}, and not True or False with a reason"
    return "pass" if answer[0] else "fail", str(answer[1])


def run_python_check(label: str, home: Path) -> None:
    """Answer the engine, which has copied the owned files and keeps the time. What the check prints goes to stderr."""
    with os.fdopen(os.dup(1), "wb", buffering=0) as engine:
        os.dup2(2, 1)
        engine.write(b"started\n")
        verdict, saw = call_check(label, home)
        engine.write(json.dumps({"verdict": verdict, "saw": saw[:MAX_REASON_CHARACTERS]}).encode())


def main() -> int:
    import argparse

    parser = argparse.ArgumentParser(description="Grade a home folder. The status is 0 for full marks, and else 1.")
    parser.add_argument("--home", type=Path, required=True, metavar="DIR", help="the folder that stands for the home")
    parser.add_argument("--answer", default="", metavar="TEXT", help="the agent's answer, or its whole reply")
    parser.add_argument("--json", action="store_true", help="print the verdicts as JSON")
    parser.add_argument("--python-check", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.python_check:
        run_python_check(arguments.python_check, arguments.home)
        sys.stdout.flush()
        os._exit(0)  # A thread that the check has left behind must not delay the verdict.
    try:
        command = [find_engine(), "grader", "grade", __file__, arguments.home, "json" if arguments.json else "text"]
    except NoGrade as error:
        print(f"verify.py: {error}", file=sys.stderr)
        return 2
    return subprocess.call([*command, arguments.answer], env=engine_environment())


if __name__ == "__main__":
    sys.exit(main())
