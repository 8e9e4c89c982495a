package cli

import (
	"bytes"
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/agentpack/rules_agentpack/engine/internal/files/disk"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/registry"
)

func mcpbServerJSONCommand(term *terminal) *cobra.Command {
	var release registry.Release
	cmd := &cobra.Command{
		Use:   "server-json BUNDLE --url URL",
		Short: "Write the server.json that lists a bundle in the MCP registry",
		Long: "Write the server.json that lists a bundle in the MCP registry, with the bundle's version and SHA-256.\n" +
			"Sign the bundle first, since that changes its hash. A file that is there is updated, and keeps its other fields.",
		Args: cobra.ExactArgs(1),
	}
	flags := cmd.Flags()
	flags.StringVar(&release.URL, "url", "", "the `URL` at which you publish the bundle; {version} stands for its version")
	flags.StringVar(&release.Name, "name", "", "the server's `NAME` in the registry, such as io.github.USER/SERVER (default the file's)")
	flags.StringVar(&release.Description, "description", "", "a `TEXT` of up to 100 characters (default the file's, else the manifest's)")
	output := flags.StringP("out", "o", "server.json", "the `FILE` to write or update")
	_ = cmd.MarkFlagRequired("url") // The call fails only for a flag that does not exist.
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		reader, err := mcpb.Open(args[0], math.MaxInt64)
		if err != nil {
			return err
		}
		defer reader.Close()
		if release.Manifest, err = reader.Manifest(); err != nil {
			return err
		}
		if release.Sum, err = tree.File(args[0]).Sum(); err != nil {
			return err
		}
		if err := disk.CheckReplaceable(*output, "a server.json", isServerJSON); err != nil {
			return err
		}
		earlier, err := os.ReadFile(*output)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		content, err := registry.ServerJSON(earlier, release)
		if err != nil {
			return err
		}
		if _, err := disk.Publish(cmd.Context(), tree.Artifact{File: tree.Bytes(content)}, disk.FollowLinks(*output), disk.Options{Sync: true, Replace: true}); err != nil {
			return err
		}
		return term.result(map[string]any{"path": *output, "version": release.Manifest.Version, "file_sha256": release.Sum.Hex()}, func() {
			term.linef("wrote %s for version %s, with fileSha256 %s", *output, release.Manifest.Version, release.Sum.Hex())
		})
	}
	return cmd
}

// isServerJSON keeps --out from editing a package.json or a manifest, which have a name and a version too.
func isServerJSON(path string) bool {
	content, _ := os.ReadFile(path)
	return filepath.Base(path) == "server.json" || bytes.Contains(content, []byte("/server.schema.json"))
}
