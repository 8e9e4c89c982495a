// Package source is the grader's own source code: a Go module from which a Harbor image
// compiles the program agentpack-grader, and the digest that names the grader.
//
// The module holds this package too. A program that is compiled from it therefore
// finds the same files in itself, and gives the same digest as the engine that wrote it.
package source

import (
	"bytes"
	_ "embed"
	"io/fs"
	"path"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/agentpack/rules_agentpack/engine/internal"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// Program is the main package, as `go build` takes it in the module.
const Program = "./" + folder + "grader/cmd/agentpack-grader"

// GoVersion is the release of Go that the module is written for.
func GoVersion() string {
	_, rest, _ := strings.Cut(string(goMod), "\ngo ")
	return strings.Join(strings.SplitN(strings.Fields(rest)[0], ".", 3)[:2], ".")
}

const folder = "engine/internal/"

// These name only the libraries that the program needs. Under their real names they would make this
// folder a module of its own. To renew them, run: go test ./engine/internal/grader/source -update
var (
	//go:embed go.mod.txt
	goMod []byte
	//go:embed go.sum.txt
	goSum []byte
)

// Module is the files of the module, which the caller must not change.
var Module = sync.OnceValue(func() *tree.Plan { return moduleOf(internal.GraderFolders) })

// Digest names the grader. It changes with any of its code, and with the version of any of its libraries.
var Digest = sync.OnceValue(func() tree.Sum {
	listing, _ := tree.Artifact{Folder: Module()}.List() // Content in memory cannot fail to be read.
	return listing.Digest()
})

// moduleOf takes the Go files that are not tests, and the files that they embed.
func moduleOf(folders fs.FS) *tree.Plan {
	module := new(tree.Plan)
	add := func(name string, content []byte) {
		if _, has := module.Get(name); !has {
			must(module.Add(name, tree.Bytes(withoutCarriageReturns(content)), name))
		}
	}
	add("go.mod", goMod)
	add("go.sum", goSum)
	eachFile(folders, ".", func(name string) {
		if !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return
		}
		code := read(folders, name)
		add(folder+name, code)
		// The file at the top embeds everything, tests included.
		if path.Dir(name) == "." {
			return
		}
		for _, pattern := range embedPatterns(code) {
			matches, err := fs.Glob(folders, path.Join(path.Dir(name), pattern))
			must(err)
			for _, match := range matches {
				eachFile(folders, match, func(embedded string) { add(folder+embedded, read(folders, embedded)) })
			}
		}
	})
	return module
}

func eachFile(folders fs.FS, root string, visit func(name string)) {
	must(fs.WalkDir(folders, root, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == "testdata":
			return fs.SkipDir
		case !entry.IsDir():
			visit(name)
		}
		return nil
	}))
}

func embedPatterns(code []byte) (patterns []string) {
	for line := range bytes.Lines(code) {
		if rest, isDirective := bytes.CutPrefix(bytes.TrimLeft(line, "\t"), []byte("//go:embed ")); isDirective {
			patterns = append(patterns, strings.Fields(string(rest))...)
		}
	}
	return patterns
}

// withoutCarriageReturns undoes the CRLF that a checkout on Windows may have given a text file.
func withoutCarriageReturns(content []byte) []byte {
	if !bytes.Contains(content, []byte("\r\n")) || !utf8.Valid(content) {
		return content
	}
	return bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))
}

func read(folders fs.FS, name string) []byte {
	content, err := fs.ReadFile(folders, name)
	must(err)
	return content
}

// must is for errors that only a fault in this program's own embedded files can cause.
func must(err error) {
	if err != nil {
		panic(err)
	}
}
