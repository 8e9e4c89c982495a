// Package grader decides whether an agent did a task. It is the only code that does,
// whether the build, `task grade`, a harness or the Python package asks.
//
// A Task is the data that a verify.py carries. Task.Grade holds an Attempt, which is
// what the agent left, to the task's checks, and gives a Grade. Whatever is in the home,
// the answer is a grade; an error means that grading itself could not be done.
//
// A task is a prompt and a solution. To follow one through the folders:
//
//   - snapshot is the input: the seed that the agent starts from, and other homes.
//   - document reads a file of any format into one kind of tree, by its meaning.
//   - match turns a seed and a solution into an expectation, and holds a home to it.
//   - check defines the checks that a task may have. The usual one is match's. The
//     listed checks instead ask one question of a view, which is a file as JSON.
//   - catalog finds the tasks of a bundle or a dataset.
//   - command is the grader as a program, which cmd/agentpack-grader and the engine both are.
package grader
