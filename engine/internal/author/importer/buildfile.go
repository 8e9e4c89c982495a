package importer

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

var buildNames = []string{"BUILD.bazel", "BUILD"}

const defsSuffix = "//rules:defs.bzl"

// buildFile is a BUILD file under edit.
type buildFile struct {
	*build.File
	path    string // from the workspace's top folder
	defs    string // the label that loads our rules
	before  string // formatted, to tell whether anything changed
	hasCRLF bool
}

func readBuildFile(p place) (*buildFile, error) {
	name := firstFile(p.onDisk(""), buildNames...)
	b := &buildFile{path: path.Join(p.pkg, cmp.Or(name, buildNames[0])), defs: "@" + rulesRepository(p.root) + defsSuffix}
	var content []byte
	var err error
	if name != "" {
		if content, err = os.ReadFile(p.onDisk(name)); err == nil {
			content, err = text.Decode(content)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", b.path, err)
	}
	b.hasCRLF = strings.Contains(string(content), "\r\n")
	if b.File, err = build.ParseBuild(b.path, []byte(text.Newlines(string(content)))); err != nil {
		return nil, fmt.Errorf("%w; mend that, then import again", err)
	}
	b.before = b.text()
	return b, nil
}

// rulesRepository is the name under which the workspace knows our module.
func rulesRepository(root string) string {
	content, _ := os.ReadFile(filepath.Join(root, moduleFile))
	content, _ = text.Decode(content)
	if module, err := build.ParseModule(moduleFile, content); err == nil {
		for _, dependency := range module.Rules("bazel_dep") {
			if dependency.Name() == rulesModule {
				return cmp.Or(dependency.AttrString("repo_name"), rulesModule)
			}
		}
	}
	return rulesModule
}

// text is the file as buildifier formats it, with the line ends that it had.
func (b *buildFile) text() string {
	formatted := string(build.Format(b.File))
	if b.hasCRLF {
		return strings.ReplaceAll(formatted, "\n", "\r\n")
	}
	return formatted
}

func (b *buildFile) loads() (loads []*build.LoadStmt) {
	for _, statement := range b.Stmt {
		if load, ok := statement.(*build.LoadStmt); ok {
			loads = append(loads, load)
		}
	}
	return loads
}

// loaded finds the name under which the file has one of our symbols.
func (b *buildFile) loaded(symbol string) (string, bool) {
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
func (b *buildFile) use(symbol string) string {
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

// rules lists the calls of one of our rules.
func (b *buildFile) rules(kind string) []*build.Rule {
	name, _ := b.loaded(kind)
	return b.Rules(name)
}

// named returns the target, or nil. One of another kind is an error.
func (b *buildFile) named(kind, name string) (*build.Rule, error) {
	rule := b.RuleNamed(name)
	if wanted, _ := b.loaded(kind); rule != nil && rule.Kind() != wanted {
		start, _ := rule.Call.Span()
		return nil, fmt.Errorf("%s:%d: %q is a %s, and the import needs that name for a %s; rename it, or import under another name",
			b.path, start.Line, name, rule.Kind(), kind)
	}
	return rule, nil
}

// attributes maps names to Starlark source. An empty value stands for the default.
type attributes map[string]string

// add puts a new target ahead of another, or at the end.
func (b *buildFile) add(kind, name string, values attributes, aheadOf *build.Rule) *build.Rule {
	rule := build.NewRule(&build.CallExpr{X: &build.Ident{Name: b.use(kind)}, ForceMultiLine: true})
	rule.SetAttr("name", parse(literal(name)))
	update(rule, values)
	at := len(b.Stmt)
	if aheadOf != nil && slices.Contains(b.Stmt, build.Expr(aheadOf.Call)) {
		at = slices.Index(b.Stmt, build.Expr(aheadOf.Call))
	}
	b.Stmt = slices.Insert(b.Stmt, at, build.Expr(rule.Call))
	return rule
}

// differing lists the attributes that update would change. As in Gazelle, a "# keep" comment protects one.
func differing(rule *build.Rule, values attributes) (names []string) {
	for name, value := range values {
		written := rule.AttrDefn(name)
		switch {
		case written == nil && value == "", written != nil && isKept(written):
		case written == nil, value == "", essence(written.RHS) != essence(parse(value)):
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func update(rule *build.Rule, values attributes) {
	for _, name := range differing(rule, values) {
		if values[name] == "" {
			rule.DelAttr(name)
		} else {
			rule.SetAttr(name, parse(values[name]))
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
			parts = append(parts, literal(part.Value))
		case *build.Ident:
			parts = append(parts, part.Name)
		default:
			parts = append(parts, fmt.Sprintf("%T", part))
		}
	})
	return strings.Join(parts, " ")
}

// parse reads source that this package wrote.
func parse(source string) build.Expr {
	file, err := build.ParseBuild("import", []byte(source))
	if err != nil {
		panic(fmt.Sprintf("%v in %s", err, source))
	}
	return file.Stmt[0]
}

func literal(s string) string { return check.StarlarkValue(s) }

// optional is the literal, or nothing for the attribute's default.
func optional(s, byDefault string) string {
	if s == byDefault {
		return ""
	}
	return literal(s)
}

func list(items []string) string {
	if len(items) == 0 {
		return ""
	}
	return check.StarlarkValue(items)
}

func dict[Text ~string](entries map[string]Text) string {
	values := map[string]any{}
	for key, value := range entries {
		values[key] = string(value)
	}
	if len(values) == 0 {
		return ""
	}
	return "{\n" + check.StarlarkValue(values)[1:]
}
