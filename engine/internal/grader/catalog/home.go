package catalog

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/grader"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/collected"
)

// Grade grades the home that a user names: a folder, or the archive that a Harbor
// trial collected. It refuses a folder that is plainly no home.
func Grade(ctx context.Context, t *grader.Task, home, reply string) (grader.Grade, error) {
	if info, err := os.Stat(home); err == nil && info.Mode().IsRegular() {
		return GradeArchive(ctx, t, home, reply)
	}
	grade, err := t.GradeFolder(ctx, home, reply)
	if err == nil && grade.Score == 0 {
		err = checkIsHome(home, t.Owned)
	}
	return grade, err
}

// GradeArchive grades the archive that a Harbor trial collected.
func GradeArchive(ctx context.Context, t *grader.Task, path, reply string) (grader.Grade, error) {
	archive, err := collected.Open(path)
	if errors.Is(err, collected.ErrBeyondLimits) {
		return t.Zero("that " + err.Error()), nil
	} else if err != nil {
		return grader.Grade{}, err
	}
	defer archive.Close()
	return t.Grade(ctx, grader.Attempt{Home: archive.Home, Reply: reply})
}

// signsOfAHome are in most homes, even one from which an agent has deleted all that the application owns.
var signsOfAHome = []string{".bashrc", ".cache", ".config", ".local", ".profile"}

// checkIsHome takes an empty folder for a home, as a copy of the owned paths is empty once they are deleted.
func checkIsHome(folder string, owned []string) error {
	entries, err := os.ReadDir(folder)
	if err != nil || len(entries) == 0 {
		return nil //nolint:nilerr // A home that the agent has closed keeps its 0.
	}
	var names []string
	for _, entry := range entries {
		leadsToOwned := func(path string) bool { return strings.HasPrefix(path+"/", entry.Name()+"/") }
		if slices.Contains(signsOfAHome, entry.Name()) || slices.ContainsFunc(owned, leadsToOwned) {
			return nil
		}
		names = append(names, entry.Name())
	}
	return fmt.Errorf("%s is not a home: it has %s, and nothing of the application's %s; name the folder that holds those",
		folder, text.List(names), text.List(text.Unique(owned)))
}
