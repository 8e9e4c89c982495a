// Package app is the one value that a recorded capture and a desktop_app both
// become: an application, how to install and start it, and its state as it ships.
package app

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/hint"
	"github.com/agentpack/rules_agentpack/engine/internal/install"
	"github.com/agentpack/rules_agentpack/engine/internal/secret"
	"github.com/agentpack/rules_agentpack/engine/internal/text"
	"github.com/agentpack/rules_agentpack/engine/internal/tree"
)

// App is a desktop application, ready to become an environment.
type App struct {
	Name    string // the environment's name, unless the user gives one
	Title   string // empty when the environment's name serves
	Install install.Install
	Launch  Launch
	State

	CaptureID string // of the recording that it came from, if any
	Private   bool   // its state is somebody's private data
}

// Screen looks for private keys and tokens in all that would ship. They are a
// limitation of a private application, and an error otherwise.
func (a *App) Screen(ctx context.Context, allow tree.Patterns, style hint.Style) error {
	findings, err := secret.ScanPlan(ctx, a.Seed, allow)
	if err != nil {
		return err
	}
	scan := func(name, value string) {
		if _, allowed := allow.Match(name); !allowed {
			if match := secret.Find([]byte(value)); match.Kind != "" {
				findings = append(findings, secret.Finding{Path: name, Match: secret.Match{Kind: match.Kind}})
			}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(a.Dconf)) {
		scan(dconfPrefix+key, a.Dconf[key])
	}
	for i, word := range a.Launch.Command {
		scan(fmt.Sprintf("command/%d", i), word)
	}
	if !a.Private {
		return secret.Refusal(findings, style.Option("allow_secrets"))
	}
	names := make([]string, len(findings))
	for i, finding := range findings {
		names[i] = finding.Path
	}
	if len(names) > 0 {
		a.warn("These seem to hold a private key or a token, which the agent and anybody who gets the bundle can read: %s.", text.List(names))
	}
	return nil
}
