package view

import "github.com/agentpack/rules_agentpack/engine/internal/files/tree"

// DetectText is Detect for a caller that asks only whether a file of this size
// is text, and in which encoding. Past a small size it streams, and parses nothing.
func DetectText(source tree.Source, size int64) (Kind, error) {
	if size < nulWindow {
		return Detect("", source)
	}
	return detectStream(source)
}
