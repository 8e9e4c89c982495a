// Package rules holds the rule definitions, for the driver that needs no Bazel.
package rules

import "embed"

// Files is this folder's .bzl files, by their path below it.
//
//go:embed *.bzl private/*.bzl
var Files embed.FS
