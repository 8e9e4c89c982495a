package app

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/scrub"
	"github.com/agentpack/rules_agentpack/engine/internal/files/secret"
	"github.com/agentpack/rules_agentpack/engine/internal/format/hint"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// reporter is finding.List.Add, or something that also notes a limitation.
type reporter func(kind *finding.Kind, format string, args ...any)

// screen refuses the private keys and tokens in all of the application that would ship.
func (a *App) screen(ctx context.Context, allow tree.Patterns, style hint.Style) error {
	a.allowSecrets = allow
	texts := dconfTexts(a.Dconf)
	for i, word := range a.Launch.Command {
		texts = append(texts, namedText{fmt.Sprintf("command/%d", i), word})
	}
	found, err := a.findSecrets(ctx, a.Seed.Entries(), texts, a.warn)
	switch {
	case err != nil || len(found) == 0:
		return err
	case !a.Private:
		return secret.Refusal(found, style.Option("allow_secrets"))
	}
	names := make([]string, len(found))
	for i, one := range found {
		names[i] = one.Path
	}
	a.warn(finding.PrivateSeedSecret, "These hold a private key or a token, which the agent and anybody who gets the bundle can read: %s. "+
		"Leave them out with %s, or list those that are meant to ship in %s.", text.List(names), style.Option("exclude"), style.Option("allow_secrets"))
	return nil
}

// Shipment is what a task adds to the outputs of an application's environment.
type Shipment struct {
	Files []tree.Entry      // The files are named by their paths below the home, and have been scrubbed.
	Dconf map[string]string // Dconf maps full keys to GVariant text.
	Texts map[string]string // Texts maps the name that `allow_secrets` takes to a prompt or a check.
}

// ScreenTask holds what a task ships to the rules of the seed: no key, no token and no home path.
func (a *App) ScreenTask(ctx context.Context, shipped Shipment, findings *finding.List, style hint.Style) error {
	texts := dconfTexts(shipped.Dconf)
	for _, name := range slices.Sorted(maps.Keys(shipped.Texts)) {
		texts = append(texts, namedText{name, shipped.Texts[name]})
	}
	found, err := a.findSecrets(ctx, shipped.Files, texts, findings.Add)
	if err != nil {
		return err
	}
	kind := finding.TaskSecret
	if a.Private {
		kind = finding.PrivateSolutionSecret
	}
	for _, one := range found {
		findings.Add(kind, "%s, and would ship with the task; take that out, or list %q in the application's %s", one, one.Path, style.Option("allow_secrets"))
	}
	var left leftovers
	scrubber := a.Identity.Scrubber()
	for _, file := range shipped.Files {
		outcome, err := scrubber.File(file.Path, file.Source)
		if err != nil {
			return fmt.Errorf("%s: %w", file.Origin, err)
		}
		// The application has answered for a file of the seed, and a task that edits the file cannot mend it.
		if !slices.Contains(a.Unscrubbed, file.Path) {
			left.note(a.Identity, file.Path, outcome)
		}
	}
	left.report(findings.Add)
	return nil
}

type namedText struct{ name, text string }

func dconfTexts(keys map[string]string) (texts []namedText) {
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		texts = append(texts, namedText{dconfPrefix + key, keys[key]})
	}
	return texts
}

func (a *App) findSecrets(ctx context.Context, files []tree.Entry, texts []namedText, report reporter) ([]secret.Finding, error) {
	found, unsearched, err := secret.SearchEntries(ctx, files, a.allowSecrets)
	if len(unsearched) > 0 {
		report(finding.SecretSearchIncomplete,
			"These are damaged, encrypted or too large to unpack, so the search for keys and tokens did not see all of them: %s.", text.List(unsearched))
	}
	for _, one := range texts {
		if _, allowed := a.allowSecrets.Match(one.name); allowed {
			continue
		}
		if match := secret.Find([]byte(one.text)); match.Kind != "" {
			found = append(found, secret.Finding{Path: one.name, Match: secret.Match{Kind: match.Kind}})
		}
	}
	return found, err
}

// leftovers sorts the files that scrubbing could not clear by how sure it is of what they hold.
type leftovers struct{ withHome, doubtful []string }

// note reports whether the file is one of them.
func (l *leftovers) note(identity scrub.Identity, path string, outcome scrub.Outcome) bool {
	switch {
	case outcome.HoldsHome || (scrub.Identity{Home: identity.Home}).Text(path) != path:
		l.withHome = append(l.withHome, path)
	case outcome.Unscrubbed || identity.Text(path) != path:
		l.doubtful = append(l.doubtful, path)
	default:
		return false
	}
	return true
}

func (l *leftovers) report(report reporter) {
	if len(l.withHome) > 0 {
		report(finding.SeedNotScrubbed, "These files hold the original home path where it cannot be replaced safely, and the agent's computer has no such folder: %s. "+
			"Leave them out, or make them in a home at %s.", text.List(text.Unique(l.withHome)), scrub.ComputerHome)
	}
	if len(l.doubtful) > 0 {
		report(finding.SeedMayHoldIdentity, "These files may still hold the original home path or host name, where it could not be replaced safely: %s.", text.List(text.Unique(l.doubtful)))
	}
}
