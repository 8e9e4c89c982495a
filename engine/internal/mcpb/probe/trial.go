package probe

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/files/disk"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/manifest"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/packages"
)

// startInPlace starts the server in the project's folder, with what is installed there.
func (in *initializer) startInPlace(ctx context.Context, m *manifest.Manifest) (*Outcome, error) {
	folder, err := filepath.Abs(in.folder)
	if err != nil {
		return nil, err
	}
	launch, err := m.Expand(m.LaunchOn(thisPlatform), hostVariables(folder), in.UserConfig)
	if err != nil {
		return nil, in.withAdvice(ctx, err)
	}
	for _, own := range []string{".venv/bin/python", ".venv/Scripts/python.exe"} {
		if own = filepath.Join(folder, own); manifest.IsPython(launch.Command) && disk.IsFile(own) {
			launch.Command = own
		}
	}
	in.Progress("starting the server")
	outcome, err := ask(ctx, launch, in.Timeout)
	return outcome, in.withAdvice(ctx, err)
}

// startFromLock starts the server from a bundle that is packed for this machine alone.
func (in *initializer) startFromLock(ctx context.Context, m *manifest.Manifest) (*Outcome, error) {
	scratch, err := os.MkdirTemp("", "agentpack-mcpb-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	wanted := *in.FromLock
	wanted.Platforms = []string{thisPlatform + "-" + thisCPU}
	edits := []manifest.Edit{{Path: []string{"compatibility", "platforms"}, Value: []string{thisPlatform}}}
	if command := m.LaunchOn(thisPlatform).Command; m.Server.Type == "python" && manifest.IsPython(command) && !strings.Contains(command, "/") {
		meant := cmp.Or(wanted.PythonVersion, m.Meta.Choices.PythonVersion, packages.PinnedPython(in.folder, cmp.Or(wanted.Lock, packages.LockOf(in.folder, true))))
		if command, wanted.PythonVersion = localPython(ctx, command, meant); wanted.PythonVersion == "" {
			return nil, fmt.Errorf("cannot start the server, as %s is not on PATH; install Python %s%s", command, meant, in.unlessUpdating(", or add --no-start"))
		}
		edits = append(edits, manifest.Edit{Path: []string{"compatibility", "runtimes", "python"}, Value: "*"},
			manifest.Edit{Path: []string{"server", "mcp_config", "command"}, Value: command})
	}
	// The trial is thrown away, so what it holds leaks nowhere.
	options := mcpb.PackOptions{Output: filepath.Join(scratch, "trial.mcpb"), FromLock: &wanted, NoCompile: in.NoCompile, Progress: in.Progress}
	options.Options = mcpb.Options{Store: true, AllowSecrets: tree.Patterns{"**"}, Findings: in.quietFindings()}
	if options.Manifest, err = manifest.Apply(m.Text, edits...); err != nil {
		return nil, err
	}
	in.Progress("packing a trial bundle from the lock")
	if _, err := mcpb.Pack(ctx, in.folder, options); err != nil {
		if wanted.PythonVersion != "" && ctx.Err() == nil {
			err = fmt.Errorf("%w\nThe trial was for this machine's Python %s; put another first on PATH%s", err, wanted.PythonVersion, in.unlessUpdating(", or add --no-start"))
		}
		return nil, err
	}
	bundle, err := mcpb.Open(options.Output, mcpb.DefaultMaxSize)
	if err != nil {
		return nil, err
	}
	defer bundle.Close()
	in.Progress("starting the server")
	_, outcome, err := start(ctx, bundle, in.Options)
	return outcome, in.withAdvice(ctx, err)
}

// localPython prefers an interpreter of the version that the bundle is meant for. Any other lists the same tools.
func localPython(ctx context.Context, command, meant string) (interpreter, version string) {
	version = versionOf(ctx, command)
	short := strings.Join(strings.Split(meant+"..", ".")[:2], ".")
	if version != short && versionOf(ctx, "python"+short) == short {
		return "python" + short, meant
	} else if version == short {
		return command, meant
	}
	return command, version
}

func (in *initializer) unlessUpdating(advice string) string {
	if in.Update {
		return ""
	}
	return advice
}

var keyName = regexp.MustCompile(`\b[A-Z][A-Z0-9_]*_(KEY|TOKEN|SECRET|PASSWORD|PAT)\b`)

// withAdvice adds to a server's failure the flags that may mend it, and hides the secrets that it was given.
func (in *initializer) withAdvice(ctx context.Context, err error) error {
	if err == nil || ctx.Err() != nil {
		return err
	}
	said := err.Error()
	for _, value := range in.Secrets {
		if len(value) >= shortestSecret {
			said = strings.ReplaceAll(said, value, "***")
		}
	}
	var advice []string
	if in.FromLock == nil {
		advice = append(advice, "If its packages are not installed, add --from-lock.")
	}
	if in.Update {
		advice = append(advice, "Give an option its value with --user-config KEY=VALUE.")
	} else {
		named := slices.DeleteFunc(text.Unique(keyName.FindAllString(said, -1)), func(name string) bool { return in.Secrets[name] != "" })
		advice = append(advice, "If it needs a key, add --secret "+append(named, "VARIABLE")[0]+", and for another variable --env NAME=VALUE.",
			"If it needs arguments, as to serve on stdio, give them after --.", "--no-start writes the manifest without starting it.")
	}
	return fmt.Errorf("%s\n%s", said, strings.Join(advice, "\n"))
}
