// Package grader holds no code. Its folders decide whether an agent did a task, and
// know no harness and no capture.
//
// A task is a prompt and a solution. To follow one through the packages:
//
//   - snapshot is the input: the seed that the agent starts from, and other homes.
//   - document reads a file of any format into one kind of tree, by its meaning.
//   - match turns a seed and a solution into an expectation, and holds a home to it.
//   - check defines the checks that a task may have. The usual one is match's. The
//     listed checks instead ask one question of a view, which is a file as JSON.
//   - task proves all that at build time: the solution scores 1, and the seed 0.
//   - verifier writes the one Python file that a harness runs.
//
// The build decides in Go and the verifier in Python, so each reader and comparison
// exists twice. Tests give both the same files and demand the same answers. Whatever
// can be decided at build time is decided in Go alone, and ships as data.
package grader
