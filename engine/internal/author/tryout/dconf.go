package tryout

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/desktop/scrub"
	"github.com/agentpack/rules_agentpack/engine/internal/format/dconf"
)

const dconfDatabase = ".config/dconf/user"

// seededKeys is the bundle's dconf keys, with paths that lead into the scratch home.
func (c *computer) seededKeys() map[string]string {
	return moveKeys(c.bundle.Dconf, scrub.ComputerHome, c.desktop.Home)
}

func moveKeys(keys map[string]string, from, to string) map[string]string {
	// A path in GVariant text goes on with a slash, or ends at its string's quote.
	mover := strings.NewReplacer(from+"/", to+"/", from+"'", to+"'", from+`"`, to+`"`)
	moved := map[string]string{}
	for key, value := range keys {
		moved[key] = mover.Replace(value)
	}
	return moved
}

func readDconf(home string) (map[string]string, error) {
	database, err := os.ReadFile(filepath.Join(home, dconfDatabase))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return dconf.Keys(database)
}

// compileDconf writes the database of a home in which no dconf service runs.
func compileDconf(ctx context.Context, home string, keys map[string]string) error {
	if len(keys) == 0 {
		return nil
	}
	var keyFile strings.Builder
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		group, name := dconf.Split(key)
		fmt.Fprintf(&keyFile, "[%s]\n%s=%s\n", group, name, keys[key])
	}
	database := filepath.Join(home, dconfDatabase)
	folder := database + ".d"
	defer os.RemoveAll(folder)
	if err := errors.Join(os.MkdirAll(folder, 0o700), os.WriteFile(filepath.Join(folder, "keys"), []byte(keyFile.String()), 0o600)); err != nil {
		return err
	}
	return runDconf(ctx, os.Environ(), "compile", database, folder)
}

// restoreDconf is restore_dconf of agentpack_runtime.py. It goes through the dconf
// service, which keeps the database in memory and would undo a change to the file.
func (c *computer) restoreDconf(ctx context.Context) error {
	now, err := readDconf(c.desktop.Home)
	if err != nil {
		return err
	}
	seeded := c.seededKeys()
	for key := range now {
		if _, isSeeded := seeded[key]; !isSeeded && c.ownsKey(key) {
			err = errors.Join(err, runDconf(ctx, c.desktop.Env(), "reset", key))
		}
	}
	for key, value := range seeded {
		if now[key] != value {
			err = errors.Join(err, runDconf(ctx, c.desktop.Env(), "write", key, value))
		}
	}
	return err
}

func (c *computer) ownsKey(key string) bool {
	return slices.ContainsFunc(c.bundle.DconfOwned, func(owned string) bool {
		return key == owned || strings.HasSuffix(owned, "/") && strings.HasPrefix(key, owned)
	})
}

func runDconf(ctx context.Context, env []string, args ...string) error {
	cmd := exec.CommandContext(ctx, "dconf", args...)
	cmd.Env = append(env, "LC_ALL=C.UTF-8")
	if said, err := cmd.CombinedOutput(); errors.Is(err, exec.ErrNotFound) {
		return errors.New("the environment has dconf keys, and dconf is not on PATH; install it (apt install dconf-cli)")
	} else if err != nil {
		return fmt.Errorf("`dconf %s` failed (%w): %s", args[0], err, strings.TrimSpace(string(said)))
	}
	return nil
}
