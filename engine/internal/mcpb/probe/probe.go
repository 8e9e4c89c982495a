// Package probe installs a bundle in a scratch folder, starts its server as a
// host would, and holds the server's tools and prompts to the manifest.
package probe

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/files/disk"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/format/unpack"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/manifest"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/native"
)

// Options is what the host's user would provide.
type Options struct {
	UserConfig map[string][]string
	Timeout    time.Duration // for starting and listing the tools
	Findings   *finding.List
}

// Outcome is what a server that agrees with its manifest said.
type Outcome struct {
	Server   string   `json:"server"`
	Version  string   `json:"version"`
	Protocol string   `json:"protocol"`
	Tools    []string `json:"tools"`
	Prompts  []string `json:"prompts"`
	Warnings []string `json:"warnings"`

	tools   []tool // In the server's order.
	prompts []prompt
}

// ErrOtherPlatform reports a bundle that is not for this machine.
var ErrOtherPlatform = errors.New("try it there")

var (
	thisPlatform = strings.Replace(runtime.GOOS, "windows", manifest.Windows, 1)
	thisCPU      = strings.Replace(runtime.GOARCH, "amd64", "x64", 1)
)

// Run tries the bundle. It runs the bundle's code, with the caller's rights.
func Run(ctx context.Context, bundle *mcpb.Reader, options Options) (*Outcome, error) {
	m, outcome, err := start(ctx, bundle, options)
	if err != nil {
		return nil, err
	}
	outcome.compareTools(m, options.Findings)
	outcome.comparePrompts(m, options.Findings)
	outcome.Warnings = options.Findings.Warnings()
	return outcome, options.Findings.Err()
}

func start(ctx context.Context, bundle *mcpb.Reader, options Options) (*manifest.Manifest, *Outcome, error) {
	m, err := bundle.Manifest()
	if err != nil {
		return nil, nil, err
	}
	if !m.RunsOn(thisPlatform) {
		return nil, nil, fmt.Errorf("the bundle is for %s, and this machine is %s; %w", strings.Join(m.Platforms(), " and "), thisPlatform, ErrOtherPlatform)
	}
	outcome, err := installAndAsk(ctx, bundle, m, options)
	return m, outcome, err
}

func installAndAsk(ctx context.Context, bundle *mcpb.Reader, m *manifest.Manifest, options Options) (*Outcome, error) {
	scratch, err := os.MkdirTemp("", "agentpack-mcpb-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	// The space is there because it is in the real place, "Application Support".
	installed, err := filepath.Abs(filepath.Join(scratch, "installed bundle"))
	if err != nil {
		return nil, err
	}
	launch, err := m.Expand(m.LaunchOn(thisPlatform), hostVariables(installed), options.UserConfig)
	if err != nil {
		return nil, err
	}
	if _, err := bundle.Unpack(ctx, installed, false); err != nil {
		return nil, err
	}
	if own := filepath.Join(installed, launch.Command); filepath.IsLocal(launch.Command) && disk.IsFile(own) {
		launch.Command = own
	}
	isPython := manifest.IsPython(launch.Command)
	bringsPython := isPython && strings.HasPrefix(launch.Command, installed)
	hidesPackages := (isPython || m.Server.Type == "python") && !bringsPython && !options.Findings.Allows(finding.HostPackages)
	if hidesPackages {
		if err := hideHostPackages(ctx, &launch, filepath.Dir(installed)); err != nil {
			return nil, err
		}
	}
	outcome, err := ask(ctx, launch, options.Timeout)
	if err != nil && isPython {
		if mismatch := wheelsMismatch(ctx, launch); mismatch != nil {
			return nil, mismatch
		}
	}
	if err != nil && hidesPackages && strings.Contains(err.Error(), "ModuleNotFoundError") {
		options.Findings.Add(finding.HostPackages, "the server imports a module that is not in its bundle, and its users need not have this machine's packages; "+
			`pack from a lock file, or use the server type "uv"`)
	}
	if cpu := foreignCPU(launch.Command); err != nil && cpu != "" {
		err = fmt.Errorf("the command is built for %s, and this machine is %s; %w", cpu, runtime.GOARCH, ErrOtherPlatform)
	}
	return outcome, err
}

// foreignCPU is the CPU of a program that is built for this system, but not for this machine.
func foreignCPU(program string) string {
	head, _ := unpack.Head(tree.File(program), native.HeadSize)
	if binary := native.Identify(head); binary.Platform == thisPlatform && binary.Architecture != "x86" && !strings.Contains(binary.Architecture, thisCPU) {
		return binary.Architecture
	}
	return ""
}

func hostVariables(installed string) map[string]string {
	home, err := os.UserHomeDir()
	if err != nil {
		home = filepath.Dir(installed)
	}
	separator := string(filepath.Separator)
	return map[string]string{
		"__dirname": installed, "pathSeparator": separator, "/": separator, "HOME": home,
		"DESKTOP": filepath.Join(home, "Desktop"), "DOCUMENTS": filepath.Join(home, "Documents"), "DOWNLOADS": filepath.Join(home, "Downloads"),
	}
}
