package capture

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// checker keeps the first fault. It looks at the values that later steps build
// paths from or branch on; the types have been checked on reading.
type checker struct{ err error }

func (c *checker) require(holds bool, format string, args ...any) {
	if !holds && c.err == nil {
		c.err = fmt.Errorf(format, args...)
	}
}

func (c *checker) oneOf(member, value string, allowed ...string) {
	c.require(slices.Contains(allowed, value), "%s is %q, which is not supported (known: %s)", member, value, strings.Join(allowed, ", "))
}

func (c *checker) absolute(member string, paths ...string) {
	for _, name := range paths {
		c.require(path.IsAbs(name), "%s holds %q, which is not an absolute path", member, name)
	}
}

// walked checks a path that came from walking a tree, which must therefore be clean.
func (c *checker) walked(member, name string) {
	c.absolute(member, name)
	c.require(path.Clean(name) == name, `%s holds %q, which has an empty, "." or ".." part`, member, name)
}

func (c *checker) digest(member, digits string) {
	_, err := tree.ParseSum(digits)
	c.require(err == nil && !strings.Contains(digits, ":"), "%s holds %q, which is not a SHA-256 of 64 lowercase hex digits", member, digits)
}

func validate(result *Result) error {
	var c checker
	c.oneOf("host.platform", result.Host.Platform, "linux")
	c.walked("host.home", result.Host.Home)
	c.require(result.Host.Home != "/", "host.home is the root folder; record under an account with a home folder of its own")
	c.application(&result.Application)
	c.state(&result.State)
	return c.err
}

func (c *checker) application(app *Application) {
	c.require(len(app.Argv) > 0, "application.argv is empty")
	c.absolute("application.executable.path", app.Executable.Path)
	for _, directory := range app.StateDirectories {
		c.absolute("application.state_directories", directory.Path)
	}
	c.oneOf("application.package.kind", app.Package.Kind, "deb", "snap", "flatpak", "appimage", "unknown")
	for _, repository := range app.Package.AptRepositories {
		if key := repository.SigningKey; key != nil {
			c.digest("signing_key.sha256", key.SHA256)
		}
	}
	if file := app.Package.PackageFile; file != nil {
		c.digest("package_file.sha256", file.SHA256)
		c.require(!slices.Contains([]string{"", ".", ".."}, file.Name) && !strings.ContainsAny(file.Name, "/\x00"),
			"package_file.name is %q, which is not a file name", file.Name)
	}
}

func (c *checker) state(state *State) {
	c.require(len(state.Roots) > 0, "state.roots is empty")
	c.require(len(state.Checkpoints) > 0, "state.checkpoints is empty")
	c.absolute("state.content_roots", state.ContentRoots...)
	c.absolute("state.state_directories", state.StateDirectories...)
	c.absolute("state.excluded", state.Excluded...)
	for _, selected := range state.SelectedPaths {
		c.absolute("state.selected_paths", selected.Path, selected.Physical)
	}
	for _, omission := range state.OmittedContent {
		c.walked("state.omitted_content", omission.Path)
	}
	for i, checkpoint := range state.Checkpoints {
		member := fmt.Sprintf("state.checkpoints[%d]", i)
		c.require(i > 0 || len(checkpoint.Changes) == 0, "%s has changes, although it is the baseline", member)
		for _, retained := range checkpoint.Retained {
			c.walked(member, retained.Path)
			c.digest(member, retained.SHA256)
		}
		for _, change := range checkpoint.Changes {
			c.walked(member, change.Path)
			c.oneOf("a change's kind in "+member, change.Kind, "created", "deleted", "type_changed", "modified")
			c.facts(member, change.Before)
			c.facts(member, change.After)
		}
	}
}

func (c *checker) facts(member string, facts *Facts) {
	if facts == nil {
		return
	}
	c.oneOf("a file's type in "+member, facts.Type, "file", "directory", "symlink", "other")
	c.require(facts.Mode >= 0 && facts.Mode <= 0o7777, "%s holds the mode %d, which is out of range", member, facts.Mode)
	if facts.SHA256 != nil {
		c.digest(member, *facts.SHA256)
	}
}
