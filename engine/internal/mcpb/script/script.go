// Package script finds what JavaScript and TypeScript files import, with esbuild's parser.
//
// esbuild shows no syntax tree. Scan therefore has it bundle the files in a folder that
// does not exist, and reads the imports from its complaints, each of which has a place.
package script

import (
	"bytes"
	"cmp"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
)

// File is a script. The extension of its path tells its language.
type File struct {
	Path    string
	Content []byte
}

// Import is one place where a file names a module that is not built into Node.
type Import struct {
	Specifier  string
	Line       int
	Start, End int // The offsets of the string literal, with its quotation marks.

	IsStatement   bool // The import is an `import` or `export` statement, and not a call.
	IsRequire     bool
	HasAttributes bool // The import has a `with` clause.
	Handled       bool // The code catches its failure.
	Certain       bool // The import is loaded whenever the file is.
}

// References is what a file imports.
type References struct {
	// Imports is in the order of the file. A repeated import may be listed only the first time.
	Imports  []Import
	Computed bool // The file imports something whose name is known only at run time.
	IsModule bool // The file has an `import` statement.
}

// Loader is how esbuild reads a file of this name.
func Loader(file string) api.Loader {
	switch path.Ext(file) {
	case ".ts", ".mts", ".cts":
		return api.LoaderTS
	case ".tsx":
		return api.LoaderTSX
	case ".jsx":
		return api.LoaderJSX
	}
	return api.LoaderJS
}

// PackageName is the package that a specifier leads into, or empty if it is a path, an address or a name with #.
func PackageName(specifier string) string {
	if specifier == "" || strings.ContainsAny(specifier[:1], "./#") || strings.Contains(specifier, ":") {
		return ""
	}
	parts := strings.Split(specifier, "/")
	if strings.HasPrefix(specifier, "@") && len(parts) > 1 {
		return parts[0] + "/" + parts[1]
	}
	return parts[0]
}

// IsRelative reports whether a specifier is a path from the file that has it.
func IsRelative(specifier string) bool {
	first, _, _ := strings.Cut(specifier, "/")
	return first == "." || first == ".."
}

const (
	namespace = "scan"
	// The load of this entry point fails, so that esbuild stops once it has parsed the others.
	stopper = "stop"
)

// scan is one file while esbuild reads it.
type scan struct {
	File
	References
	asked      map[string][]api.OnResolveArgs // By specifier.
	lineStarts []int
}

// Scan reads the files on all cores. tsconfig, which may be empty, decides which imports of
// TypeScript are types alone. What follows a syntax error in a file is not seen.
func Scan(files []File, tsconfig string) []References { return scanAll(files, tsconfig, true) }

// Survey is Scan, but the statements that import a path have no place and come first. That is faster, since
// esbuild counts a file's lines from its start for each complaint.
func Survey(files []File) []References { return scanAll(files, "", false) }

func scanAll(files []File, tsconfig string, placesStatements bool) (references []References) {
	// esbuild keeps the syntax trees of a whole build, which are some twenty times the size of the text.
	const batchBytes = 2 << 20
	start, size := 0, 0
	for i, file := range files {
		size += len(file.Content)
		if size >= batchBytes || i == len(files)-1 {
			references = append(references, scanBatch(files[start:i+1], tsconfig, placesStatements)...)
			start, size = i+1, 0
		}
	}
	return references
}

func scanBatch(files []File, tsconfig string, placesStatements bool) []References {
	scans := make([]scan, len(files))
	options := api.BuildOptions{
		Bundle: true, Platform: api.PlatformNode, TsconfigRaw: cmp.Or(tsconfig, "{}"), Outdir: "out", EntryPoints: []string{stopper},
		Define: map[string]string{"import.meta.resolve": "require"},
		LogOverride: map[string]api.LogLevel{
			"ignored-dynamic-import": api.LogLevelWarning, "unsupported-dynamic-import": api.LogLevelWarning, "unsupported-require-call": api.LogLevelWarning,
		},
		Plugins: []api.Plugin{{Name: namespace, Setup: func(build api.PluginBuild) { serve(build, scans, placesStatements) }}},
	}
	for i, file := range files {
		file.Content = unbindRequire(file.Content, options.Define)
		scans[i] = scan{File: file, asked: map[string][]api.OnResolveArgs{}}
		options.EntryPoints = append(options.EntryPoints, strconv.Itoa(i))
	}
	result := api.Build(options)
	for _, message := range slices.Concat(result.Errors, result.Warnings) {
		if message.Location == nil {
			continue
		}
		if i, err := strconv.Atoi(strings.TrimPrefix(message.Location.File, namespace+":")); err == nil {
			scans[i].note(message)
		}
	}
	references := make([]References, len(files))
	for i := range scans {
		slices.SortStableFunc(scans[i].Imports, func(a, b Import) int { return a.Start - b.Start })
		references[i] = scans[i].References
	}
	return references
}

