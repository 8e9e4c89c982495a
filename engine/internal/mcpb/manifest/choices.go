package manifest

import (
	"slices"
	"strings"
)

// ChoicesKey is the key in `_meta` of Choices.
const ChoicesKey = "io.github.agentpack"

// Choices says which packages of a lock the bundle takes, where the manifest's own fields cannot. Hosts do not read it.
type Choices struct {
	// Platforms has entries such as darwin-arm64, for the systems on which not every CPU is served.
	Platforms     []string `json:"platforms,omitempty"`
	PythonVersion string   `json:"python_version,omitempty"`
}

// LockPlatforms is Platforms, with its chosen CPUs in the place of a system that has some.
func (m *Manifest) LockPlatforms() (platforms []string) {
	for _, system := range m.Platforms() {
		chosen := slices.DeleteFunc(slices.Clone(m.Meta.Choices.Platforms), func(platform string) bool { return !strings.HasPrefix(platform, system+"-") })
		if len(chosen) == 0 {
			chosen = []string{system}
		}
		platforms = append(platforms, chosen...)
	}
	return platforms
}
