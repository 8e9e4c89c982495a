// Package starlark evaluates BUILD files without Bazel, down to generic actions.
//
// It runs the embedded rules and ordinary macros. Whatever else a workspace
// holds is opaque, and what depends on it is skipped or refused with the words
// "build this with Bazel": the actions are Bazel's, or there are none.
package starlark
