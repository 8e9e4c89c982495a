package build

import (
	"os"

	"github.com/agentpack/rules_agentpack/engine/internal/store"
)

// statOf has only the modification time to go by, as Go reads no change time here.
func statOf(path string, followLink bool) (store.Stat, error) {
	stat := os.Lstat
	if followLink {
		stat = os.Stat
	}
	info, err := stat(path)
	if err != nil {
		return store.Stat{}, err
	}
	modified := info.ModTime().UnixNano()
	return store.Stat{Size: info.Size(), Modified: modified, Changed: modified, Mode: int64(info.Mode())}, nil
}

// statBelow visits the stats of names in dir.
func statBelow(dir string, names []string, visit func(store.Stat)) error {
	for _, name := range names {
		stat, err := statOf(dir+"/"+name, false)
		if err != nil {
			return err
		}
		visit(stat)
	}
	return nil
}
