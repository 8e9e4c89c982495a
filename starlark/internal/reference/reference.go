// Package reference writes docs/rules.md from the doc strings of the rules.
package reference

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"github.com/agentpack/rules_agentpack/starlark/internal/dialect"
	"github.com/agentpack/rules_agentpack/starlark/internal/label"
	"github.com/agentpack/rules_agentpack/starlark/internal/loading"
	"github.com/agentpack/rules_agentpack/starlark/internal/value"
)

const introduction = `<!-- Generated from the doc strings in rules/ by: go test ./starlark/internal/reference -update -->

# Rule reference

Every rule also takes ` + "`name`" + ` and Bazel's common attributes, such as ` + "`visibility`, `tags` and `testonly`" + `.
An attribute with no default in its table is empty, or false, unless it is set.

| Name | Load from | Summary |
| --- | --- | --- |
`

// publicFiles is what users load, except extensions.bzl, which only MODULE.bazel can use.
var publicFiles = []string{"defs.bzl", "toolchain.bzl", "repositories.bzl"}

type symbol struct {
	name, file string
	value      starlark.Value
}

type writer struct {
	strings.Builder
	ctx      context.Context
	loader   *loading.Loader
	symbols  []symbol
	problems []error
}

// Generate returns the page. Its error lists each doc string that is missing or wrong.
func Generate(ctx context.Context, loader *loading.Loader) (string, error) {
	w := &writer{ctx: ctx, loader: loader}
	for _, file := range publicFiles {
		module, err := loader.Module(ctx, label.Label{Repo: label.RulesRepo, Package: "rules", Name: file})
		if err != nil {
			return "", err
		}
		for _, name := range module.Globals.Keys() {
			if name[0] != '_' {
				w.symbols = append(w.symbols, symbol{name, "@rules_agentpack//rules:" + file, module.Globals[name]})
			}
		}
	}
	index := introduction
	for _, s := range w.symbols {
		w.printf("\n## %s\n", s.name)
		summary, _, _ := strings.Cut(w.symbol(s), "\n\n")
		index += fmt.Sprintf("| [`%s`](#%s) | `%s` | %s |\n", s.name, strings.ToLower(s.name), s.file, cell(summary))
	}
	return index + w.String(), errors.Join(w.problems...)
}

func (w *writer) printf(format string, args ...any) { fmt.Fprintf(w, format, args...) }

func (w *writer) problemf(format string, args ...any) {
	w.problems = append(w.problems, fmt.Errorf(format, args...))
}

// needed passes on the doc string of something that must have one.
func (w *writer) needed(what, doc string) string {
	if doc = strings.TrimSpace(doc); doc == "" {
		w.problemf("%s has no doc string", what)
	}
	return doc
}

// cell makes text fit in a table.
func cell(text string) string {
	return strings.ReplaceAll(strings.Join(strings.Fields(text), " "), "|", `\|`)
}

// symbol writes a section, and returns its description.
func (w *writer) symbol(s symbol) string {
	if rule := w.ruleOf(s); rule != nil {
		// Toolchains have a page of their own.
		if strings.HasSuffix(s.file, ":defs.bzl") {
			w.checkExamples(rule)
		}
		return w.rule(rule)
	}
	switch v := s.value.(type) {
	case *starlark.Function:
		return w.function(s.name, v)
	case *value.Provider:
		return w.provider(v)
	case dialect.Struct:
		return w.namespace(s.name, v)
	}
	w.problemf("%s is a %s, which cannot be documented", s.name, s.value.Type())
	return ""
}

// ruleOf returns the rule that a symbol is, or that it wraps as a macro of the same name.
func (w *writer) ruleOf(s symbol) *loading.Rule {
	v := s.value
	if macro, ok := v.(*starlark.Function); ok {
		v = macro.Globals()["_"+s.name]
		if v == nil {
			v = w.loadedBy(macro, s.name)
		}
	}
	rule, _ := v.(*loading.Rule)
	return rule
}

// loadedBy finds a symbol in the file NAME.bzl beside a macro's NAME_macro.bzl, or is nil.
// What a file loads is not among its globals.
func (w *writer) loadedBy(macro *starlark.Function, name string) starlark.Value {
	file, err := w.loader.Scope("").Parse(macro.Position().Filename())
	if err != nil || file.Name != name+"_macro.bzl" {
		return nil
	}
	file.Name = name + ".bzl"
	module, err := w.loader.Module(w.ctx, file)
	if err != nil {
		w.problemf("the rule behind the macro %s: %w", name, err)
		return nil
	}
	return module.Globals[name]
}

func (w *writer) provider(p *value.Provider) string {
	doc := w.needed(p.Name(), p.Doc)
	w.printf("\n%s\n\n| Field | Description |\n| --- | --- |\n", doc)
	for _, field := range p.Fields {
		w.printf("| `%s` | %s |\n", field, cell(w.needed(p.Name()+"."+field, p.FieldDocs[field])))
	}
	return doc
}

// namespace writes a struct of functions, which the doc string of their file describes.
func (w *writer) namespace(name string, members dialect.Struct) (doc string) {
	for _, member := range members.AttrNames() {
		v, _ := members.Attr(member)
		function, ok := v.(*starlark.Function)
		if !ok {
			w.problemf("%s.%s is no function", name, member)
			continue
		}
		if doc == "" {
			doc = w.needed(name, w.moduleDoc(function))
			w.printf("\n%s\n", doc)
		}
		w.printf("\n### %s.%s\n", name, member)
		w.function(name+"."+member, function)
	}
	return doc
}

func (w *writer) moduleDoc(function *starlark.Function) string {
	file, err := w.loader.Scope("").Parse(function.Position().Filename())
	if err != nil {
		return ""
	}
	module, _ := w.loader.Module(w.ctx, file)
	return module.Doc
}

// providersOf links to the public rules that an attribute takes.
func (w *writer) providersOf(a *value.Attribute) (links []string) {
	for _, s := range w.symbols {
		rule := w.ruleOf(s)
		if rule != nil && slices.ContainsFunc(slices.Concat(a.Providers...), func(p *value.Provider) bool { return slices.Contains(rule.Provides, p) }) {
			links = append(links, fmt.Sprintf("[`%s`](#%[1]s)", s.name))
		}
	}
	return links
}
