package cli

import (
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// release is set by tools/release.
var release string

func versionCommand(term *terminal) *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the engine's version",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			version, platform := release, runtime.GOOS+"_"+runtime.GOARCH
			if info, ok := debug.ReadBuildInfo(); ok && version == "" {
				version = info.Main.Version
			}
			return term.result(map[string]string{"version": version, "go": runtime.Version(), "platform": platform}, func() {
				term.linef("agentpack %s %s %s", version, runtime.Version(), platform)
			})
		},
	}
}
