package loading

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"github.com/agentpack/rules_agentpack/internal/spell"
	"github.com/agentpack/rules_agentpack/starlark/internal/dialect"
	"github.com/agentpack/rules_agentpack/starlark/internal/folder"
	"github.com/agentpack/rules_agentpack/starlark/internal/label"
	"github.com/agentpack/rules_agentpack/starlark/internal/value"
)

// Module is a .bzl file that has been run.
type Module struct {
	Label   label.Label
	Doc     string
	Globals starlark.StringDict

	visibility []packageSpec // nil is public
	err        error
}

// Module loads a .bzl file, whatever its visibility.
func (l *Loader) Module(ctx context.Context, file label.Label) (*Module, error) {
	module := l.module(ctx, file, nil)
	return module, module.err
}

// module loads a .bzl file. chain is the .bzl files that wait for it, whose first holds moduleMutex.
func (l *Loader) module(ctx context.Context, file label.Label, chain []label.Label) *Module {
	if module, ok := l.modules.Load(file); ok {
		return module.(*Module)
	}
	if len(chain) == 0 {
		l.moduleMutex.Lock()
		defer l.moduleMutex.Unlock()
		if module, ok := l.modules.Load(file); ok {
			return module.(*Module)
		}
	}
	module := &Module{Label: file}
	if start := slices.Index(chain, file); start >= 0 {
		module.err = cycleError{fmt.Errorf("the files load each other in a cycle: %s; move what they share into another file", Cycle(chain[start:]))}
		return module
	}
	module.err = l.runModule(ctx, module, append(chain, file))
	if ctx.Err() == nil {
		l.modules.Store(file, module)
	}
	return module
}

// cycleError gathers no positions from the .bzl files on its way, since those depend on which was loaded first.
type cycleError struct{ error }

// Cycle spells out a cycle, the same from wherever it was entered.
func Cycle(members []label.Label) string {
	first := slices.Index(members, slices.MinFunc(members, label.Compare))
	names := make([]string, len(members)+1)
	for i := range names {
		names[i] = members[(first+i)%len(members)].String()
	}
	return strings.Join(names, " -> ")
}

func (l *Loader) runModule(ctx context.Context, module *Module, chain []label.Label) error {
	name, kind, names := module.Label.String(), dialect.Embedded, l.embeddedNames
	if module.Label.Repo == "" {
		name, kind, names = module.Label.Path(), dialect.Bzl, l.bzlNames()
		l.uses.add(unitOf(module.Label))
	}
	source, err := l.moduleSource(module.Label)
	if err != nil {
		return err
	}
	program, err := dialect.Compile(name, source, kind, names)
	if err != nil {
		return err
	}
	module.Doc = program.Doc
	e := &evaluation{loader: l, ctx: ctx, file: name, module: module}
	if module.Globals, err = e.run(program, names, l.scopeOf(module.Label), chain); err != nil {
		return err
	}
	for _, global := range module.Globals.Keys() {
		switch v := module.Globals[global].(type) {
		case *Rule:
			if v.Kind == "" {
				v.Kind = strings.TrimLeft(global, "_") // a macro of that name wraps it
			}
		case *value.Provider:
			if v.Exported == "" {
				v.Exported = global
			}
		default:
			if u := dialect.AsUnknown(v); u != nil && u.IsRule && u.Name == "" {
				u.Name = global
			}
		}
	}
	module.Globals.Freeze()
	return nil
}

func (l *Loader) scopeOf(file label.Label) label.Scope {
	if file.Repo == "" {
		return l.Scope(file.Package)
	}
	return label.Scope{Repo: file.Repo, Package: file.Package}
}

func (l *Loader) moduleSource(file label.Label) ([]byte, error) {
	if file.Repo == label.RulesRepo {
		name, inRules := strings.CutPrefix(file.Path(), "rules/")
		source, err := fs.ReadFile(l.rules, name)
		if err != nil || !inRules || strings.Contains(file.Name, "/") {
			return nil, fmt.Errorf("there is no %s; the rules are in @%s//rules:defs.bzl", file, l.rulesName)
		}
		return source, nil
	}
	pkg, err := l.moduleFolder(file)
	if err != nil {
		return nil, err
	}
	return pkg.Read(file.Name)
}

