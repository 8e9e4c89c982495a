"""Tests agentpack.Grader, in the workspace of doors_test.go."""

import contextlib
import os
import pickle
import shutil
import signal
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

import agentpack

DATASET = "agentpack-bin/dataset"


def children():
    return {int(pid) for path in Path("/proc/self/task").glob("*/children") for pid in path.read_text().split()}


class GraderTest(unittest.TestCase):
    def setUp(self):
        self.grader = agentpack.Grader(DATASET)
        self.addCleanup(self.grader.close)

    def test_a_grade_has_the_reward_the_reasons_and_the_grader(self):
        self.assertEqual(self.grader.tasks, ("list/listed", "list/python", "list/whole", "other/whole"))
        self.assertEqual(self.grader.grade("list/whole", Path("right")).reward, 1.0)
        wrong = self.grader.grade("listed", "home")
        self.assertEqual((wrong.task, wrong.reward), ("listed", 0.0))
        self.assertEqual([(check.verdict, check.saw) for check in wrong.checks][1], ("fail", "the file"))
        self.assertRegex(wrong.grader, "^sha256:[0-9a-f]{64}$")

    def test_each_thread_gets_its_own_answers_from_one_process(self):
        tasks = ["python" if number % 100 == 0 else "list/whole" for number in range(600)]
        homes = ["right" if number % 3 else "home" for number in range(600)]
        with ThreadPoolExecutor(16) as pool:
            grades = list(pool.map(self.grader.grade, tasks, homes))
        wanted = [(task.split("/")[-1], float(home == "right")) for task, home in zip(tasks, homes, strict=True)]
        self.assertEqual([(grade.task, grade.reward) for grade in grades], wanted)
        self.assertEqual(len(children()), 1)

    def test_paths_keep_their_meaning(self):
        odd = os.fsdecode(b"100%41 caf\xe9\n")
        shutil.copytree("right", f"elsewhere/{odd}")
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir("elsewhere")
        self.assertEqual(self.grader.grade("python", odd).reward, 1.0)

    def test_a_mistake_raises_and_the_grader_goes_on(self):
        for task, home, says in [
            ("milk", "right", 'has no graded task "milk"; use one of "list/listed"'),
            ("whole", "right", "name one"),
            ("listed", "nowhere", "is not a folder"),
            ("listed", "right/Documents", "is not a home"),
        ]:
            self.assertRaisesRegex(agentpack.GraderError, says, self.grader.grade, task, home)
        self.assertEqual(self.grader.grade("listed", "right").reward, 1.0)
        self.assertRaisesRegex(agentpack.GraderError, "not a bundle or a dataset", agentpack.Grader, "right")
        for engine, says in [("/no/engine", "no program"), ("false", "ended with status")]:
            with mock.patch.dict(os.environ, AGENTPACK=engine):
                self.assertRaisesRegex(agentpack.GraderError, says, agentpack.Grader, DATASET)

    def test_a_process_that_died_is_replaced(self):
        (engine,) = children()
        os.kill(engine, signal.SIGKILL)
        with contextlib.suppress(agentpack.GraderError):
            self.grader.grade("listed", "right")
        self.assertEqual(self.grader.grade("listed", "right").reward, 1.0)

    def test_a_copy_has_a_process_of_its_own(self):
        with pickle.loads(pickle.dumps(self.grader)) as copy:
            self.assertEqual(copy.grade("listed", "right").reward, 1.0)
        engines = children()
        child = os.fork()
        rewards = {self.grader.grade("listed", "home" if child else "right").reward for _ in range(200)}
        if not child:
            self.grader.close()
            os._exit(rewards != {1.0})
        self.assertEqual((os.waitpid(child, 0)[1], rewards, children()), (0, {0.0}, engines))

    def test_no_process_outlives_its_grader(self):
        agentpack.Grader(DATASET).grade("listed", "right")
        self.grader.close()
        self.assertEqual(children(), set())
        self.assertRaisesRegex(agentpack.GraderError, "closed", self.grader.grade, "listed", "right")


unittest.main()
