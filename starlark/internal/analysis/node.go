package analysis

import (
	"fmt"

	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"

	"github.com/agentpack/rules_agentpack/starlark/internal/dialect"
	"github.com/agentpack/rules_agentpack/starlark/internal/label"
	"github.com/agentpack/rules_agentpack/starlark/internal/value"
)

// validationGroup is the output group that is built along with any target that depends on its own.
const validationGroup = "_validation"

// Node is an analysed target or a source file: Starlark's Target.
type Node struct {
	value.Base
	Label label.Label
	// IsPart says that its rule makes nothing, and only hands values to the targets that use it.
	IsPart bool

	source      *File // set for a source file alone
	files       *value.Depset
	runfiles    *value.Depset
	validations *value.Depset
	parts       *value.Depset
	executable  *File
	testOnly    bool
	providers   []dialect.Struct
	actions     []*Action
}

// Outputs is what building the target yields: its files, or for a runnable one what it needs to run.
func (n *Node) Outputs() []*File {
	set := n.files
	if n.executable != nil {
		set = value.NewDepset(nil, n.files, n.runfiles)
	}
	var files []*File
	for _, element := range set.List() {
		if file := element.(*File); !file.IsEngine {
			files = append(files, file)
		}
	}
	return files
}

// Validations is the files that must be built for the target to count as good.
func (n *Node) Validations() []*File {
	files, _ := fileList(n.validations)
	return files
}

// Parts lists the labels of the targets with IsPart that it depends on, however indirectly, or is.
func (n *Node) Parts() (labels []string) {
	for _, part := range n.parts.List() {
		labels = append(labels, part.(*Node).Label.String())
	}
	return labels
}

// Actions is what the target itself registered.
func (n *Node) Actions() []*Action { return n.actions }

func (n *Node) String() string        { return "<target " + n.Label.String() + ">" }
func (n *Node) Key() any              { return n }
func (n *Node) Type() string          { return "Target" }
func (n *Node) Hash() (uint32, error) { return starlark.String(n.Label.Name).Hash() }
func (n *Node) AttrNames() []string   { return append(defaultInfo{n}.AttrNames(), "label") }

func (n *Node) Attr(name string) (starlark.Value, error) {
	if name == "label" {
		return value.Label{Label: n.Label}, nil
	}
	return defaultInfo{n}.Attr(name)
}

func (n *Node) provider(p *value.Provider) starlark.Value {
	if p == value.DefaultInfo {
		return defaultInfo{n}
	}
	for _, instance := range n.providers {
		if instance.Constructor() == p {
			return instance
		}
	}
	return nil
}

func (n *Node) Has(key starlark.Value) (bool, error) {
	p, ok := key.(*value.Provider)
	if !ok {
		return false, fmt.Errorf("a Target holds providers, not a %s", key.Type())
	}
	return n.provider(p) != nil || p == value.OutputGroupInfo && bool(n.validations.Truth()), nil
}

func (n *Node) Get(key starlark.Value) (starlark.Value, bool, error) {
	if has, err := n.Has(key); !has {
		if err == nil {
			err = fmt.Errorf("%s does not provide %s", n.Label, key)
		}
		return nil, false, err
	}
	if key == value.OutputGroupInfo && n.validations.Truth() {
		groups, err := n.groupsWithValidations()
		return groups, true, err
	}
	return n.provider(key.(*value.Provider)), true, nil
}

// groupsWithValidations is OutputGroupInfo as Bazel shows it, with the validations of all dependencies.
func (n *Node) groupsWithValidations() (starlark.Value, error) {
	groups := []starlark.Tuple{{starlark.String(validationGroup), n.validations}}
	if own, ok := n.provider(value.OutputGroupInfo).(dialect.Struct); ok {
		for _, name := range own.AttrNames() {
			if name != validationGroup {
				groups = append(groups, starlark.Tuple{starlark.String(name), n.outputGroup(name)})
			}
		}
	}
	return value.OutputGroupInfo.CallInternal(nil, nil, groups)
}

func (n *Node) outputGroup(name string) *value.Depset {
	groups, ok := n.provider(value.OutputGroupInfo).(dialect.Struct)
	if !ok {
		return nil
	}
	set, _ := fileSet(field(groups, name))
	return set
}

// field is nil where the struct has none, or None.
func field(s dialect.Struct, name string) starlark.Value {
	if v, err := s.Attr(name); err == nil && v != starlark.None {
		return v
	}
	return nil
}

// defaultInfo is target[DefaultInfo].
type defaultInfo struct{ *Node }

func (d defaultInfo) Type() string { return "DefaultInfo" }

func (d defaultInfo) AttrNames() []string {
	return []string{"data_runfiles", "default_runfiles", "files", "files_to_run"}
}

func (d defaultInfo) Attr(name string) (starlark.Value, error) {
	switch name {
	case "files":
		return d.files, nil
	case "default_runfiles", "data_runfiles":
		return runfiles{files: value.NewDepset(nil, d.runfiles)}, nil
	case "files_to_run":
		var executable starlark.Value = starlark.None
		if d.executable != nil {
			executable = d.executable
		}
		return starlarkstruct.FromStringDict(starlarkstruct.Default, starlark.StringDict{"executable": executable}), nil
	}
	return nil, nil
}

// runfiles is what ctx.runfiles returns.
type runfiles struct {
	value.Base
	files *value.Depset
}

func (r runfiles) String() string      { return "<runfiles>" }
func (r runfiles) Type() string        { return "runfiles" }
func (r runfiles) AttrNames() []string { return []string{"files", "merge", "merge_all"} }

func (r runfiles) Attr(name string) (starlark.Value, error) {
	switch name {
	case "files":
		return r.files, nil
	case "merge", "merge_all":
		return starlark.NewBuiltin(name, r.merge), nil
	}
	return nil, nil
}

func (r runfiles) merge(_ *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var other starlark.Value
	if err := starlark.UnpackPositionalArgs(b.Name(), args, kwargs, 1, &other); err != nil {
		return nil, err
	}
	if b.Name() == "merge" {
		other = starlark.Tuple{other}
	}
	others, err := elements(other)
	sets := []*value.Depset{r.files}
	for _, element := range others {
		more, ok := element.(runfiles)
		if !ok {
			return nil, fmt.Errorf("%s: got a %s, want runfiles", b.Name(), element.Type())
		}
		sets = append(sets, more.files)
	}
	return runfiles{files: value.NewDepset(nil, sets...)}, err
}
