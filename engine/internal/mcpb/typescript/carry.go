package typescript

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

func (c *compilation) carry(name, destination string) {
	source, _ := c.files.Open(name)
	c.emitted[destination] = tree.Entry{Source: source, Origin: name}
}

// carryFiles puts beside the JavaScript the files that the code may read at run time.
func (c *compilation) carryFiles(units []*unit) error {
	var named []string
	for _, u := range units {
		named = append(named, namedPaths(u.name, u.code)...)
	}
	// A folder of sources is taken to hold only what the code needs. The project's own folder holds much else.
	isSourceFolder := !isWithin(".", c.rootDir)
	for _, name := range c.files.Below(c.rootDir) {
		isOutput := c.outDir != c.rootDir && isWithin(name, c.outDir)
		isWanted := isSourceFolder && (c.Ships == nil || c.Ships(name)) && !matchesAny(name, c.config.exclude...)
		if !isScript(name) && !isOutput && (isWanted || tree.WithinAny(name, named)) {
			c.carry(name, c.destination(name))
		}
	}
	for _, step := range c.recipe.copies {
		for _, from := range step.from {
			if err := c.copy(step, from); err != nil {
				return err
			}
		}
	}
	return nil
}

// ownPlaces are the names by which a script learns where it is.
var ownPlaces = []string{"__dirname", "__filename", "import.meta.url", "import.meta.dirname", "import.meta.filename"}

func hasAny(code string, words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(code, word) })
}

var (
	// A run of strings is the arguments of path.join, or a path of its own.
	stringRun  = regexp.MustCompile("[\"`}][\\w@./-]+[\"`$](?:,\\s*\"[\\w@./-]+\")*")
	pathPieces = regexp.MustCompile(`[\w@./-]+`)
)

// namedPaths lists the files and folders that a script may find from its own place.
func namedPaths(file, code string) (names []string) {
	if !hasAny(code, ownPlaces) {
		return nil
	}
	for _, run := range stringRun.FindAllString(strings.ReplaceAll(code, "'", `"`), -1) {
		name := path.Join(path.Dir(file), path.Join(pathPieces.FindAllString(run, -1)...))
		if !isWithin(file, name) {
			names = append(names, name)
		}
	}
	return names
}

// copy does what a step of the build script would do with one of its operands.
func (c *compilation) copy(step copyStep, from string) error {
	pattern := path.Clean(from)
	folder, _ := doublestar.SplitPattern(pattern)
	isGlob := strings.ContainsAny(pattern, "*?{[")
	names := c.files.Below(folder)
	if !isGlob && exists(c.files, pattern) {
		names = []string{pattern}
	}
	copied := 0
	for _, name := range names {
		matched := name
		for matched != "." && path.Base(matched) != ".." && !doublestar.MatchUnvalidated(pattern, matched) {
			matched = path.Dir(matched)
		}
		if !doublestar.MatchUnvalidated(pattern, matched) {
			continue
		}
		destination := path.Join(step.to, relative(path.Dir(matched), name))
		if step.keepsPaths {
			parts := strings.Split(name, "/")
			destination = path.Join(step.to, path.Join(parts[min(max(step.up, 0), len(parts)-1):]...))
		} else if strings.HasSuffix(from, "/.") || !isGlob && len(step.from) == 1 && !c.isFolderBy(step.to, matched) {
			destination = path.Join(step.to, relative(matched, name))
		}
		if !isWithin(destination, c.outDir) {
			return fmt.Errorf("the build script of package.json copies %s to %s, which is not in %s, so it does more than compile; build the project with its own tools", name, destination, c.outDir)
		}
		c.carry(name, destination)
		copied++
	}
	if copied == 0 && !isGlob {
		return fmt.Errorf("the build script of package.json copies %s, which is not among the files; add it", from)
	}
	return nil
}

// isFolderBy reports whether cp would find a folder at its destination, and so copy into it.
func (c *compilation) isFolderBy(written, copied string) bool {
	destination := path.Clean(written)
	if path.Base(destination) == path.Base(copied) {
		return false // No script means dist/data/data.
	}
	return destination == c.outDir || strings.HasSuffix(written, "/") && exists(c.files, copied) || slices.Contains(c.recipe.folders, destination) ||
		slices.ContainsFunc(c.roots, func(source string) bool { return isWithin(c.destination(source), destination) })
}
