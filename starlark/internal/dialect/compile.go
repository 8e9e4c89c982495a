package dialect

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.starlark.net/resolve"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/agentpack/rules_agentpack/internal/spell"
)

// Kind is a kind of Starlark file.
type Kind int

const (
	Build    Kind = iota // a BUILD file
	Bzl                  // a .bzl file of the user's
	Embedded             // a .bzl file of ours, which keeps to what both interpreters agree on
)

// Program is a compiled file.
type Program struct {
	*starlark.Program
	Doc   string
	Loads []Load
}

// Load is a load statement.
type Load struct {
	Module, Position string
	Symbols          []string
}

var (
	buildOptions = &syntax.FileOptions{GlobalReassign: true}
	bzlOptions   = &syntax.FileOptions{}
)

// Compile prepares a file to run with these predeclared names, which include those of Universe.
func Compile(name string, source []byte, kind Kind, predeclared starlark.StringDict) (*Program, error) {
	if bytes.HasPrefix(source, []byte("\xef\xbb\xbf")) || bytes.HasPrefix(source, []byte("\xff\xfe")) || bytes.HasPrefix(source, []byte("\xfe\xff")) {
		return nil, fmt.Errorf("%s:1: Bazel does not read a file that starts with a byte order mark; save it as plain UTF-8", name)
	}
	if bytes.Count(source, []byte("\r")) != bytes.Count(source, []byte("\r\n")) {
		return nil, fmt.Errorf("%s: %w", name, NeedsBazel("the file holds a carriage return that ends no line"))
	}
	options := bzlOptions
	if kind == Build {
		options = buildOptions
	}
	file, err := options.Parse(name, source, 0)
	if err != nil {
		return nil, syntaxError(err)
	}
	if kind != Embedded {
		if err := adapt(file, source, kind); err != nil {
			return nil, err
		}
	}
	program := new(Program)
	if len(file.Stmts) > 0 && isLiteral(file.Stmts[0]) {
		program.Doc, _ = file.Stmts[0].(*syntax.ExprStmt).X.(*syntax.Literal).Value.(string)
	}
	for _, statement := range file.Stmts {
		if load, ok := statement.(*syntax.LoadStmt); ok {
			symbols := make([]string, len(load.From))
			for i, symbol := range load.From {
				symbols[i] = symbol.Name
			}
			program.Loads = append(program.Loads, Load{load.ModuleName(), line(load.Load), symbols})
		}
	}
	suspect := false
	program.Program, err = starlark.FileProgram(file, func(name string) bool {
		suspect = suspect || isGoOnly(name)
		return predeclared.Has(name)
	})
	if err != nil {
		return nil, resolveError(err, predeclared)
	}
	if globals := file.Module.(*resolve.Module).Globals; suspect || kind == Build && len(globals) > 0 {
		return program, checkBuiltins(file, globals)
	}
	return program, nil
}

// isGoOnly reports whether go.starlark.net has a built-in of this name, and Bazel has none.
func isGoOnly(name string) bool { return name == "bytes" || name == "chr" || name == "ord" }

// checkBuiltins refuses the uses of built-ins that Bazel would not resolve: of those it
// lacks, and of one that a variable further down hides, which it does in the whole file.
func checkBuiltins(file *syntax.File, globals []*resolve.Binding) (err error) {
	syntax.Walk(file, func(node syntax.Node) bool {
		id, _ := node.(*syntax.Ident)
		if id == nil || err != nil {
			return err == nil
		}
		if binding, _ := id.Binding.(*resolve.Binding); binding == nil || binding.Scope != resolve.Predeclared && binding.Scope != resolve.Universal {
			return true
		}
		if isGoOnly(id.Name) {
			err = fmt.Errorf("%s: undefined: %s, which Bazel does not have", line(id.NamePos), id.Name)
		} else if slices.ContainsFunc(globals, func(global *resolve.Binding) bool { return global.First.Name == id.Name }) {
			err = fmt.Errorf("%s: %s is used before the assignment that hides the built-in; rename the variable", line(id.NamePos), id.Name)
		}
		return true
	})
	return err
}

func syntaxError(err error) error {
	failure, ok := errors.AsType[syntax.Error](err)
	if !ok {
		return err
	}
	if strings.HasPrefix(failure.Msg, "non-ASCII octal escape") {
		return fmt.Errorf("%s: %w", line(failure.Pos), NeedsBazel(`a string has an octal escape above \177`))
	}
	return fmt.Errorf("%s: syntax error: %s", line(failure.Pos), failure.Msg)
}

func resolveError(err error, predeclared starlark.StringDict) error {
	failures, ok := errors.AsType[resolve.ErrorList](err)
	if !ok {
		return err
	}
	message := failures[0].Msg
	if name, undefined := strings.CutPrefix(message, "undefined: "); undefined && !strings.Contains(name, " ") {
		if constant, fromJSON := map[string]string{"true": "True", "false": "False", "null": "None"}[name]; fromJSON {
			message += "; write " + constant
		} else {
			message += spell.Hint(name, maps.Keys(predeclared)) + "; define it, or load it from a .bzl file"
		}
	}
	return fmt.Errorf("%s: %s", line(failures[0].Pos), message)
}
