package app

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/files/secret"
	"github.com/agentpack/rules_agentpack/engine/internal/format/hint"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// Screen looks for private keys and tokens in all that would ship. They are a
// limitation of a private application, and an error otherwise.
func (a *App) Screen(ctx context.Context, allow tree.Patterns, style hint.Style) error {
	findings, unsearched, err := secret.Search(ctx, a.Seed, allow)
	if err != nil {
		return err
	}
	if len(unsearched) > 0 {
		a.limit("These are damaged, encrypted or too large to unpack, so the search for keys and tokens did not see all of them: %s.", text.List(unsearched))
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
	for i, found := range findings {
		names[i] = found.Path
	}
	if len(names) > 0 {
		a.warn(finding.PrivateSeedSecret, "These seem to hold a private key or a token, which the agent and anybody who gets the bundle can read: %s.", text.List(names))
	}
	return nil
}