// serve gives esbuild the files by their index, and notes how each import was made.
func serve(build api.PluginBuild, scans []scan, placesStatements bool) {
	// The folder is so deep that no ../ in a computed import leads to one that exists.
	nowhere := filepath.VolumeName(os.TempDir()) + filepath.FromSlash("/agentpack-nowhere"+strings.Repeat("/_", 32))
	build.OnResolve(api.OnResolveOptions{Filter: "^"}, func(args api.OnResolveArgs) (api.OnResolveResult, error) {
		importer, isImport := args.PluginData.(*scan)
		if !isImport {
			return api.OnResolveResult{Path: args.Path, Namespace: namespace}, nil
		}
		isStatement := args.Kind == api.ResolveJSImportStatement
		importer.IsModule = importer.IsModule || isStatement
		// Only esbuild knows which names are built into Node.
		if isStatement && !placesStatements && IsRelative(args.Path) {
			importer.Imports = append(importer.Imports, Import{Specifier: args.Path, IsStatement: true, Certain: true, HasAttributes: len(args.With) > 0})
			return api.OnResolveResult{External: true}, nil
		}
		importer.asked[args.Path] = append(importer.asked[args.Path], args)
		return api.OnResolveResult{}, nil
	})
	build.OnLoad(api.OnLoadOptions{Filter: "^"}, func(args api.OnLoadArgs) (api.OnLoadResult, error) {
		i, err := strconv.Atoi(args.Path)
		if err != nil {
			return api.OnLoadResult{}, err
		}
		content := string(scans[i].Content)
		return api.OnLoadResult{Contents: &content, Loader: Loader(scans[i].Path), ResolveDir: nowhere, PluginData: &scans[i]}, nil
	})
}

var ownRequire = regexp.MustCompile(`\b(?:const|let|var) +((?:__|_)?require\d*) *=`)

// unbindRequire lets esbuild see the calls of a `require` that the file makes itself, as users of
// createRequire and bundlers do. It changes one letter of the declaration, which moves nothing.
func unbindRequire(content []byte, defines map[string]string) []byte {
	if !bytes.Contains(content, []byte("createRequire")) && !bytes.Contains(content, []byte("__require")) {
		return content
	}
	defines["__require"] = "require"
	return ownRequire.ReplaceAllFunc(content, func(declaration []byte) []byte {
		if name := string(ownRequire.FindSubmatch(declaration)[1]); name != "require" {
			defines[name] = "require"
		}
		return bytes.Replace(declaration, []byte("require"), []byte("rEquire"), 1)
	})
}

// topLevelRequire matches what comes before the specifier in a line that loads it with no condition.
var topLevelRequire = regexp.MustCompile(`^((const|let|var|import) [^=(]*= *(__\w+\()?)?require\($`)

func (s *scan) note(message api.Message) {
	rest, unresolved := strings.CutPrefix(message.Text, "Could not resolve ")
	handled := message.ID == "ignored-dynamic-import"
	switch {
	case message.ID == "unsupported-dynamic-import", message.ID == "unsupported-require-call", unresolved && !strings.HasPrefix(rest, `"`):
		s.Computed = true
		return
	case !unresolved && !handled && message.ID != "require-resolve-not-external":
		return
	}
	quoted, _ := strconv.QuotedPrefix(message.Text[strings.IndexByte(message.Text, '"'):])
	place := message.Location
	found := Import{Line: place.Line, Start: s.lineStart(place.Line) + place.Column, Handled: handled}
	found.Specifier, _ = strconv.Unquote(quoted) // Each of these messages quotes the specifier first.
	found.End = found.Start + place.Length
	before := place.LineText[:min(place.Column, len(place.LineText))]
	isCall := bytes.HasSuffix(bytes.TrimSpace(s.Content[:found.Start]), []byte("("))
	for _, asked := range s.asked[found.Specifier] {
		found.IsStatement = found.IsStatement || !isCall && asked.Kind == api.ResolveJSImportStatement
		found.IsRequire = found.IsRequire || isCall && (asked.Kind == api.ResolveJSRequireCall || asked.Kind == api.ResolveJSRequireResolve)
		found.HasAttributes = found.HasAttributes || len(asked.With) > 0
	}
	found.Certain = found.IsStatement || !handled && topLevelRequire.MatchString(before)
	s.Imports = append(s.Imports, found)
}

// lineStart counts lines as JavaScript does.
func (s *scan) lineStart(line int) int {
	if s.lineStarts == nil {
		s.lineStarts = []int{0}
		for at, c := range s.Content {
			endsLine := c == '\n' || c == '\r' && !bytes.HasPrefix(s.Content[at:], []byte("\r\n")) ||
				(c == 0xa8 || c == 0xa9) && bytes.HasSuffix(s.Content[:at], []byte("\xe2\x80"))
			if endsLine {
				s.lineStarts = append(s.lineStarts, at+1)
			}
		}
	}
	return s.lineStarts[line-1]
}
