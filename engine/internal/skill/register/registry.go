// Package register installs skills for one user. A host's skills folder gets a
// link to a generation: a copy in the state folder that is named by its digest
// and never edited. Only Collect deletes one. Anything else at a link's path is left alone.
package register

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/agentpack/rules_agentpack/engine/internal/files/disk"
	"github.com/agentpack/rules_agentpack/engine/internal/skill/agent"
	"github.com/agentpack/rules_agentpack/engine/internal/skill/statedir"
)

// Hosts are those that skills can be registered for. Claude Desktop loads none itself, but the
// server of an instructions bundle follows the skill of its name (instructions/server/library.mjs).
var Hosts = []agent.Host{agent.Codex, agent.ClaudeCode, agent.ClaudeDesktop}

// Registry is the skills of one host.
type Registry struct {
	host   agent.Host
	folder string       // where the host looks, as the user spells it
	state  statedir.Dir // with links resolved
}

// Open finds the host's skills folder, and writes nothing.
func Open(dir statedir.Dir, h agent.Host) (*Registry, error) {
	folder, err := skillsFolder(dir, h)
	if err != nil {
		return nil, err
	}
	return &Registry{host: h, folder: folder, state: statedir.Dir(disk.FollowLinks(string(dir)))}, nil
}

func skillsFolder(dir statedir.Dir, h agent.Host) (string, error) {
	switch h {
	case agent.ClaudeDesktop:
		return dir.Path("desktop", "skills"), nil
	case agent.GeminiCLI:
		return "", errors.New("gemini-cli reads the skills that are registered for codex; pass --host codex")
	}
	if chosen := os.Getenv("CLAUDE_CONFIG_DIR"); h == agent.ClaudeCode && chosen != "" {
		return filepath.Abs(filepath.Join(chosen, "skills"))
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("cannot find the skills folder: %w", err)
	}
	if h == agent.ClaudeCode {
		return filepath.Abs(filepath.Join(home, ".claude", "skills"))
	}
	return filepath.Abs(filepath.Join(home, ".agents", "skills"))
}

func (r *Registry) link(name string) string { return filepath.Join(r.folder, name) }
