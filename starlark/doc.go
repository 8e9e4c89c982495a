// Package starlark evaluates BUILD files without Bazel, down to generic actions.
//
// Open finds a Workspace. Its Analyze takes target patterns and gives a Graph, in Bazel's
// phases: it loads the packages that the patterns match, runs the implementation of each
// target's rule, and puts the actions in an order in which they can run. Given an Earlier
// graph and the files that changed since, it evaluates only the packages that they concern.
//
// It runs the embedded rules and ordinary macros. Whatever else a workspace holds is
// opaque, and what depends on it is skipped or refused with the words "build this with
// Bazel". So a target gets either the very actions that Bazel would give it, or none.
package starlark
