package analysis

import (
	"fmt"
	"path"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/agentpack/rules_agentpack/starlark/internal/label"
	"github.com/agentpack/rules_agentpack/starlark/internal/loading"
	"github.com/agentpack/rules_agentpack/starlark/internal/value"
)

// File is a source or an output. An Analyzer has one for each path.
type File struct {
	value.Base
	Path   string  // from the root
	Action *Action // that makes it; nil for a source and for the engine

	owner    label.Label
	isOutput bool
	isFolder bool
	isMarker bool // The file is an empty output that is never created; see write.
	// IsEngine marks the toolchain's binary and links to it. They do not exist here, as we are the engine.
	IsEngine bool
}

func (f *File) shortPath() string {
	if f.isOutput {
		return f.Path[len(loading.OutputFolder)+1:]
	}
	return f.Path
}

func (f *File) String() string        { return "<file " + f.shortPath() + ">" }
func (f *File) Type() string          { return "File" }
func (f *File) Key() any              { return f }
func (f *File) Hash() (uint32, error) { return starlark.String(f.Path).Hash() }

func (f *File) CompareSameType(op syntax.Token, other starlark.Value, _ int) (bool, error) {
	return starlark.Compare(op, starlark.String(f.Path), starlark.String(other.(*File).Path))
}

func (f *File) AttrNames() []string {
	return []string{"basename", "dirname", "extension", "is_directory", "is_source", "owner", "path", "short_path"}
}

func (f *File) Attr(name string) (starlark.Value, error) {
	switch name {
	case "path":
		return starlark.String(f.Path), nil
	case "short_path":
		return starlark.String(f.shortPath()), nil
	case "basename":
		return starlark.String(path.Base(f.Path)), nil
	case "dirname":
		return starlark.String(path.Dir(f.Path)), nil
	case "extension":
		return starlark.String(strings.TrimPrefix(path.Ext(f.Path), ".")), nil
	case "is_directory":
		return starlark.Bool(f.isFolder), nil
	case "is_source":
		return starlark.Bool(!f.isOutput), nil
	case "owner":
		return value.Label{Label: f.owner}, nil
	}
	return nil, nil
}

// elements reads a depset, list or tuple, which may be nil or None. The caller must not change the result.
func elements(v starlark.Value) ([]starlark.Value, error) {
	switch v := v.(type) {
	case nil, starlark.NoneType:
		return nil, nil
	case *value.Depset:
		return v.List(), nil
	case starlark.Tuple:
		return v, nil
	case *starlark.List:
		return value.Elements(v), nil
	}
	return nil, fmt.Errorf("got a %s, want a list or depset", v.Type())
}

func fileList(v starlark.Value) ([]*File, error) {
	list, err := elements(v)
	files := make([]*File, len(list))
	for i, element := range list {
		var ok bool
		if files[i], ok = element.(*File); !ok {
			return nil, fmt.Errorf("got a %s, want a File", element.Type())
		}
	}
	return files, err
}

func fileSet(v starlark.Value) (*value.Depset, error) {
	if set, ok := v.(*value.Depset); ok {
		return set, nil
	}
	list, err := elements(v)
	return value.NewDepset(list), err
}
