package cli

import (
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/agentpack/rules_agentpack/engine/internal/files/download"
	"github.com/agentpack/rules_agentpack/engine/internal/runner/cache"
)

func downloadsBeside(store *cache.Store) download.Cache {
	return download.Cache(filepath.Join(filepath.Dir(store.Dir()), "downloads"))
}

// settleDownloads tells whatever a command downloads where the cache is, and how to show progress.
func (t *terminal) settleDownloads(cmd *cobra.Command, offline bool) {
	settings := download.Settings{Offline: offline, Progress: func(line string) { t.notef("%s", line) }}
	// An action under Bazel has no home folder, and Bazel's own cache keeps its result.
	if store, err := cache.Locate(t.cacheDir); err == nil {
		settings.CacheDir = string(downloadsBeside(store))
	}
	cmd.SetContext(download.WithSettings(cmd.Context(), settings))
}
