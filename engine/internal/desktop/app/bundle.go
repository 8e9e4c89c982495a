package app

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/snapshot"
)

// The entries of an environment's folder that hold the application's data.
const (
	ManifestFile = "app.json"
	SeedFolder   = "seed"
)

const (
	manifestFormat  = 1
	maxManifestSize = 64 << 20
)

// Manifest is the content of app.json. The bundle's class reads it at boot, and
// so do the commands that get nothing but a bundle.
type Manifest struct {
	Format  int    `json:"format"`
	Name    string `json:"name"`
	Title   string `json:"title"`
	Package string `json:"package"`
	Launch
	Paths []string          `json:"paths"`
	Modes map[string]string `json:"modes"` // octal
	Dconf map[string]string `json:"dconf"`

	// The first release wrote none of these.
	Folders []string `json:"folders"`
	// DconfOwned lists the dconf keys, and the folders of keys (ending in a slash), that a reset restores.
	DconfOwned []string `json:"dconf_owned"`
	Timeouts   Timeouts `json:"timeouts"`

	Links    map[string]snapshot.Target `json:"links,omitempty"`
	Services []Service                  `json:"services,omitempty"`
}

// Manifest describes the application in an environment of this name.
func (a *App) Manifest(name string) Manifest {
	manifest := Manifest{
		Format: manifestFormat, Name: name, Title: cmp.Or(a.Title, name), Package: a.Install.Package, Launch: a.Launch, Services: a.Services,
		Paths: a.Paths, Folders: append([]string{}, a.Folders...), Modes: snapshot.Octal(a.Modes), Links: a.Links, Dconf: map[string]string{},
	}
	maps.Copy(manifest.Dconf, a.Dconf)
	return manifest
}

// Home is the seed that has these files.
func (m Manifest) Home(files *tree.Plan) snapshot.Home {
	home := snapshot.Home{Files: files, Folders: m.Folders, Links: m.Links, Modes: map[string]fs.FileMode{}}
	for name, octal := range m.Modes {
		if mode, err := snapshot.ParseMode(name, octal); err == nil {
			home.Modes[name] = mode
		}
	}
	return home
}

// Bundle is the application of a built bundle.
type Bundle struct {
	Manifest
	Folder string // Folder is where the bundle is.
	Seed   *tree.Plan
}

// LoadBundle reads the bundle that desktop_env or `capture export` wrote to folder.
func LoadBundle(folder string) (*Bundle, error) {
	envs, err := os.ReadDir(filepath.Join(folder, "envs"))
	envs = slices.DeleteFunc(envs, func(entry fs.DirEntry) bool { return entry.Name()[0] == '.' })
	if err != nil || len(envs) != 1 {
		return nil, fmt.Errorf("%s is not a bundle with one environment; name a folder that desktop_env or `agentpack capture export` wrote", folder)
	}
	bundle := &Bundle{Folder: folder, Seed: new(tree.Plan)}
	manifest := filepath.Join(folder, "envs", envs[0].Name(), ManifestFile)
	if err := bundle.read(manifest); err != nil {
		return nil, fmt.Errorf("cannot use %s: %w; build the bundle again", manifest, err)
	}
	seed := filepath.Join(filepath.Dir(manifest), SeedFolder)
	if _, err := os.Lstat(seed); errors.Is(err, fs.ErrNotExist) {
		return bundle, nil
	}
	return bundle, bundle.Seed.AddFolder("", seed, seed)
}

func (m *Manifest) read(file string) error {
	data, err := tree.File(file).Read(maxManifestSize)
	if err != nil {
		return err
	}
	if err := text.ParseJSON(data, m); err != nil {
		return err
	}
	if m.Format != manifestFormat {
		return fmt.Errorf("it has format %d, and this agentpack reads format %d", m.Format, manifestFormat)
	}
	for _, path := range slices.AppendSeq(slices.Concat(m.Paths, m.Folders, slices.Collect(maps.Keys(m.Links))), maps.Keys(m.Modes)) {
		if err := tree.CheckPath(path); err != nil {
			return err
		}
	}
	for _, service := range m.Services {
		if err := tree.CheckPath(service.Name); err != nil {
			return err
		}
	}
	for _, launch := range m.All() {
		if err := launch.check(); err != nil {
			return err
		}
	}
	m.Timeouts = m.Timeouts.OrDefault()
	return nil
}

// SetModes gives the files of a seeded home their modes, as the class does at boot.
func (b *Bundle) SetModes(home string) error {
	for file, octal := range b.Modes {
		mode, err := strconv.ParseUint(octal, 8, 9)
		if err != nil {
			return fmt.Errorf("%s gives %q the mode %q; build the bundle again", ManifestFile, file, octal)
		}
		if err := os.Chmod(filepath.Join(home, file), fs.FileMode(mode)); err != nil {
			return err
		}
	}
	return nil
}
