package probe

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/manifest"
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
