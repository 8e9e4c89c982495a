// Command agentpack-grader is the grader without the rest of the engine, which a Harbor image compiles.
package main

import (
	"context"
	"fmt"
	"os"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/command"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/match"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/source"
)

func main() {
	match.Source = source.Digest().String()
	status, err := command.Run(context.Background(), os.Args[1:], os.Stdin, os.Stdout)
	if err != nil {
		fmt.Fprintln(os.Stderr, "agentpack-grader:", err)
	}
	os.Exit(status)
}
