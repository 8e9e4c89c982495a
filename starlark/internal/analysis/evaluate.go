package analysis

import (
	"context"
	"errors"
	"fmt"

	"go.starlark.net/starlark"

	"github.com/agentpack/rules_agentpack/starlark/internal/dialect"
	"github.com/agentpack/rules_agentpack/starlark/internal/loading"
	"github.com/agentpack/rules_agentpack/starlark/internal/value"
)

// evaluate analyses a target whose dependencies are analysed.
func (c *ruleContext) evaluate(ctx context.Context) (*Node, error) {
	t := c.target
	node := &Node{Label: t.Label, testOnly: t.TestOnly()}
	switch {
	case t.Rule.Implementation != nil:
		err := dialect.Run(ctx, nil, t.Position+": "+t.Label.String(), func(thread *starlark.Thread) error {
			returned, err := starlark.Call(thread, t.Rule.Implementation, starlark.Tuple{c}, nil)
			if err != nil {
				return err
			}
			return c.finish(node, returned)
		})
		if only := dialect.AsBazelOnly(err); only != nil {
			return nil, only
		}
		if err != nil {
			return nil, err
		}
	case t.Rule.Kind == loading.Alias:
		actual := c.dependenciesIn("actual")[0]
		if node.testOnly && !actual.testOnly {
			copied := *actual
			copied.testOnly = true
			return &copied, nil
		}
		return actual, nil
	default:
		c.filegroup(node)
	}
	validations := []*value.Depset{node.outputGroup(validationGroup)}
	var parts []*value.Depset
	for _, nodes := range c.dependencies {
		for _, dependency := range nodes {
			if dependency.validations.Truth() {
				validations = append(validations, dependency.validations)
			}
			if dependency.parts.Truth() {
				parts = append(parts, dependency.parts)
			}
		}
	}
	node.validations = value.NewDepset(nil, validations...)
	var self []starlark.Value
	if node.IsPart = t.Rule.Implementation != nil && !bool(node.files.Truth()); node.IsPart {
		self = []starlark.Value{node}
	}
	node.parts = value.NewDepset(self, parts...)
	return node, nil
}

func (c *ruleContext) dependenciesIn(attribute string) []*Node {
	i, _ := c.target.Rule.Index(attribute)
	return c.dependencies[i]
}

func (c *ruleContext) filegroup(node *Node) {
	i, _ := c.target.Rule.Index("output_group")
	group := string(c.target.Value(i).(starlark.String))
	var files, runfiles []*value.Depset
	for _, source := range c.dependenciesIn("srcs") {
		if group == "" {
			files = append(files, source.files)
		} else {
			files = append(files, source.outputGroup(group))
		}
		runfiles = append(runfiles, source.runfiles)
	}
	for _, data := range c.dependenciesIn("data") {
		runfiles = append(runfiles, data.files, data.runfiles)
	}
	node.files, node.runfiles = value.NewDepset(nil, files...), value.NewDepset(nil, runfiles...)
}

// finish takes in what an implementation returned.
func (c *ruleContext) finish(node *Node, returned starlark.Value) error {
	if single, ok := returned.(dialect.Struct); ok {
		returned = starlark.Tuple{single}
	}
	list, err := elements(returned)
	if err != nil {
		return fmt.Errorf("the rule's result: %w", err)
	}
	for _, element := range list {
		instance, ok := element.(dialect.Struct)
		if !ok {
			return fmt.Errorf("the rule returns a %s, which is no provider", element.Type())
		}
		instance.Freeze()
		if instance.Constructor() != value.DefaultInfo {
			node.providers = append(node.providers, instance)
		} else if err := node.setDefaultInfo(instance); err != nil {
			return fmt.Errorf("DefaultInfo: %w", err)
		}
	}
	if node.files == nil {
		node.files = value.NewDepset(nil)
	}
	for _, promised := range c.target.Rule.Provides {
		if node.provider(promised) == nil {
			return fmt.Errorf("the rule does not return the %s that it promises", promised)
		}
	}
	if c.target.Rule.Executable && node.executable == nil {
		return errors.New("the rule is executable, but returns no executable")
	}
	for _, file := range c.declared {
		if file.Action == nil && !file.IsEngine && !file.isMarker {
			return fmt.Errorf("no action makes %s", file.Path)
		}
	}
	node.actions = c.actions
	return nil
}

func (n *Node) setDefaultInfo(info dialect.Struct) error {
	for _, name := range info.AttrNames() {
		ok := true
		switch v := field(info, name); {
		case v == nil:
		case name == "files":
			n.files, ok = v.(*value.Depset)
		case name == "executable":
			n.executable, ok = v.(*File)
		default:
			var given runfiles
			given, ok = v.(runfiles)
			n.runfiles = given.files
		}
		if !ok {
			return fmt.Errorf("%s has the wrong type", name)
		}
	}
	if n.executable != nil && n.files == nil {
		n.files = value.NewDepset([]starlark.Value{n.executable})
	}
	_, err := fileList(n.files)
	return err
}
