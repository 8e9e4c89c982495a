// Package starlark evaluates BUILD files without Bazel, down to generic actions.
package starlark
