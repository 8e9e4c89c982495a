// Package project reads what a package.json or a pyproject.toml says about its project.
package project

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
)

// FileNames lists the files that describe a project.
var FileNames = []string{"package.json", "pyproject.toml"}

// Project has what a manifest can use. Any field may be empty.
type Project struct {
	Name, Description             string
	Version                       string // Python's is spelt as a semantic version.
	Author, Email                 string
	License, Homepage, Repository string
	Keywords                      []string
	Runtime                       string   // The range of Node's or Python's versions, as hosts read it.
	Named                         []string // The files that a package.json gives as its commands and its main one, the likeliest first.
	Starters                      []string // The usual names of an entry point.
	Requirements                  []string // Python's dependencies.
	Dependencies                  []string // Node's for run time, as NAME@RANGE.
	Scripts                       []string // Python's commands as MODULE:FUNCTION, the likeliest first.

	PythonVersion string   // The version as pyproject.toml spells it.
	IsPackage     bool     // uv would build and install the Python project itself.
	BuildFiles    []string // The files that building it reads.
}

// Parse reads a file, which is TOML if its name says so.
func Parse(name string, content []byte) (*Project, error) {
	parse := parsePackage
	if strings.HasSuffix(name, ".toml") {
		parse = parsePyproject
	}
	content, err := text.Decode(content)
	var described *Project
	if err == nil {
		described, err = parse(content)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return described, nil
}

// VersionOf returns the version that a file gives its project.
func VersionOf(name string, content []byte) (string, error) {
	described, err := Parse(name, content)
	if err != nil {
		return "", err
	} else if described.Version == "" {
		return "", fmt.Errorf("%s states no version, or a dynamic one; write one in it, or give the version itself", name)
	}
	return described.Version, nil
}

// field is the string that value is, or that it has under key.
func field(value any, key string) string {
	if table, isTable := value.(map[string]any); isTable {
		value = table[key]
	}
	written, _ := value.(string)
	return written
}

var personPattern = regexp.MustCompile(`^([^<(]*)(?:<([^>]*)>)?`)

// setAuthor takes a table, or a string such as "Name <address>".
func (p *Project) setAuthor(person any) {
	match := personPattern.FindStringSubmatch(field(person, "name"))
	p.Author, p.Email = strings.TrimSpace(match[1]), match[2]
	if _, isText := person.(string); !isText {
		p.Email = field(person, "email")
	}
}

func parsePackage(content []byte) (*Project, error) {
	var file struct {
		Name, Version, Description, Homepage                      string
		Main, Author, License, Repository, Bin, Engines, Keywords any
		Dependencies, OptionalDependencies, DevDependencies       any
	}
	if err := json.Unmarshal(content, &file); err != nil {
		return nil, err
	}
	p := &Project{
		Name: file.Name, Version: file.Version, Description: file.Description, Homepage: file.Homepage, License: field(file.License, "type"),
		Repository: strings.TrimPrefix(field(file.Repository, "url"), "git+"), Runtime: field(file.Engines, "node"),
	}
	p.setAuthor(file.Author)
	keywords, _ := file.Keywords.([]any)
	for _, keyword := range keywords {
		p.Keywords = append(p.Keywords, field(keyword, ""))
	}
	dependencies, _ := file.Dependencies.(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(dependencies)) {
		// For a package that is listed twice, npm takes the other list's word.
		if field(file.OptionalDependencies, name)+field(file.DevDependencies, name) == "" {
			p.Dependencies = append(p.Dependencies, name+"@"+field(dependencies, name))
		}
	}
	commands, _ := file.Bin.(map[string]any)
	for _, command := range slices.Concat([]string{path.Base(file.Name)}, slices.Sorted(maps.Keys(commands))) {
		p.Named = append(p.Named, field(file.Bin, command))
	}
	p.Named = slices.DeleteFunc(append(p.Named, field(file.Main, "")), func(name string) bool { return name == "" })
	p.Starters = []string{"server/index.js", "index.js", "server.js", "dist/index.js", "build/index.js", "dist/server.js", "dist/main.js"}
	return p, nil
}

type pythonProject struct {
	Name, Version, Description    string
	RequiresPython                string `toml:"requires-python"`
	Authors                       []any
	License, Dependencies, Readme any
	Keywords                      []string
	LicenseFiles                  any `toml:"license-files"`
	URLs                          map[string]string
	Scripts                       map[string]any
}

func parsePyproject(content []byte) (*Project, error) {
	var file struct {
		Project pythonProject
		Tool    struct {
			Poetry pythonProject
			UV     struct{ Package *bool }
			Hatch  struct{ Version struct{ Path string } }
		}
		BuildSystem map[string]any `toml:"build-system"`
	}
	if _, err := toml.Decode(string(content), &file); err != nil {
		return nil, err
	}
	from := file.Project
	if from.Name == "" {
		from = file.Tool.Poetry
	}
	p := &Project{
		Name: from.Name, Description: from.Description,
		License: field(from.License, "text"), Keywords: from.Keywords, Runtime: HostRange(from.RequiresPython),
		Homepage: cmp.Or(from.URLs["Homepage"], from.URLs["homepage"]), Repository: cmp.Or(from.URLs["Repository"], from.URLs["repository"]),
		Starters: []string{"server/main.py", "server.py", "main.py", "src/server.py"},
	}
	p.setAuthor(append(from.Authors, "")[0])
	for _, command := range append([]string{from.Name}, slices.Sorted(maps.Keys(from.Scripts))...) {
		if script := field(from.Scripts, command); script != "" {
			p.Scripts = append(p.Scripts, script)
		}
	}
	p.PythonVersion = cmp.Or(from.Version, file.Project.Version, file.Tool.Poetry.Version)
	p.Version = semanticVersion(p.PythonVersion)
	p.IsPackage = file.BuildSystem != nil
	if file.Tool.UV.Package != nil {
		p.IsPackage = *file.Tool.UV.Package
	}
	if p.IsPackage {
		named := []string{field(from.Readme, "file"), file.Tool.Hatch.Version.Path}
		if license, isTable := from.License.(map[string]any); isTable {
			named = append(named, field(license, "file"))
		}
		licenses, _ := from.LicenseFiles.([]any)
		for _, license := range licenses {
			named = append(named, field(license, ""))
		}
		p.BuildFiles = slices.DeleteFunc(named, func(name string) bool { return name == "" })
	}
	requirements, _ := from.Dependencies.([]any)
	for _, requirement := range requirements {
		p.Requirements = append(p.Requirements, field(requirement, ""))
	}
	return p, nil
}

var pythonVersion = regexp.MustCompile(`^v?0*(\d+)(?:\.0*(\d+))?(?:\.0*(\d+))?(?:\.?(a|b|rc)(\d+))?(?:\.(post\d+))?(?:\.dev(\d+))?$`)

// semanticVersion respells a version such as 1.2rc1. A version with no such spelling is returned as it is.
func semanticVersion(version string) string {
	match := pythonVersion.FindStringSubmatch(version)
	if match == nil {
		return version
	}
	var prerelease []string
	if match[4] != "" {
		prerelease = append(prerelease, map[string]string{"a": "alpha", "b": "beta", "rc": "rc"}[match[4]], match[5])
	}
	if match[7] != "" {
		prerelease = append(prerelease, "dev", match[7])
	}
	version = fmt.Sprintf("%s.%s.%s-%s", match[1], cmp.Or(match[2], "0"), cmp.Or(match[3], "0"), strings.Join(prerelease, "."))
	return strings.TrimSuffix(strings.TrimSuffix(version, "-")+"+"+match[6], "+")
}

var specifier = regexp.MustCompile(`([<>=!~]+)\s*(\d[\d.*]*)`)

// HostRange respells Python's version specifiers as a range of npm's, which hosts
// read. That has no way to exclude one version, so != is dropped.
func HostRange(specifiers string) string {
	var parts []string
	for _, match := range specifier.FindAllStringSubmatch(specifiers, -1) {
		switch operator, version := match[1], match[2]; {
		case operator == "!=":
		case operator == "~=" && strings.Count(version, ".") == 1:
			parts = append(parts, "^"+version)
		case operator == "~=":
			parts = append(parts, "~"+version)
		default:
			parts = append(parts, strings.TrimLeft(operator, "=")+version)
		}
	}
	return strings.Join(parts, " ")
}