// moduleFolder finds the package that holds a .bzl file of the workspace.
func (l *Loader) moduleFolder(file label.Label) (*folder.Folder, error) {
	pkg, err := l.PackageFolder(file.Package)
	if err != nil {
		return nil, fmt.Errorf("cannot load %s: %w", file, err)
	}
	found := pkg.Find(file.Name)
	if found.Subpackage != nil {
		return nil, crossingError(file, found.Subpackage.Path)
	}
	if !found.Found {
		return nil, fmt.Errorf("cannot load %s: no such file%s", file, spell.Hint(found.Missing, found.Parent.Names()))
	}
	if found.Folder != nil {
		return nil, fmt.Errorf("cannot load %s: it is a folder", file)
	}
	return pkg, nil
}

func crossingError(file label.Label, subpackage string) error {
	return fmt.Errorf("%s reaches into the package //%s; write //%[2]s:%s", file, subpackage, file.Path()[len(subpackage)+1:])
}

// run loads what a program loads, and then runs it.
func (e *evaluation) run(program *dialect.Program, names starlark.StringDict, scope label.Scope, chain []label.Label) (globals starlark.StringDict, err error) {
	loaded := make([]starlark.StringDict, len(program.Loads))
	for i, load := range program.Loads {
		if loaded[i], err = e.symbols(load, scope, chain); err != nil {
			if errors.As(err, new(cycleError)) && e.module != nil {
				return nil, err
			}
			return nil, fmt.Errorf("%s: %w", load.Position, err)
		}
	}
	err = dialect.Run(e.ctx, e, e.file, func(thread *starlark.Thread) (err error) {
		thread.Load = func(*starlark.Thread, string) (symbols starlark.StringDict, _ error) {
			symbols, loaded = loaded[0], loaded[1:]
			return symbols, nil
		}
		globals, err = program.Init(thread, names)
		return err
	})
	return globals, err
}

func (e *evaluation) symbols(load dialect.Load, scope label.Scope, chain []label.Label) (starlark.StringDict, error) {
	file, err := scope.Parse(load.Module)
	if err != nil {
		return nil, err
	}
	if !strings.HasSuffix(file.Name, ".bzl") && !strings.HasSuffix(file.Name, ".scl") {
		return nil, fmt.Errorf("cannot load %s: its name must end in .bzl", file)
	}
	if e.loader.isRules && file.Repo == "" && label.Within(file.Package, "rules") {
		file.Repo = label.RulesRepo
	}
	if file.Repo == rulesModule && !strings.HasPrefix(load.Module, "@@") {
		return nil, fmt.Errorf("cannot load %s: MODULE.bazel calls that repository @%s", file, e.loader.rulesName)
	}
	if file.Repo != "" && file.Repo != label.RulesRepo {
		return unknownSymbols(load, func(symbol string) string {
			return fmt.Sprintf("%s comes from %s, in another repository", symbol, file)
		}), nil
	}
	if file.Repo == "" && e.pkg != nil {
		e.loader.uses.add(Unit(e.pkg.Name), unitOf(file))
	} else if file.Repo == "" {
		e.loader.uses.add(unitOf(e.module.Label), unitOf(file))
	}
	module := e.loader.module(e.ctx, file, chain)
	if only := dialect.AsBazelOnly(module.err); only != nil {
		return unknownSymbols(load, func(symbol string) string {
			return fmt.Sprintf("%s comes from %s, where %s", symbol, file, only.Reason)
		}), nil
	}
	if module.err != nil {
		return nil, module.err
	}
	from := label.Label{Repo: scope.Repo, Package: scope.Package}
	if e.loader.isRules {
		from.Repo = file.Repo
	}
	if module.visibility != nil && (from.Repo != file.Repo || from.Package != file.Package) && !contains(module.visibility, from) {
		hint := "add the package to its visibility()"
		if file.Repo == label.RulesRepo {
			hint = "load from @" + e.loader.rulesName + "//rules:defs.bzl"
		}
		return nil, fmt.Errorf("%s cannot be loaded from //%s; %s", file, scope.Package, hint)
	}
	for _, symbol := range load.Symbols {
		if !module.Globals.Has(symbol) {
			return nil, fmt.Errorf("%s has no %s%s", file, symbol, spell.Hint(symbol, maps.Keys(module.Globals)))
		}
	}
	return module.Globals, nil
}

func unknownSymbols(load dialect.Load, reason func(symbol string) string) starlark.StringDict {
	symbols := starlark.StringDict{}
	for _, symbol := range load.Symbols {
		symbols[symbol] = (&dialect.Unknown{Name: symbol, Reason: reason(symbol), Position: load.Position}).Value()
	}
	return symbols
}
