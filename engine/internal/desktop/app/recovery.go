package app

import (
	"path"
	"regexp"
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// runningSign is what an application writes into its settings while it runs, and takes out when it quits.
// If it finds the sign at a start, it offers to recover from a crash.
type runningSign struct {
	pattern           *regexp.Regexp
	replacement, note string
}

// runningSigns is by the name of the file.
var runningSigns = map[string]runningSign{
	"registrymodifications.xcu": {
		pattern: regexp.MustCompile(`(?s)<item oor:path="/org\.openoffice\.Office\.Recovery/RecoveryList[^"]*"(?:/>|>.*?</item>)\r?\n?`),
		note:    "LibreOffice's list of documents to recover is cut from its settings, so that it does not start in Document Recovery.",
	},
	"Preferences": {
		pattern: regexp.MustCompile(`"exit_type":"Crashed"`), replacement: `"exit_type":"Normal"`,
		note: "Chromium's settings say that it was closed normally, so that it does not offer to restore pages.",
	},
}

// WithoutRecovery gives a file's content without the signs of a running application, and a sentence that says so.
// Both are empty if the file has no such sign.
func WithoutRecovery(name string, source tree.Source) (content []byte, note string, err error) {
	sign, isKnown := runningSigns[path.Base(name)]
	if !isKnown {
		return nil, "", nil
	}
	settings, err := source.Read(MaxSeedFileBytes)
	if err != nil || !sign.pattern.Match(settings) {
		return nil, "", err
	}
	return sign.pattern.ReplaceAllLiteral(settings, []byte(sign.replacement)), sign.note, nil
}

func (s *State) withoutRecovery(file tree.Entry) (tree.Source, error) {
	content, note, err := WithoutRecovery(file.Path, file.Source)
	if note == "" {
		return file.Source, err
	}
	// The seed is not yet set while it is being shipped. Later checkpoints are cut too, but do not ship.
	if s.Seed == nil && !slices.Contains(s.Limitations, note) {
		s.limit("%s", note)
	}
	return tree.Bytes(content), nil
}
