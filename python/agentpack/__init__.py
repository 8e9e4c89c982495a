"""Grades homes against the tasks of a bundle or a dataset that rules_agentpack built.

    with agentpack.Grader("agentpack-bin/envs/dataset") as grader:
        reward = grader.grade("mousepad/add-milk", home).reward

The package is a client of the agentpack engine, which is installed with it and gives every verdict.
"""

from agentpack._engine import GraderError, engine_path
from agentpack._grader import Check, Difference, Grade, Grader

__all__ = ["Check", "Difference", "Grade", "Grader", "GraderError", "engine_path"]
