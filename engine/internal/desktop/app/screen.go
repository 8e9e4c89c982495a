package app

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/files/secret"
	"github.com/agentpack/rules_agentpack/engine/internal/files/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grading/view"
	"github.com/agentpack/rules_agentpack/engine/internal/text"
	"github.com/agentpack/rules_agentpack/engine/internal/text/hint"
)

// Screen looks for private keys and tokens in all that would ship. They are a
// limitation of a private application, and an error otherwise.
func (a *App) Screen(ctx context.Context, allow tree.Patterns, style hint.Style) error {
	findings, unsearched, err := FindSecrets(ctx, a.Seed, allow)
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
	for i, finding := range findings {
		names[i] = finding.Path
	}
	if len(names) > 0 {
		a.warn("These seem to hold a private key or a token, which the agent and anybody who gets the bundle can read: %s.", text.List(names))
	}
	return nil
}

// FindSecrets searches the files of a home, also inside zip and gzip, as most
// documents are. unsearched lists those that it could not wholly unpack.
func FindSecrets(ctx context.Context, files *tree.Plan, allow tree.Patterns) (findings []secret.Finding, unsearched []string, err error) {
	if err := allow.Check("allow_secrets"); err != nil {
		return nil, nil, err
	}
	for _, file := range files.Entries() {
		if err := ctx.Err(); err != nil {
			return nil, nil, err
		}
		if _, allowed := allow.Match(file.Path); allowed {
			continue
		}
		search := fileSearch{allow: allow, whole: true}
		if err := search.run(file); err != nil {
			return nil, nil, err
		}
		findings = append(findings, search.findings...)
		if !search.whole {
			unsearched = append(unsearched, file.Path)
		}
	}
	return findings, unsearched, nil
}

type fileSearch struct {
	allow    tree.Patterns
	findings []secret.Finding
	whole    bool
}

func (s *fileSearch) run(file tree.Entry) error {
	var start head
	err := s.scan(file.Path, func(out io.Writer) error { return file.Source.Copy(io.MultiWriter(out, &start)) })
	if err != nil || len(s.findings) > 0 || !view.IsPacked(start) {
		return err
	}
	s.whole, err = view.Unpack(file.Source, func(name string, copyTo func(io.Writer)) {
		_ = s.scan(file.Path+name, func(out io.Writer) error { copyTo(out); return nil }) // only its source can fail a scan
	})
	return err
}

func (s *fileSearch) scan(name string, copyTo func(io.Writer) error) error {
	finding, found, err := secret.Scan(name, tree.Stream(copyTo))
	if found {
		if _, allowed := s.allow.Match(name); !allowed {
			s.findings = append(s.findings, finding)
		}
	}
	return err
}

// head keeps the first bytes written to it, which tell a format.
type head []byte

func (h *head) Write(p []byte) (int, error) {
	*h = append(*h, p[:min(len(p), len(sqliteMagic)-len(*h))]...)
	return len(p), nil
}
