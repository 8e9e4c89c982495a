package app

import (
	"path"
	"regexp"
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// libreOfficeSettings is the file of a LibreOffice profile that holds every changed setting.
const libreOfficeSettings = "registrymodifications.xcu"

// recoveryItem matches one entry of the list of open documents. LibreOffice writes
// the list while it runs and clears it when it quits. If it finds the list at a
// start, it shows Document Recovery in place of its main window.
var recoveryItem = regexp.MustCompile(`(?s)<item oor:path="/org\.openoffice\.Office\.Recovery/RecoveryList[^"]*"(?:/>|>.*?</item>)\r?\n?`)

const recoveryNote = "LibreOffice's list of documents to recover is cut from its settings, so that it does not start in Document Recovery."

// withoutRecoveryList returns the content of any file but LibreOffice's settings as it is.
func (s *State) withoutRecoveryList(file tree.Entry) (tree.Source, error) {
	if path.Base(file.Path) != libreOfficeSettings {
		return file.Source, nil
	}
	settings, err := file.Source.Read(MaxSeedFileBytes)
	if err != nil || !recoveryItem.Match(settings) {
		return file.Source, err
	}
	// The seed is not yet set while it is being shipped. Later checkpoints are cut too, but do not ship.
	if s.Seed == nil && !slices.Contains(s.Limitations, recoveryNote) {
		s.limit("%s", recoveryNote)
	}
	return tree.Bytes(recoveryItem.ReplaceAll(settings, nil)), nil
}
