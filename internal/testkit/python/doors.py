"""Grades homes through each door that Python has, and prints the grades by home and by door.

Usage: doors.py BUNDLE TASK HOME...
"""

import dataclasses
import json
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

import agentpack

bundle, task, *homes = sys.argv[1:]
script = f"{bundle}/artifacts/{task}-check/verify.py"
verifier = runpy.run_path(script)
(files_module,) = Path(bundle).glob("envs/*/agentpack_files.py")
files = runpy.run_path(str(files_module))


def alone(home):
    run = subprocess.run([sys.executable, "-I", script, "--home", home, "--json"], stdout=subprocess.PIPE)
    grade = json.loads(run.stdout)
    assert run.returncode == 1 - grade["score"]
    return grade


def fetching(home):
    """Grade as under agentenv, with the operations of the application's server called directly."""

    def call(operation, params):
        serve = files[{"list": "listing", "hash": "hashes", "read": "piece"}[operation]]
        return json.loads(json.dumps(serve(Path(home), verifier["TASK"]["owned"], **params)))

    with tempfile.TemporaryDirectory() as copies:
        remote = verifier["RemoteHome"](verifier["find_engine"](), Path(copies), call)
        remote.refresh()
        return remote.grade()


def resident(grader, home):
    grade = grader.grade(task, home)
    return {**dataclasses.asdict(grade), "score": int(grade.reward)}


with agentpack.Grader(bundle) as grader:
    grades = {
        home: {"verify.py": alone(home), "agentenv": fetching(home), "Grader": resident(grader, home)} for home in homes
    }
json.dump(grades, sys.stdout)
