package workspace

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bazelbuild/buildtools/build"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/author/buildfile"
	"github.com/agentpack/rules_agentpack/engine/internal/files/disk"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// site is a folder of sources, with the BUILD file that its targets belong in.
type site struct {
	*starting
	file        *buildfile.File
	folder, pkg string
	prefix      string // prefix is the folder's path from the package.
}

func (s *starting) packageOf(folder string) string {
	for folder != "" && buildfile.FirstFile(s.onDisk(folder), buildfile.Names...) == "" {
		folder = tree.Parent(folder)
	}
	return folder
}

func (s *starting) siteOf(folder string) (_ site, err error) {
	pkg := s.packageOf(folder)
	if s.packages[pkg] == nil {
		s.packages[pkg], err = buildfile.Read(s.root, pkg)
	}
	return site{s, s.packages[pkg], folder, pkg, below(folder, pkg)}, err
}

var skipComment = regexp.MustCompile(`(?m)^#\s*agentpack:skip\s+(.*\S)`)

// isSkipped reports whether a comment of the BUILD file asks for no target here.
func (at site) isSkipped() bool {
	return slices.ContainsFunc(skipComment.FindAllStringSubmatch(at.file.Before, -1), func(match []string) bool {
		return within(at.prefix, strings.TrimPrefix(path.Clean("/"+match[1]), "/"))
	})
}

// leaveOut says why the folder gets no target.
func (at site) leaveOut(format string, args ...any) {
	at.Findings.Add(finding.NoTarget, "%s gets no target: %s. To leave it so, write \"# agentpack:skip %s\" in %s",
		cmp.Or(at.folder, "the top folder"), fmt.Sprintf(format, args...), cmp.Or(at.prefix, "."), at.file.Path)
}

// obstacle says why a glob could not give all of the folder's files, or is empty.
func (at site) obstacle() string {
	if strings.ContainsAny(at.prefix, "*?:\\()") {
		return "a glob cannot spell its name; rename it"
	}
	for _, pkg := range at.found.packages {
		if pkg != at.folder && within(pkg, at.folder) {
			return fmt.Sprintf("a glob would leave out %s, which has a BUILD file; write the target by hand", pkg)
		}
	}
	return ""
}

// canGlob leaves the folder out if it has an obstacle.
func (at site) canGlob() bool {
	obstacle := at.obstacle()
	if obstacle != "" {
		at.leaveOut("%s", obstacle)
	}
	return obstacle == ""
}

// targetOf finds the target of a kind that is made from this very folder, under whatever name.
func (at site) targetOf(kind string) *build.Rule {
	for _, rule := range at.file.RulesOf(kind) {
		if prefix := rule.AttrString("strip_prefix"); strings.TrimSuffix(prefix, "/") == at.prefix || prefix == "/"+at.folder {
			return rule
		}
	}
	return nil
}

// glob is the source of a glob of the folder, without the paths given from it and without the workspace's own files.
func (at site) glob(excluded ...string) string {
	var patterns []string
	for _, name := range excluded {
		patterns = append(patterns, path.Join(at.prefix, name))
	}
	if at.prefix == "" {
		patterns = append(patterns, path.Base(at.file.Path))
	}
	if at.folder == "" {
		patterns = append(patterns, ".bazel*", "MODULE.bazel*", outputFolder+"/**", "agentpack.lock", "bazel-*/**")
	}
	if disk.IsFile(at.onDisk(at.folder, ".git")) || disk.IsFile(at.onDisk(at.folder, ".git/HEAD")) || at.folder == "" {
		patterns = append(patterns, path.Join(at.prefix, ".git/**"))
	}
	included := buildfile.List([]string{path.Join(at.prefix, "**")})
	if patterns == nil {
		return "glob(" + included + ")"
	}
	slices.Sort(patterns)
	return "glob(\n" + included + ",\nexclude = " + buildfile.List(slices.Compact(patterns)) + ",\n)"
}

// ignored has patterns for what git ignores in the folder. A clean checkout lacks that, and it may be private.
func (at site) ignored() (patterns []string) {
	wildcards := strings.NewReplacer("?", "*", "(", "*", ")", "*")
	for _, name := range at.found.ignoredByGit {
		if !within(name, at.folder) || name == outputFolder || strings.HasPrefix(name, "bazel-") {
			continue
		}
		pattern := wildcards.Replace(below(name, at.folder))
		for strings.Contains(pattern, "**") {
			pattern = strings.ReplaceAll(pattern, "**", "*")
		}
		if !disk.IsFile(at.onDisk(name)) {
			pattern += "/**"
		}
		patterns = append(patterns, pattern)
	}
	return patterns
}

// sources has the attributes that give a skill or a plugin its files.
func (at site) sources() buildfile.Attributes {
	return buildfile.Attributes{"srcs": at.glob(at.ignored()...), "strip_prefix": buildfile.Optional(at.prefix, "")}
}

var notInName = regexp.MustCompile(`[^A-Za-z0-9_-]+`)

// isTaken reports whether a target, a source file or a package has the name. Outputs would clash with each.
func (at site) isTaken(name string) bool {
	inWorkspace := path.Join(at.pkg, name)
	return slices.Contains([]string{"all", "external"}, name) || disk.IsFile(at.onDisk(inWorkspace)) ||
		at.Example && inWorkspace == "example" ||
		slices.ContainsFunc(at.found.packages, func(pkg string) bool { return within(pkg, inWorkspace) }) ||
		slices.ContainsFunc(at.file.Rules(""), func(rule *build.Rule) bool { return strings.EqualFold(rule.Name(), name) })
}

// freeName makes a target's name. If the wanted one is taken, it gets the noun, and then a number.
func (at site) freeName(wanted, noun string) string {
	wanted = cmp.Or(strings.Trim(notInName.ReplaceAllString(wanted, "-"), "-"), noun)
	name := wanted
	for number := 1; at.isTaken(name); number++ {
		name = wanted + "-" + noun
		if number > 1 {
			name += fmt.Sprint("-", number)
		}
	}
	return name
}

// add writes a target, and returns its label in the package.
func (at site) add(kind, name string, values buildfile.Attributes) string {
	at.file.Add(kind, name, values, nil)
	at.result.Targets = append(at.result.Targets, Target{"//" + at.pkg + ":" + name, kind})
	return ":" + name
}

// stringsIn lists the literal strings in some attributes of a target.
func stringsIn(rule *build.Rule, attributes ...string) (found []string) {
	for _, attribute := range attributes {
		if value := rule.Attr(attribute); value != nil {
			build.Walk(value, func(part build.Expr, _ []build.Expr) {
				if literal, ok := part.(*build.StringExpr); ok {
					found = append(found, literal.Value)
				}
			})
		}
	}
	return found
}
