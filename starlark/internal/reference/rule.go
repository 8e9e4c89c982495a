package reference

import (
	"slices"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/agentpack/rules_agentpack/starlark/internal/loading"
	"github.com/agentpack/rules_agentpack/starlark/internal/value"
)

var typeNames = map[value.Type]string{
	value.Bool:                 "bool",
	value.Int:                  "int",
	value.IntList:              "list of ints",
	value.String:               "string",
	value.StringList:           "list of strings",
	value.StringDict:           "dict of string to string",
	value.StringListDict:       "dict of string to list of strings",
	value.OneLabel:             "label",
	value.LabelList:            "list of labels",
	value.LabelKeyedStringDict: "dict of label to string",
}

func (w *writer) rule(rule *loading.Rule) string {
	doc := w.needed(rule.Kind, rule.Doc)
	w.printf("\n%s\n\n| Attribute | Type | Description |\n| --- | --- | --- |\n", doc)
	own := slices.DeleteFunc(slices.Clone(rule.Attributes), func(a *value.Attribute) bool { return a.Common || a.Name[0] == '_' })
	slices.SortFunc(own, func(a, b *value.Attribute) int { return strings.Compare(a.Name, b.Name) })
	for _, a := range own {
		w.printf("| `%s` | %s | %s |\n", a.Name, cell(w.typeOf(a)), cell(w.needed(rule.Kind+"."+a.Name, a.Doc)))
	}
	return doc
}

func (w *writer) typeOf(a *value.Attribute) string {
	text := typeNames[a.Kind]
	if rules := w.providersOf(a); rules != nil {
		text += " (" + strings.Join(rules, " or ") + ")"
	}
	if len(a.Values) > 0 {
		text += ", one of `" + starlark.NewList(a.Values).String() + "`"
	}
	if a.Mandatory {
		return text + "; required"
	}
	if fallback, ok := a.Default.(starlark.Value); ok && bool(fallback.Truth()) {
		return text + "; default `" + fallback.String() + "`"
	}
	return text
}

// checkExamples wants the doc string to show the rule, with attributes that it has.
func (w *writer) checkExamples(rule *loading.Rule) {
	shown := false
	for _, block := range strings.Split(rule.Doc, "```starlark\n")[1:] {
		code, _, _ := strings.Cut(block, "```")
		file, err := new(syntax.FileOptions).Parse("the example of "+rule.Kind, code, 0)
		if err != nil {
			w.problemf("%w", err)
			return
		}
		syntax.Walk(file, func(node syntax.Node) bool {
			if call, ok := node.(*syntax.CallExpr); ok && identifier(call.Fn) == rule.Kind {
				shown = true
				w.checkCall(rule, call)
			}
			return true
		})
	}
	if !shown {
		w.problemf("the doc string of %s has no example", rule.Kind)
	}
}

func (w *writer) checkCall(rule *loading.Rule, call *syntax.CallExpr) {
	given := map[string]bool{}
	for _, argument := range call.Args {
		name := ""
		if named, ok := argument.(*syntax.BinaryExpr); ok && named.Op == syntax.EQ {
			name = identifier(named.X)
		}
		if _, given[name] = rule.Index(name); !given[name] {
			w.problemf("the example of %s sets %q, which is no attribute of it", rule.Kind, name)
		}
	}
	for _, a := range rule.Attributes {
		if a.Mandatory && !given[a.Name] {
			w.problemf("the example of %s lacks %q", rule.Kind, a.Name)
		}
	}
}

func identifier(e syntax.Expr) string {
	if id, ok := e.(*syntax.Ident); ok {
		return id.Name
	}
	return ""
}
