package cli

import (
	"github.com/spf13/cobra"

	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/packages"
)

// addLockFlags adds --from-lock and its details. What it returns gives nil if none of them was used.
func addLockFlags(cmd *cobra.Command) func() (*packages.Wanted, error) {
	var wanted packages.Wanted
	flags := cmd.Flags()
	fromLock := flags.Bool("from-lock", false, "take the server's packages from its lock file, and not from what is installed")
	flags.StringVar(&wanted.Lock, "lock", "", "like --from-lock, with this `FILE` as the lock")
	flags.StringVar(&wanted.PythonVersion, "python-version", "", "choose wheels for Python `VERSION` (default that of .python-version)")
	flags.StringArrayVar(&wanted.Extras, "extra", nil, "also take the Python project's optional dependencies called `NAME` (repeatable)")
	flags.StringArrayVar(&wanted.Platforms, "platform", nil, "take packages for `PLATFORM`, such as darwin-arm64 (repeatable; default the manifest's)")
	flags.StringVar(&wanted.Registry, "registry", "", "ask the npm registry or Python index at `URL` first")
	flags.StringArrayVar(&wanted.Archives, "archives", nil, "use the tarballs or wheels at `PATH`, a file or a folder, before any download (repeatable)")
	return func() (*packages.Wanted, error) {
		if *fromLock || wanted.Lock != "" {
			return &wanted, nil
		}
		for _, name := range []string{"python-version", "extra", "platform", "registry", "archives"} {
			if flags.Changed(name) {
				return nil, usagef("--%s is about the packages of a lock file; add --from-lock", name)
			}
		}
		return nil, nil
	}
}
