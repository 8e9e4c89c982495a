"""Grades one task. agentenv calls verify(), and `python3 verify.py --home DIR` grades a folder.

Written by rules_agentpack. To change it, change the task and build again.
"""

import gc
import json
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from agentpack_files import EXTENSION
from home_comparison import matches_solution
from homes import Home, RemoteHome
from listed_checks import (
    line_count,
    lines_absent,
    lines_present,
    meets,
    member_count,
    on_view,
    row_absent,
    row_count,
    row_present,
    text_contains,
    text_equals,
    value_absent,
    value_equals,
)
from python_checks import python_check
from results import Json, Result, decided

TASK: dict[str, Any] = json.loads(r"""{}""")

POLL_S = 0.5
QUIET_S = 3.0
CALL_TIMEOUT_S = 60
MARKUP = "xml zip"
STRUCTURED = "json keyfile sqlite text xml zip"


def existence(check: Json, home: Home, *, wanted: bool) -> Result:
    exists = home.has_file(check["file"])
    return decided(exists == wanted, "the file" if exists else "no file")


# A script holds only the code that its own checks need, so each name is looked up when it is used.
KINDS: dict[str, Callable[[Json, Home], Result]] = {
    "matches_solution": lambda check, home: matches_solution(TASK["expectations"][check["id"]], home),
    "python": lambda check, home: python_check(check["script"], TASK["scripts"][check["script"]], home),
    "file_present": lambda check, home: existence(check, home, wanted=True),
    "file_absent": lambda check, home: existence(check, home, wanted=False),
    "lines_present": lambda check, home: on_view(check, home, "text", lines_present, without_file=False),
    "lines_absent": lambda check, home: on_view(check, home, "text", lines_absent, without_file=True),
    "line_count": lambda check, home: on_view(check, home, "text", line_count, without_file=meets(check, 0)),
    "value_equals": lambda check, home: on_view(check, home, STRUCTURED, value_equals, without_file=False),
    "value_absent": lambda check, home: on_view(check, home, STRUCTURED, value_absent, without_file=True),
    "text_equals": lambda check, home: on_view(check, home, MARKUP, text_equals, without_file=False),
    "text_contains": lambda check, home: on_view(check, home, MARKUP, text_contains, without_file=False),
    "member_count": lambda check, home: on_view(check, home, STRUCTURED, member_count, without_file=False),
    "row_present": lambda check, home: on_view(check, home, "sqlite", row_present, without_file=False),
    "row_absent": lambda check, home: on_view(check, home, "sqlite", row_absent, without_file=True),
    "row_count": lambda check, home: on_view(check, home, "sqlite", row_count, without_file=meets(check, 0)),
}


def grade(home: Home) -> list[Result]:
    results = []
    for check in TASK["checks"]:
        try:
            results.append(KINDS[check["kind"]](check, home))
        except OSError as error:
            results.append(Result("undecided", f"a file that cannot be read ({error.strerror})"))
    return results


class Unreachable(Exception):
    """The computer did not answer, which says nothing about the agent's work."""


class Outcome(NamedTuple):
    results: list[Result]
    settled: bool  # whether the graded files came to rest
    read_cut: bool  # whether the last look at them failed


def settle(home: Home) -> Outcome:
    """Grade until the files that the checks read stop changing, since an application may save late."""
    deadline = time.monotonic() + TASK["settle_seconds"] * 2 + 5
    results: list[Result] = []
    stamps, quiet_since = None, 0.0
    while True:
        now, failed = time.monotonic(), False
        try:
            home.refresh()
            has_changed = home.stamps() != stamps
            # A file that was locked may be read a moment later, without having changed.
            if has_changed or any(result.verdict == "undecided" for result in results):
                fresh = grade(home)
                # A file that cannot be read in the middle of a save does not undo what was seen before.
                pairs = zip(fresh, results or fresh, strict=True)
                results = [old if new.verdict == "undecided" else new for new, old in pairs]
                stamps, quiet_since = home.stamps(), now if has_changed else quiet_since
        except Unreachable:
            failed = True
            if not results and now >= deadline:
                raise
        passes = all(result.verdict == "pass" for result in results)
        wait = min(QUIET_S, TASK["settle_seconds"]) if passes else TASK["settle_seconds"]
        settled = not failed and now - quiet_since >= wait
        if settled or (results and now >= deadline):
            return Outcome(results, settled, failed)
        time.sleep(POLL_S)


def describe(results: list[Result]) -> list[Json]:
    return [
        {
            "id": check["id"],
            "file": check.get("file", check.get("path", "")),
            "verdict": verdict,
            "expected": expected,
            "saw": saw,
        }
        for check, expected, (verdict, saw) in zip(TASK["checks"], TASK["expected"], results, strict=True)
    ]


def sentence(row: Json) -> str:
    text = f"{row['file']}: expected {row['expected']}; saw {row['saw']}".removeprefix(": ")
    # The name of a file that the agent made need not be UTF-8.
    return text.encode(errors="replace").decode()


async def verify(mcp_url: str, env_url: str | None = None) -> list[Json]:
    """agentenv's entry point. Releases that pass no env_url serve the card beside /mcp."""
    import asyncio

    from agentenv_protocol import client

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
        outcome = await asyncio.to_thread(settle, RemoteHome(Path(folder), call))
    return [
        {
            "id": row["id"],
            "result": row["verdict"] == "pass",
            "description": sentence(row),
            "settled": outcome.settled,
            "read_cut": outcome.read_cut,
        }
        for row in describe(outcome.results)
    ]


def main() -> int:
    import argparse

    parser = argparse.ArgumentParser(description="Grade a home folder. The status is 0 for full marks, and else 1.")
    parser.add_argument("--home", type=Path, required=True, metavar="DIR", help="the folder that stands for the home")
    parser.add_argument("--json", action="store_true", help="print the verdicts as JSON")
    arguments = parser.parse_args()
    if not arguments.home.is_dir():
        parser.error(f"{arguments.home} is not a folder; name the one that stands for the home")
    # A document is millions of small lists, none of them garbage, and the process is about to end.
    gc.disable()
    home = Home(arguments.home, TASK["owned"])
    home.refresh()
    rows = describe(grade(home))
    score = int(all(row["verdict"] == "pass" for row in rows))
    if arguments.json:
        print(json.dumps({"score": score, "checks": rows}, indent=2))
    else:
        lines = [f"{row['verdict']:<9}  {row['id']}  {sentence(row)}" for row in rows]
        sys.stdout.buffer.write("\n".join([*lines, f"score {score}\n"]).encode())
    return 1 - score


if __name__ == "__main__":
    sys.exit(main())
