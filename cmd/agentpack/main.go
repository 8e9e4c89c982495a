// Command agentpack builds what teams ship to AI agents, with or without Bazel.
package main

import (
	"os"

	"github.com/agentpack/rules_agentpack/engine/cli"
)

func main() { os.Exit(cli.Main()) }
