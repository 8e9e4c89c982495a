package probe

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/lock"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/manifest"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/packages"
)

// hideHostPackages has a Python server start in an empty virtual environment, so that it
// cannot import what happens to be installed here. A script that starts Python finds it on PATH.
func hideHostPackages(ctx context.Context, launch *manifest.Launch, scratch string) error {
	interpreter, isDirect := launch.Command, manifest.IsPython(launch.Command)
	if !isDirect {
		interpreter = "python3"
	}
	found, err := exec.LookPath(interpreter)
	if err != nil || filepath.Base(launch.Command) == "uv" || filepath.Base(launch.Command) == "uvx" {
		return nil // Starting the server tells whether the interpreter was needed, and uv has environments of its own.
	}
	folder := filepath.Join(scratch, "python")
	if said, err := exec.CommandContext(ctx, found, "-I", "-m", "venv", "--without-pip", folder).CombinedOutput(); err != nil {
		return fmt.Errorf("%s cannot make the empty environment that hides this machine's packages from the server (%w); "+
			"install its venv module, or allow host-packages:\n%s", found, err, said)
	}
	programs := filepath.Join(folder, "bin")
	if runtime.GOOS == "windows" {
		programs = filepath.Join(folder, "Scripts")
	}
	if isDirect {
		launch.Command = filepath.Join(programs, "python")
	}
	if launch.Env["PATH"] == "" {
		launch.Env["PATH"] = programs + string(filepath.ListSeparator) + os.Getenv("PATH")
	}
	return nil
}

// wheelsMismatch says why the wheels from a lock cannot load in this Python, or is nil.
func wheelsMismatch(ctx context.Context, launch manifest.Launch) error {
	var wheels packages.Wheels
	for _, folder := range filepath.SplitList(launch.Env["PYTHONPATH"]) {
		content, _ := os.ReadFile(filepath.Join(folder, packages.WheelsFile))
		_ = json.Unmarshal(content, &wheels) // A bundle that was not made from a lock has no such file.
	}
	if here := lock.Platform(thisPlatform + "-" + thisCPU); wheels.Platforms != nil && !slices.Contains(wheels.Platforms, here) {
		return fmt.Errorf("the bundle's wheels are for %s, and this machine is %s; %w", lock.Join(wheels.Platforms), here, ErrOtherPlatform)
	}
	if wheels.OnlyPython == "" {
		return nil
	}
	said, err := exec.CommandContext(ctx, launch.Command, "--version").Output()
	if err != nil || strings.HasPrefix(string(said), "Python "+wheels.OnlyPython+".") {
		return nil
	}
	return fmt.Errorf("the server did not start: its wheels load in Python %s only, and the command starts %s; "+
		"put that version first on PATH, or choose the wheels for this one", wheels.OnlyPython, strings.TrimSpace(string(said)))
}
