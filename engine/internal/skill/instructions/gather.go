package instructions

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action"
	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/files/secret"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/skill"
	"github.com/agentpack/rules_agentpack/engine/internal/skill/agent"
)

// LibrarySpec is what library_of in rules/private/instructions.bzl describes.
// The files of target i are the set with the id i.
type LibrarySpec struct {
	Targets        []targetSpec `json:"targets"`
	DefaultDomains []string     `json:"default_domains"`
}

type targetSpec struct {
	Scope
	AllowSecrets tree.Patterns `json:"allow_secrets"`
}

// gather makes the library and the content of its file.
func gather(ctx context.Context, request *action.Request, spec LibrarySpec) (*Library, []byte, error) {
	library := &Library{SchemaVersion: libraryVersion}
	owners := map[string]string{}
	for i, target := range spec.Targets {
		set := request.Set(strconv.Itoa(i))
		items, err := target.items(ctx, set)
		if err != nil {
			return nil, nil, action.Blame(set.Owner, err)
		}
		for _, item := range items {
			if first, taken := owners[item.Path]; taken {
				return nil, nil, fmt.Errorf("%s comes from both %s and %s; keep it in one target, which may have several domains",
					item.Path, first, set.Owner)
			}
			owners[item.Path] = set.Owner
		}
		library.Items = append(library.Items, items...)
		library.Domains = append(library.Domains, target.Domains...)
	}
	if len(library.Items) == 0 {
		return nil, nil, errors.New("there is nothing to deliver; list at least one target in `instructions`")
	}
	slices.SortFunc(library.Items, func(a, b Item) int { return cmp.Compare(a.Path, b.Path) })
	library.Domains = sortedSet(library.Domains)
	var err error
	if library.DefaultDomains, err = library.selection(spec.DefaultDomains); err != nil {
		return nil, nil, fmt.Errorf("default_domains: %w", err)
	}
	if len(library.DefaultDomains) == 0 && !slices.ContainsFunc(library.Items, func(item Item) bool { return item.Core }) {
		request.Findings.Add(finding.InstructionsNoDefault,
			"a request that names no domain gets nothing; set default_domains, or core = True on some instructions")
	}
	content, err := text.JSON(library)
	if len(content) > maxLibraryBytes {
		err = fmt.Errorf("the instructions come to %d bytes, over the limit of %d; split them", len(content), maxLibraryBytes)
	}
	library.Revision = tree.SumOf(content)
	return library, content, err
}

func (t targetSpec) items(ctx context.Context, set *action.FileSet) ([]Item, error) {
	scope, err := t.checked()
	if err != nil {
		return nil, err
	}
	files, err := set.Plan()
	if err != nil {
		return nil, err
	}
	var items []Item
	decoded := new(tree.Plan)
	for _, entry := range files.Entries() {
		if skill.IsLitter(entry.Path) {
			continue
		}
		content, err := skill.ReadText(entry.Source)
		switch {
		case err != nil:
			return nil, fmt.Errorf("%s: %w", entry.Path, err)
		case strings.ContainsRune(content, 0):
			return nil, fmt.Errorf("%s holds a NUL, so it is not text; leave it out, or save it as UTF-8", entry.Path)
		case strings.TrimSpace(content) == "":
			return nil, fmt.Errorf("%s is blank; write it or leave it out", entry.Path)
		}
		items = append(items, Item{Path: entry.Path, Scope: scope, Text: trimBlankLines(content)})
		if err := decoded.Add(entry.Path, tree.Text(content), entry.Origin); err != nil {
			return nil, err
		}
	}
	if len(items) == 0 {
		return nil, errors.New("it has no files; list Markdown files in srcs")
	}
	findings, _, err := secret.Search(ctx, decoded, t.AllowSecrets)
	if err != nil {
		return nil, err
	}
	return items, secret.Refusal(findings, "allow_secrets")
}

// trimBlankLines keeps the first line's indent, which means something in Markdown.
func trimBlankLines(content string) string {
	const blank = " \t\r\n"
	leading := content[:len(content)-len(strings.TrimLeft(content, blank))]
	return strings.TrimRight(content[strings.LastIndexByte(leading, '\n')+1:], blank) + "\n"
}

// checked validates the scope, and sorts its lists so that equal scopes give equal bytes.
func (s Scope) checked() (Scope, error) {
	if !s.Core && len(s.Domains) == 0 {
		return s, errors.New("nothing would ever select it; give it domains, or core = True")
	}
	for _, domain := range s.Domains {
		if err := checkDomain(domain); err != nil {
			return s, fmt.Errorf("domains: %w", err)
		}
	}
	for _, name := range s.Hosts {
		if _, err := agent.Parse(string(name)); err != nil {
			return s, fmt.Errorf("hosts: %w", err)
		}
	}
	s.Domains, s.Hosts = sortedSet(s.Domains), sortedSet(s.Hosts)
	if len(s.Project) > 1 {
		s.Project = strings.TrimSuffix(s.Project, "/")
	}
	return s, s.checkProject()
}

func (s Scope) checkProject() error {
	switch {
	case s.Project == "" && s.ProjectMarker != "":
		return errors.New(`project_marker needs a project; set project, to "." for the whole workspace`)
	case s.Project != "" && slices.Equal(s.Hosts, []agent.Host{agent.ClaudeDesktop}):
		return errors.New("no host would get it, as claude-desktop has no working directory; remove project or add a host")
	}
	if err := tree.CheckPath(s.Project); err != nil && s.Project != "" && s.Project != "." {
		return fmt.Errorf(`project: %w, such as "services/api"`, err)
	}
	if err := tree.CheckPath(s.ProjectMarker); err != nil && s.ProjectMarker != "" {
		return fmt.Errorf("project_marker: %w", err)
	}
	return nil
}

// checkDomain admits only what a model can put on a command line unquoted.
func checkDomain(domain string) error {
	const alphanumeric = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	if domain == allDomains {
		return fmt.Errorf("%q already selects every domain; choose another name, or set core = True", domain)
	}
	if strings.IndexAny(domain, alphanumeric) != 0 || strings.Trim(domain, alphanumeric+"-_./") != "" {
		return fmt.Errorf("%q cannot name a domain; start with an ASCII letter or digit, and go on with those and - _ . /", domain)
	}
	return nil
}

// libraryReport is the library's part of <name>.report.json.
type libraryReport struct {
	Revision       string         `json:"revision"`
	Domains        []string       `json:"domains"`
	DefaultDomains []string       `json:"default_domains"`
	Items          []reportedItem `json:"items"`
}

type reportedItem struct {
	Path string `json:"path"`
	Scope
	Bytes int `json:"bytes"`
}

func (l *Library) report() libraryReport {
	report := libraryReport{Revision: l.Revision.String(), Domains: l.Domains, DefaultDomains: l.DefaultDomains}
	for _, item := range l.Items {
		report.Items = append(report.Items, reportedItem{Path: item.Path, Scope: item.Scope, Bytes: len(item.Text)})
	}
	return report
}
