"""Times the work of a process that has started already, and prints the seconds of one round.

Usage: resident.py openpyxl|calamine WORKBOOK, or resident.py grader BUNDLE HOME REWARD HOMES THREADS
"""

import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import agentpack
import openpyxl
import python_calamine


def report(work: Callable[[], object]) -> None:
    work()  # The first round loads the task, or the library's own modules.
    began = time.perf_counter()
    work()
    print(time.perf_counter() - began)


def read_values(path: str) -> object:
    return python_calamine.CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False).to_python()


def grade_many(bundle: str, home: str, reward: str, homes: str, threads: str) -> None:
    def grade_a_share(_: int) -> None:
        for _ in range(int(homes) // int(threads)):
            assert grader.grade("edit", home).reward == float(reward)

    with agentpack.Grader(bundle) as grader, ThreadPoolExecutor(int(threads)) as pool:
        report(lambda: list(pool.map(grade_a_share, range(int(threads)))))


if sys.argv[1] == "openpyxl":
    report(lambda: openpyxl.load_workbook(sys.argv[2]))
elif sys.argv[1] == "calamine":
    report(lambda: read_values(sys.argv[2]))
else:
    grade_many(*sys.argv[2:])
