package mcpb

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/manifest"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/project"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/python"
)

var plainWord = regexp.MustCompile(`^[\w.+!-]+$`)

// addOwnMetadata stands in for the installation of a Python project that is a package, whose
// code may ask importlib.metadata for its own version and fail without an answer.
func (b *bundle) addOwnMetadata(files *tree.Plan) error {
	entry, _ := files.Get("pyproject.toml")
	content, _ := entry.Source.Read(manifest.MaxSize) // Packing reports a file that cannot be read.
	described, err := project.Parse("pyproject.toml", content)
	if err != nil || !described.IsPackage {
		return nil //nolint:nilerr // What describes no package needs no metadata.
	}
	version := cmp.Or(described.PythonVersion, b.manifest.Version)
	if !plainWord.MatchString(described.Name) || !plainWord.MatchString(version) {
		return nil
	}
	folder, err := b.wheelFolder()
	if err != nil {
		return err
	}
	name := strings.ReplaceAll(python.NormalName(described.Name), "-", "_") + "-" + strings.ReplaceAll(version, "-", "_")
	metadata := fmt.Sprintf("Metadata-Version: 2.1\nName: %s\nVersion: %s\n", described.Name, version)
	return files.Add(path.Join(folder, name+".dist-info", "METADATA"), tree.Text(metadata), "the project's own metadata")
}
