package runner

import (
	"os"

	"github.com/agentpack/rules_agentpack/engine/internal/runner/cache"
)

// statOf has only the modification time to go by, as Go reads no change time here.
func statOf(path string, followLink bool) (cache.Stat, error) {
	stat := os.Lstat
	if followLink {
		stat = os.Stat
	}
	info, err := stat(path)
	if err != nil {
		return cache.Stat{}, err
	}
	modified := info.ModTime().UnixNano()
	return cache.Stat{Size: info.Size(), Modified: modified, Changed: modified, Mode: int64(info.Mode())}, nil
}
