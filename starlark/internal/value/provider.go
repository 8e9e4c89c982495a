package value

import (
	"cmp"
	"fmt"
	"slices"

	"go.starlark.net/starlark"

	"github.com/agentpack/rules_agentpack/internal/spell"
	"github.com/agentpack/rules_agentpack/starlark/internal/dialect"
)

// Provider is what provider() returns. Its instances are structs with it as their constructor.
type Provider struct {
	Base
	Exported  string // the global that holds it
	Doc       string
	Fields    []string // nil allows any
	FieldDocs map[string]string
}

// The providers that Bazel itself has.
var (
	DefaultInfo        = &Provider{Exported: "DefaultInfo", Fields: []string{"files", "runfiles", "default_runfiles", "data_runfiles", "executable"}}
	ExecutionInfo      = &Provider{Exported: "ExecutionInfo", Fields: []string{"requirements"}}
	OutputGroupInfo    = &Provider{Exported: "OutputGroupInfo"}
	RunEnvironmentInfo = &Provider{Exported: "RunEnvironmentInfo", Fields: []string{"environment", "inherited_environment"}}
)

// MakeProvider is the function provider.
func MakeProvider(_ *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	p := &Provider{FieldDocs: map[string]string{}}
	var fields starlark.Iterable
	var init starlark.Value
	if err := starlark.UnpackArgs(b.Name(), args, kwargs, "doc??", &p.Doc, "fields??", &fields, "init??", &init); err != nil {
		return nil, err
	}
	if init != nil {
		unknown := (&dialect.Unknown{Reason: "a provider has an init function"}).Value()
		return starlark.Tuple{unknown, unknown}, nil
	}
	if fields == nil {
		return p, nil
	}
	p.Fields = []string{}
	for field := range starlark.Elements(fields) {
		name, ok := starlark.AsString(field)
		if !ok {
			return nil, fmt.Errorf("provider: fields: %w", mismatch(field, "a string"))
		}
		p.Fields = append(p.Fields, name)
		if docs, ok := fields.(*starlark.Dict); ok {
			doc, _, _ := docs.Get(field)
			p.FieldDocs[name], _ = starlark.AsString(doc)
		}
	}
	return p, nil
}

func (p *Provider) Name() string          { return cmp.Or(p.Exported, "provider") }
func (p *Provider) String() string        { return p.Name() }
func (p *Provider) Type() string          { return "Provider" }
func (p *Provider) Hash() (uint32, error) { return 1, nil }

func (p *Provider) CallInternal(_ *starlark.Thread, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	for _, pair := range kwargs {
		if name := string(pair[0].(starlark.String)); p.Fields != nil && !slices.Contains(p.Fields, name) {
			return nil, fmt.Errorf("%s has no field %q%s", p, name, spell.Hint(name, slices.Values(p.Fields)))
		}
	}
	return instantiate(p, args, kwargs)
}
