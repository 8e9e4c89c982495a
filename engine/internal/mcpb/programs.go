package mcpb

import (
	_ "embed"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action"
	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/lock"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/manifest"
)

//go:embed choose_cpu.sh
var chooseCPU []byte

// programs is the `binaries` attribute, once its files have been placed.
type programs struct {
	declared map[string]string // From a path in the bundle to its system, or its system and CPU.
	commands map[string]string // From a system to the path that is started there.
}

// placePrograms puts each binary at server/PLATFORM/NAME. The rule sends each in a
// file set of its own, called "binary " and its platform.
func placePrograms(request *action.Request, name string, files *tree.Plan) (programs, error) {
	placed := programs{map[string]string{}, map[string]string{}}
	bySystem := map[string][]string{}
	for _, set := range request.Sets {
		platform, isBinary := strings.CutPrefix(set.ID, "binary ")
		if !isBinary {
			continue
		}
		if _, err := lock.ParsePlatforms([]string{platform}, nil); err != nil {
			return placed, fmt.Errorf("binaries: %w", err)
		}
		system, file := lock.Platform(platform).System(), path.Join("server", platform, path.Base(name))
		if system == manifest.Windows {
			file += ".exe"
		}
		if err := files.Add(file, set.Inputs[0].Source(), set.Inputs[0].Name); err != nil {
			return placed, err
		}
		placed.declared[file], placed.commands[system], bySystem[system] = platform, file, append(bySystem[system], platform)
	}
	for _, system := range slices.Sorted(maps.Keys(bySystem)) {
		if len(bySystem[system]) == 1 {
			continue
		} else if system == manifest.Windows || slices.Contains(bySystem[system], system) {
			return placed, fmt.Errorf("binaries has %s, between which nothing can choose; keep one (Windows runs x64 programs on either CPU)",
				strings.Join(bySystem[system], " and "))
		}
		placed.commands[system] = path.Join("server", system, path.Base(name))
		if err := files.Add(placed.commands[system], tree.Bytes(chooseCPU), "the script that chooses a CPU"); err != nil {
			return placed, err
		}
	}
	return placed, nil
}

// fields is what a manifest says of the programs, unless attributes say otherwise.
func (p programs) fields() map[string]any {
	systems := slices.Sorted(maps.Keys(p.commands))
	platforms, overrides := []any{systems[0]}, map[string]any{}
	for _, system := range systems[1:] {
		platforms, overrides[system] = append(platforms, system), map[string]any{"command": manifest.Dirname + "/" + p.commands[system]}
	}
	server := map[string]any{"type": "binary", "entry_point": p.commands[systems[0]]}
	if len(overrides) > 0 {
		server["mcp_config"] = map[string]any{"platform_overrides": overrides}
	}
	return map[string]any{"server": server, "compatibility": map[string]any{"platforms": platforms}}
}

// checkDeclaredPrograms holds each of `binaries` to the platform that it was given for.
func (b *bundle) checkDeclaredPrograms(binaries []BinaryFile) {
	for _, binary := range binaries {
		declared := lock.Platform(b.programs[binary.Path])
		if declared != "" && (declared.System() != binary.Platform || !strings.Contains(binary.Architecture, declared.CPU())) {
			at, _ := b.search(binary.Path)
			b.Findings.Notef(finding.CommandWrongPlatform, "binaries has %s for %s, but it is built for %s", b.entries[at].Origin, declared, binary.Binary)
		}
	}
}
