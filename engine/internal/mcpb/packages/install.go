package packages

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/unpack"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/lock"
	"github.com/agentpack/rules_agentpack/internal/parallel"
)

const modules = "node_modules"

// Target is the bundle that packages go into.
type Target struct {
	Systems     []string // The systems that the bundle's manifest promises.
	WheelFolder string
	MaxSize     int64
	Findings    *finding.List
}

// File is a file of a package, by its path in the bundle.
type File struct {
	unpack.Member
	Origin  string
	IsLocal bool // The file is the user's own, from a folder of the workspace.
}

// Installed is the packages as a bundle holds them.
type Installed struct {
	Files []File
	Links []string // The links in tarballs, which npm does not install either.
	// Serves is the versions of Python for which these wheels are the right ones.
	Serves lock.PythonRange
}

// Install lists the files of the packages that the target's systems need.
func (f *Fetched) Install(ctx context.Context, target Target) (*Installed, error) {
	platforms := slices.DeleteFunc(slices.Clone(f.Platforms), func(p lock.Platform) bool { return !slices.Contains(target.Systems, p.System()) })
	for _, system := range target.Systems {
		if !slices.ContainsFunc(platforms, func(p lock.Platform) bool { return p.System() == system }) {
			target.Findings.Add(finding.PackageWrongPlatform, "the manifest promises %s, but the packages were chosen for %s; "+
				"choose packages for it too, or leave it out of the manifest's compatibility.platforms",
				system, lock.Join(f.Platforms))
		}
	}
	reportGaps(f.Gaps, platforms, target.Findings)
	var needed []lock.Package
	for _, p := range f.Packages {
		if p.Platforms = lock.Among(p.Platforms, platforms); len(p.Platforms) > 0 {
			needed = append(needed, p)
		}
	}
	archives := &unpack.Archives{MaxSize: target.MaxSize}
	contents := make([]content, len(needed))
	err := parallel.Try(len(needed), runtime.GOMAXPROCS(0), func(i int) (err error) {
		if contents[i], err = f.read(archives, needed[i]); err != nil {
			return fmt.Errorf("%s: %w", contents[i].origin(), err)
		}
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	if f.Python != "" {
		return f.layOutWheels(contents, platforms, target)
	}
	return layOutTarballs(contents, target.Findings), nil
}

// content is a package with the files of its archive.
type content struct {
	lock.Package
	members []unpack.Member
	links   []string
}

func (c content) origin() string { return strings.TrimSpace("the package " + c.Name + " " + c.Version) }

func (f *Fetched) read(archives *unpack.Archives, p lock.Package) (c content, err error) {
	switch c.Package = p; {
	case f.Python != "":
		c.members, err = archives.Zip(f.archives[p.Archive])
	case p.Archive != "":
		err = c.readTarball(archives, f.archives[p.Archive])
	case p.Local != "":
		files, err := f.local(p.Local)
		if err != nil {
			return c, err
		}
		for _, entry := range files.Entries() {
			c.members = append(c.members, unpack.Member{Path: entry.Path, Source: entry.Source})
		}
	}
	if err != nil {
		return c, err
	}
	for _, patch := range p.Patches {
		if c.members, err = applyPatch(c.members, patch, f.archives[patch.Archive]); err != nil {
			return c, fmt.Errorf("%s does not apply: %w; make the patch again for this version", patch.Name, err)
		}
	}
	return c, nil
}

// readTarball gives each file its path within the package.
func (c *content) readTarball(archives *unpack.Archives, file string) error {
	members, links, err := archives.Tarball(file)
	for _, member := range members {
		if member.Path = installedName(members, member.Path); member.Path != "" {
			c.members = append(c.members, member)
		}
		// Only npm's lock says which packages have a script.
		if member.Path == "package.json" {
			described, _ := member.Source.Read(lock.MaxFileSize) // A file that cannot be read fails the packing.
			c.InstallScript = c.InstallScript || InstallScript(described) != ""
		}
	}
	c.links = links
	return err
}

// InstallScript returns the commands that a package.json has for its installation.
func InstallScript(packageJSON []byte) string {
	var described struct {
		Scripts struct{ Preinstall, Install, Postinstall string }
	}
	if bytes.Contains(packageJSON, []byte(`install"`)) {
		_ = json.Unmarshal(packageJSON, &described) // What does not parse has no script.
	}
	return strings.TrimSpace(described.Scripts.Preinstall + "\n" + described.Scripts.Install + "\n" + described.Scripts.Postinstall)
}

func layOutTarballs(contents []content, findings *finding.List) *Installed {
	installed := new(Installed)
	var scripted []string
	replaced := map[string]bool{}
	for _, c := range contents {
		replaced[c.Folder] = c.Archive != ""
		if c.InstallScript && !slices.Contains(scripted, c.Name) {
			scripted = append(scripted, c.Name)
		}
	}
	for _, c := range contents {
		origin := c.origin()
		for _, member := range c.members {
			name := member.Path
			if c.Local == "" && isReplaced(replaced, c.Folder, name) {
				continue
			}
			file := File{Member: member, Origin: origin}
			if file.Path = c.Folder + "/" + name; c.Local != "" {
				file.Origin, file.IsLocal = path.Join(c.Local, name), true
			}
			installed.Files = append(installed.Files, file)
		}
		for _, link := range c.links {
			installed.Links = append(installed.Links, path.Join(c.Folder, installedName(nil, link)))
		}
	}
	if scripted != nil {
		findings.Add(finding.InstallScriptNotRun, "no install script is run, and %s would have had one; call a tool that uses it, to see that the server does without",
			text.List(scripted))
	}
	return installed
}

// installedName is a member's path in its package, or empty. npm drops the folder at
// the top of a tarball, and calls a .gitignore .npmignore unless there is one.
func installedName(members []unpack.Member, member string) string {
	if folder, isIgnore := strings.CutSuffix(member, "/.gitignore"); isIgnore {
		member = folder + "/.npmignore"
		if slices.ContainsFunc(members, func(other unpack.Member) bool { return other.Path == member }) {
			return ""
		}
	}
	_, name, _ := strings.Cut(member, "/")
	return name
}

// isReplaced reports whether a tarball's file lies where the lock puts another package.
func isReplaced(replaced map[string]bool, folder, name string) bool {
	for ; strings.HasPrefix(name, modules+"/"); name = path.Dir(name) {
		if replaced[folder+"/"+name] {
			return true
		}
	}
	return false
}
