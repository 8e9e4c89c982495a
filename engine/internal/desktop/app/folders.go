package app

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// declareFolders notes the empty folders of the seed, which Bazel cannot carry as inputs.
func (a *App) declareFolders(written []string) error {
	for _, folder := range written {
		cleaned := norm.NFC.String(strings.TrimSuffix(strings.TrimPrefix(folder, "~/"), "/"))
		if err := tree.CheckPath(cleaned); err != nil {
			return fmt.Errorf("`folders`: %w", err)
		} else if !canOwn(cleaned) || cleaned == "~" {
			return fmt.Errorf("`folders` has %q, which the whole desktop shares; name a folder of the application's own", folder)
		}
		for place := cleaned; place != "."; place = path.Dir(place) {
			if file, isFile := a.Seed.Get(place); isFile {
				return fmt.Errorf("`folders` has %q, but %s makes %s a file; remove one of them", folder, file.Origin, place)
			}
		}
		a.Folders = append(a.Folders, cleaned)
	}
	slices.Sort(a.Folders)
	a.Folders = slices.Compact(a.Folders)
	return nil
}
