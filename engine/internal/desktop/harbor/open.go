package harbor

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/agentpack/rules_agentpack/engine/internal/desktop/app"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/collected"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/snapshot"
)

// WithSeed calls use with the seed of a dataset's task, which is named by its verify.py and its environment.
func WithSeed(script, env string, use func(snapshot.Home) error) error {
	taskFolder := filepath.Dir(filepath.Dir(script))
	folder := filepath.Join(taskFolder, "environment", "app")
	// Prebuilt images lie beside the tasks, or beside their splits.
	for _, dataset := range []string{"..", "../.."} {
		if _, err := os.Stat(folder); err != nil {
			folder = filepath.Join(taskFolder, dataset, imagesFolder, env, "app")
		}
	}
	var manifest app.Manifest
	data, err := os.ReadFile(filepath.Join(folder, app.ManifestFile))
	if err == nil {
		err = json.Unmarshal(data, &manifest)
	}
	if err != nil {
		return fmt.Errorf("the seed of %s cannot be found: %w; name the whole dataset, or the bundle", taskFolder, err)
	}
	seed := manifest.Home(new(tree.Plan))
	// Earlier datasets hold the seed as a folder, or not at all if it is empty.
	unpacked := filepath.Join(folder, app.SeedFolder)
	if _, err := os.Stat(unpacked); err == nil {
		if seed.Files, err = tree.ReadFolder(unpacked); err != nil {
			return err
		}
	} else if _, err := os.Stat(unpacked + ".tar"); err == nil {
		archive, err := collected.Open(unpacked + ".tar")
		if err != nil {
			return err
		}
		defer archive.Close()
		seed.Files = archive.Home.Files
	}
	return withStart(taskFolder, seed, use)
}
