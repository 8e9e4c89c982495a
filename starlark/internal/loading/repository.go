package loading

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/agentpack/rules_agentpack/starlark/internal/dialect"
	"github.com/agentpack/rules_agentpack/starlark/internal/folder"
	"github.com/agentpack/rules_agentpack/starlark/internal/label"
)

// rulesModule is the name of our Bazel module.
const rulesModule = "rules_agentpack"

// RootMarkers are the files that make a folder the root of a workspace.
var RootMarkers = []string{"MODULE.bazel", "REPO.bazel", "WORKSPACE.bazel", "WORKSPACE"}

// repository is what the files in the root say of all packages.
type repository struct {
	Tree            *folder.Tree
	repos           map[string]string // see label.Scope
	rulesName       string            // what the workspace calls us
	isRules         bool              // the workspace is rules_agentpack itself
	ignored         map[string]bool
	ignoredPatterns []folder.Pattern
	defaults        packageDefaults
	settingFiles    []string // The paths that were read for all this, absent ones too.

	Wanted     WantedRules
	overridden bool // Wanted comes from an override, which wins over bazel_dep.
}

// Ignores reports whether the settings keep packages and globs out of the folder at this path.
func (r *repository) Ignores(path string) bool {
	return r.ignored[path] || slices.ContainsFunc(r.ignoredPatterns, func(p folder.Pattern) bool { return p.Matches(path) })
}

// read returns a file of the root, or nothing if there is none.
func (r *repository) read(name string) ([]byte, error) {
	r.settingFiles = append(r.settingFiles, name)
	content, err := r.Tree.Read(name)
	if err != nil {
		if info, statErr := r.Tree.Stat(name); errors.Is(err, fs.ErrNotExist) || statErr == nil && info.IsDir() {
			return nil, nil
		}
	}
	return content, err
}

func (l *Loader) readRepository() error {
	for _, name := range []string{"WORKSPACE", "WORKSPACE.bazel", "MODULE.bazel"} {
		if err := l.readRepoNames(name, 0); err != nil {
			return err
		}
	}
	return errors.Join(l.readIgnoreFile(), l.readFlags(".bazelrc", 0), l.readRepoFile())
}

// maxIncludes bounds the nesting of files that include each other.
const maxIncludes = 16

// readRepoNames finds what the workspace calls itself and us. The file is not
// run, since all else in it concerns other repositories.
func (r *repository) readRepoNames(name string, depth int) error {
	source, err := r.read(name)
	if err != nil || depth > maxIncludes {
		return err
	}
	file, err := (&syntax.FileOptions{}).Parse(name, strings.TrimPrefix(string(source), "\uFEFF"), 0)
	if err != nil {
		return err
	}
	constants := map[string]string{}
	text := func(e syntax.Expr) (s string) {
		switch e := e.(type) {
		case *syntax.Literal:
			s, _ = e.Value.(string)
		case *syntax.Ident:
			s = constants[e.Name]
		}
		return s
	}
	for _, statement := range file.Stmts {
		if assignment, ok := statement.(*syntax.AssignStmt); ok {
			if variable, ok := assignment.LHS.(*syntax.Ident); ok {
				constants[variable.Name] = text(assignment.RHS)
			}
		}
		function, arguments := callOf(statement)
		r.want(name, function, func(key string) string { return text(arguments[key]) })
		own, apparent := text(arguments["name"]), text(arguments["repo_name"])
		if apparent == "" {
			apparent = own
		}
		switch {
		case function == "module" || function == "workspace":
			r.repos[apparent] = ""
			r.isRules = r.isRules || own == rulesModule
		case function == "bazel_dep" && own == rulesModule:
			delete(r.repos, rulesModule)
			r.rulesName = apparent
			r.repos[apparent] = label.RulesRepo
		case function == "include":
			included, err := label.Scope{}.Parse(text(arguments[""]))
			if err == nil {
				err = r.readRepoNames(included.Path(), depth+1)
			}
			if err != nil {
				return fmt.Errorf("%s: include: %w", name, err)
			}
		}
	}
	return nil
}

// callOf takes apart a statement that calls a function. A positional argument has the empty name.
func callOf(statement syntax.Stmt) (string, map[string]syntax.Expr) {
	expression, ok := statement.(*syntax.ExprStmt)
	if !ok {
		return "", nil
	}
	call, ok := expression.X.(*syntax.CallExpr)
	if !ok {
		return "", nil
	}
	function, ok := call.Fn.(*syntax.Ident)
	if !ok {
		return "", nil
	}
	arguments := map[string]syntax.Expr{}
	for _, argument := range call.Args {
		if named, ok := argument.(*syntax.BinaryExpr); ok && named.Op == syntax.EQ {
			arguments[named.X.(*syntax.Ident).Name] = named.Y
		} else {
			arguments[""] = argument
		}
	}
	return function.Name, arguments
}

func (r *repository) readIgnoreFile() error {
	content, err := r.read(".bazelignore")
	for line := range strings.Lines(string(content)) {
		line = strings.TrimRight(line, "\r\n")
		if strings.HasPrefix(line, "/") {
			return fmt.Errorf(".bazelignore: %q is an absolute path; write it from the workspace's root", line)
		}
		if line != "" && !strings.HasPrefix(line, "#") {
			r.ignored[path.Clean(line)] = true
		}
	}
	return err
}

// readFlags honours --deleted_packages, the one flag in common use that changes what glob finds.
func (r *repository) readFlags(name string, depth int) error {
	content, err := r.read(name)
	if err != nil || depth > maxIncludes {
		return err
	}
	for line := range strings.Lines(strings.NewReplacer("\\\r\n", "", "\\\n", "", `"`, "", "'", "").Replace(string(content))) {
		line, _, _ = strings.Cut(line, "#")
		words := strings.Fields(strings.ReplaceAll(line, "--deleted_packages=", "--deleted_packages "))
		for i := 1; i < len(words); i++ {
			imported, inWorkspace := strings.CutPrefix(words[i], "%workspace%/")
			switch command := words[0]; {
			case (command == "import" || command == "try-import") && inWorkspace:
				if err := r.readFlags(imported, depth+1); err != nil {
					return err
				}
			case (command == "build" || command == "common" || command == "always") && words[i-1] == "--deleted_packages":
				for pkg := range strings.SplitSeq(words[i], ",") {
					if pkg != "" {
						r.Tree.Deleted[strings.TrimPrefix(pkg, "//")] = true
					}
				}
			}
		}
	}
	return nil
}

func (l *Loader) readRepoFile() error {
	const name = "REPO.bazel"
	source, err := l.read(name)
	if err != nil || len(source) == 0 {
		return err
	}
	names := dialect.Universe()
	names["repo"] = starlark.NewBuiltin("repo", func(_ *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
		return starlark.None, l.defaults.set(b.Name(), args, kwargs, l.Scope(""))
	})
	names["ignore_directories"] = starlark.NewBuiltin("ignore_directories", func(_ *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
		var list starlark.Value
		err := starlark.UnpackArgs(b.Name(), args, kwargs, "dirs", &list)
		if err == nil {
			l.ignoredPatterns, err = patterns(list, parseInclusion)
		}
		return starlark.None, err
	})
	program, err := dialect.Compile(name, source, dialect.Build, names)
	if err != nil {
		return err
	}
	return dialect.Run(context.Background(), nil, name, func(thread *starlark.Thread) error {
		_, err := program.Init(thread, names)
		return err
	})
}
