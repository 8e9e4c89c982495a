package analysis

import (
	"slices"

	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"

	"github.com/agentpack/rules_agentpack/starlark/internal/loading"
	"github.com/agentpack/rules_agentpack/starlark/internal/value"
)

// ruleContext is ctx.
type ruleContext struct {
	value.Base
	target       *loading.Target
	dependencies [][]*Node // by the index of the attribute
	declared     []*File
	actions      []*Action
	attrView     starlark.Value
}

func (c *ruleContext) String() string { return "<rule context for " + c.target.Label.String() + ">" }
func (c *ruleContext) Type() string   { return "ctx" }

func (c *ruleContext) AttrNames() []string {
	return []string{"actions", "attr", "executable", "file", "files", "label", "runfiles", "toolchains"}
}

func (c *ruleContext) Attr(name string) (starlark.Value, error) {
	switch name {
	case "label":
		return value.Label{Label: c.target.Label}, nil
	case "attr":
		// Rules ask for it once for each attribute.
		if c.attrView == nil {
			c.attrView = attributes{c, (*ruleContext).attr}
		}
		return c.attrView, nil
	case "files":
		return attributes{c, (*ruleContext).files}, nil
	case "file", "executable":
		return attributes{c, (*ruleContext).file}, nil
	case "actions":
		return actionFactory{c}, nil
	case "toolchains":
		return toolchains{}, nil
	case "runfiles":
		return starlark.NewBuiltin(name, makeRunfiles), nil
	}
	return nil, nil
}

// attributes is ctx.attr, ctx.files or ctx.file.
type attributes struct {
	*ruleContext
	get func(c *ruleContext, index int) starlark.Value
}

func (a attributes) Type() string { return "struct" }

func (a attributes) AttrNames() []string {
	var names []string
	for i, attribute := range a.target.Rule.Attributes {
		if a.get(a.ruleContext, i) != nil {
			names = append(names, attribute.Name)
		}
	}
	return names
}

func (a attributes) Attr(name string) (starlark.Value, error) {
	if i, ok := a.target.Rule.Index(name); ok {
		return a.get(a.ruleContext, i), nil
	}
	return nil, nil
}

func (c *ruleContext) attr(index int) starlark.Value {
	attribute, nodes := c.target.Rule.Attributes[index], c.dependencies[index]
	switch {
	case attribute.Name == "testonly":
		return starlark.Bool(c.target.TestOnly())
	case attribute.Common && attribute.HoldsLabels():
		// We do not follow these, so a rule that read one would get less than under Bazel.
		return nil
	case attribute.Kind == value.OneLabel && len(nodes) == 0:
		return starlark.None
	case attribute.Kind == value.OneLabel:
		return nodes[0]
	case attribute.Kind == value.LabelList:
		list := make([]starlark.Value, len(nodes))
		for i, node := range nodes {
			list[i] = node
		}
		return starlark.NewList(list)
	case attribute.Kind == value.LabelKeyedStringDict:
		dict := new(starlark.Dict)
		for i, node := range nodes {
			// A copy, since aliases of one target are different keys.
			key := *node
			_ = dict.SetKey(&key, c.target.Value(index).(*value.Labels).Values[i])
		}
		return dict
	}
	return c.target.Value(index).(starlark.Value)
}

func (c *ruleContext) files(index int) starlark.Value {
	if !c.target.Rule.Attributes[index].HoldsLabels() {
		return nil
	}
	nodes := c.dependencies[index]
	// No label is listed twice, so files that are named directly cannot repeat.
	labels := c.target.Value(index).(*value.Labels).List
	direct := make([]starlark.Value, 0, len(nodes))
	for i, node := range nodes {
		if node.source != nil && node.Label == labels[i] {
			direct = append(direct, node.source)
		}
	}
	if len(direct) == len(nodes) {
		return starlark.NewList(direct)
	}
	sets := make([]*value.Depset, len(nodes))
	for i, node := range nodes {
		sets[i] = node.files
	}
	return starlark.NewList(slices.Clone(value.NewDepset(nil, sets...).List()))
}

func (c *ruleContext) file(index int) starlark.Value {
	attribute, nodes := c.target.Rule.Attributes[index], c.dependencies[index]
	switch {
	case !attribute.SingleFile && !attribute.Executable:
		return nil
	case len(nodes) == 0:
		return starlark.None
	case attribute.Executable && nodes[0].executable != nil:
		return nodes[0].executable
	}
	return nodes[0].files.List()[0]
}

// toolchains is ctx.toolchains. Our rules ask for one type alone.
type toolchains struct{ value.Base }

func (toolchains) String() string { return "<toolchains>" }
func (toolchains) Type() string   { return "ToolchainContext" }

func (toolchains) Get(starlark.Value) (starlark.Value, bool, error) {
	engine := starlark.Tuple{starlark.String("engine"), &File{Path: "agentpack", IsEngine: true}}
	return starlarkstruct.FromKeywords(starlarkstruct.Default, []starlark.Tuple{engine}), true, nil
}

func makeRunfiles(_ *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var files starlark.Value
	var transitive *value.Depset
	symlinks := new(starlark.Dict)
	if err := starlark.UnpackArgs(b.Name(), args, kwargs, "files?", &files, "transitive_files??", &transitive, "symlinks?", &symlinks); err != nil {
		return nil, err
	}
	direct, err := elements(files)
	// We make no runfiles tree, so the place of a file in it does not matter.
	for _, file := range symlinks.Entries() {
		direct = append(direct, file)
	}
	return runfiles{files: value.NewDepset(direct, transitive)}, err
}
