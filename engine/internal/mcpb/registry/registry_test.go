package registry

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyTheFilesOfReleasesAreListed(t *testing.T) {
	for address, taken := range map[string]bool{
		"https://github.com/me/notes/releases/download/v1/notes.mcpb":     true,
		"https://www.GitHub.com/me/notes/releases/download/v1/notes.mcpb": true,
		"https://gitlab.com/a/b/notes/-/releases/v1/downloads/notes.mcpb": true,
		"https://gitlab.com/a/mcp-notes/-/package_files/12/download":      true,
		"https://gitlab.com/a/notes/-/package_files/12/download":          false,
		"https://example.com/me/notes/releases/download/v1/notes.mcpb":    false,
		"https://github.com/me/notes/raw/main/notes.mcpb":                 false,
		"https://github.com/me/notes/releases/latest/download/notes.mcpb": false,
		"https://github.com/me/notes/releases/download/a%2Fv1/notes.mcpb": false,
		"https://github.com:443/me/notes/releases/download/v1/notes.mcpb": false,
		"https://me@github.com/me/notes/releases/download/v1/notes.mcpb":  false,
		"http://github.com/me/notes/releases/download/v1/notes.mcpb":      false,
		"https://gitlab.com/a/notes/releases/download/v1/notes.mcpb":      false,
	} {
		assert.Equal(t, taken, check("com.example/notes", "d", address) == nil, address)
	}
}
