// Package buildfile edits the BUILD files of a workspace through buildtools, which keeps their comments.
// Values are given as Starlark source, which Literal, List and Dict write.
package buildfile

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bazelbuild/buildtools/build"

	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
)

// Names lists what a BUILD file is called, the one that Bazel prefers first.
var Names = []string{"BUILD.bazel", "BUILD"}

const defsSuffix = "//rules:defs.bzl"

// File is a BUILD file under edit. Its Path starts at the workspace's top folder.
type File struct {
	*build.File
	defs    string // the label that loads our rules
	Before  string // the text as it was read, formatted
	hasCRLF bool
}

// Read opens the BUILD file of a package, which is empty if there is none yet.
func Read(root, pkg string) (*File, error) {
	name := FirstFile(filepath.Join(root, pkg), Names...)
	b := &File{defs: "@" + RulesRepository(root) + defsSuffix}
	file := path.Join(pkg, cmp.Or(name, Names[0]))
	var content []byte
	var err error
	if name != "" {
		if content, err = os.ReadFile(filepath.Join(root, pkg, name)); err == nil {
			content, err = text.Decode(content)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	b.hasCRLF = strings.Contains(string(content), "\r\n")
	if b.File, err = build.ParseBuild(file, []byte(text.Newlines(string(content)))); err != nil {
		return nil, fmt.Errorf("%w; mend that, then run this again", err)
	}
	b.Before = b.Text()
	return b, nil
}

// RulesRepository is the name under which the workspace knows our module.
func RulesRepository(root string) string {
	content, _ := os.ReadFile(filepath.Join(root, ModuleFile))
	content, _ = text.Decode(content)
	if module, err := build.ParseModule(ModuleFile, content); err == nil {
		for _, dependency := range module.Rules("bazel_dep") {
			if dependency.Name() == RulesModule {
				return cmp.Or(dependency.AttrString("repo_name"), RulesModule)
			}
		}
	}
	return RulesModule
}

// Text is the file as buildifier formats it, with the line ends that it had.
func (b *File) Text() string {
	formatted := string(build.Format(b.File))
	if b.hasCRLF {
		return strings.ReplaceAll(formatted, "\n", "\r\n")
	}
	return formatted
}

// IsEdited reports whether the file needs writing.
func (b *File) IsEdited() bool { return b.Text() != b.Before }

func (b *File) loads() (loads []*build.LoadStmt) {
	for _, statement := range b.Stmt {
		if load, ok := statement.(*build.LoadStmt); ok {
			loads = append(loads, load)
		}
	}
	return loads
}

// loaded finds the name under which the file has one of our symbols.
func (b *File) loaded(symbol string) (string, bool) {
	for _, load := range b.loads() {
		for i, from := range load.From {
			if from.Name == symbol && strings.HasSuffix(load.Module.Value, defsSuffix) {
				return load.To[i].Name, true
			}
		}
	}
	// A wrapper of the same name must not be loaded over.
	for _, load := range b.loads() {
		if slices.ContainsFunc(load.To, func(to *build.Ident) bool { return to.Name == symbol }) {
			return symbol, true
		}
	}
	return symbol, false
}

// use loads one of our symbols if need be, and returns the name to call it by.
func (b *File) use(symbol string) string {
	name, loaded := b.loaded(symbol)
	if loaded {
		return name
	}
	loads := b.loads()
	at := slices.IndexFunc(loads, func(load *build.LoadStmt) bool { return load.Module.Value == b.defs })
	if at < 0 {
		load := &build.LoadStmt{Module: &build.StringExpr{Value: b.defs}, ForceCompact: true}
		afterHeader := slices.IndexFunc(append(slices.Clone(b.Stmt), load), func(statement build.Expr) bool {
			switch statement.(type) {
			case *build.CommentBlock, *build.StringExpr:
				return false
			}
			return true
		})
		b.Stmt, loads, at = slices.Insert(b.Stmt, afterHeader, build.Expr(load)), []*build.LoadStmt{load}, 0
	}
	loads[at].From, loads[at].To = append(loads[at].From, &build.Ident{Name: symbol}), append(loads[at].To, &build.Ident{Name: symbol})
	return name
}

// RulesOf lists the calls of one of our rules.
func (b *File) RulesOf(kind string) []*build.Rule {
	name, _ := b.loaded(kind)
	return b.Rules(name)
}

// Named returns the target, or nil. A target of another kind is an error.
func (b *File) Named(kind, name string) (*build.Rule, error) {
	rule := b.RuleNamed(name)
	if wanted, _ := b.loaded(kind); rule != nil && rule.Kind() != wanted {
		start, _ := rule.Call.Span()
		return nil, fmt.Errorf("%s:%d: %q is a %s, and the import needs that name for a %s; rename it, or import under another name",
			b.Path, start.Line, name, rule.Kind(), kind)
	}
	return rule, nil
}

// Attributes maps names to Starlark source. An empty value stands for the default.
type Attributes map[string]string

// Add puts a new target ahead of another, or at the end.
func (b *File) Add(kind, name string, values Attributes, aheadOf *build.Rule) *build.Rule {
	rule := build.NewRule(&build.CallExpr{X: &build.Ident{Name: b.use(kind)}, ForceMultiLine: true})
	rule.SetAttr("name", Parse(Literal(name)))
	Update(rule, values)
	at := len(b.Stmt)
	if aheadOf != nil && slices.Contains(b.Stmt, build.Expr(aheadOf.Call)) {
		at = slices.Index(b.Stmt, build.Expr(aheadOf.Call))
	}
	b.Stmt = slices.Insert(b.Stmt, at, build.Expr(rule.Call))
	return rule
}

// Differing lists the attributes that Update would change. As in Gazelle, a "# keep" comment protects one.
func Differing(rule *build.Rule, values Attributes) (names []string) {
	for name, value := range values {
		written := rule.AttrDefn(name)
		switch {
		case written == nil && value == "", written != nil && isKept(written):
		case written == nil, value == "", essence(written.RHS) != essence(Parse(value)):
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// Update sets the attributes that differ.
func Update(rule *build.Rule, values Attributes) {
	for _, name := range Differing(rule, values) {
		if values[name] == "" {
			rule.DelAttr(name)
		} else {
			rule.SetAttr(name, Parse(values[name]))
		}
	}
}

func isKept(attribute *build.AssignExpr) bool {
	comments := slices.Concat(attribute.Before, attribute.Suffix, attribute.RHS.Comment().Suffix)
	return slices.ContainsFunc(comments, func(comment build.Comment) bool {
		words := strings.FieldsFunc(comment.Token, func(r rune) bool { return strings.ContainsRune("#: ", r) })
		return len(words) > 0 && words[0] == "keep"
	})
}

// essence is an expression without its layout and comments.
func essence(expression build.Expr) string {
	var parts []string
	build.Walk(expression, func(part build.Expr, _ []build.Expr) {
		switch part := part.(type) {
		case *build.StringExpr:
			parts = append(parts, Literal(part.Value))
		case *build.Ident:
			parts = append(parts, part.Name)
		default:
			parts = append(parts, fmt.Sprintf("%T", part))
		}
	})
	return strings.Join(parts, " ")
}

// Parse reads source that we wrote.
func Parse(source string) build.Expr {
	file, err := build.ParseBuild("import", []byte(source))
	if err != nil {
		panic(fmt.Sprintf("%v in %s", err, source))
	}
	return file.Stmt[0]
}

// Literal is the source of a string.
func Literal(s string) string { return check.StarlarkValue(s) }

// Optional is the literal, or nothing for the attribute's default.
func Optional(s, byDefault string) string {
	if s == byDefault {
		return ""
	}
	return Literal(s)
}

// List is the source of a list, or nothing for an empty one.
func List(items []string) string {
	if len(items) == 0 {
		return ""
	}
	return check.StarlarkValue(items)
}

// Dict is the source of a dict, or nothing for an empty one.
func Dict[Text ~string](entries map[string]Text) string {
	values := map[string]any{}
	for key, value := range entries {
		values[key] = string(value)
	}
	if len(values) == 0 {
		return ""
	}
	return "{\n" + check.StarlarkValue(values)[1:]
}
