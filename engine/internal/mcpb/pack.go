package mcpb

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/files/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/ignore"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/manifest"
)

// Packed is the outcome of Pack.
type Packed struct {
	Path     string `json:"path"`
	Digest   string `json:"digest"`
	Size     int64  `json:"size"`
	Changed  bool   `json:"changed"`
	DryRun   bool   `json:"dry_run"`
	NextStep string `json:"next_step"`
	*Report
}

// Pack bundles a folder as the official packer does. With an empty output, the
// bundle is named after the folder and goes to the working directory.
func Pack(ctx context.Context, folder, output string, options Options, dryRun bool) (*Packed, error) {
	if output == "" {
		absolute, err := filepath.Abs(folder)
		if err != nil {
			return nil, err
		}
		output = filepath.Base(absolute) + ".mcpb"
	}
	before, err := previousOutput(output)
	if err != nil {
		return nil, err
	}
	options.commandLine = true
	b := &bundle{Options: options}
	if err := b.planFolder(folder, output); err != nil {
		return nil, err
	}
	result := b.result(ctx)
	var listing tree.Listing
	if dryRun {
		listing, err = result.Artifact.List()
	} else {
		listing, err = tree.Publish(ctx, result.Artifact, output, tree.Options{Sync: true, Replace: true})
	}
	if err != nil {
		return nil, err
	}
	return &Packed{
		Path: output, Digest: listing.Digest().String(), Size: b.size, Changed: listing.Digest() != before,
		DryRun: dryRun, NextStep: NextStep, Report: result.Report().(*Report),
	}, nil
}

// previousOutput returns the digest of the bundle that would be replaced, if
// any. Swapped arguments must not cost the user some other file.
func previousOutput(output string) (tree.Sum, error) {
	info, err := os.Stat(output)
	switch {
	case os.IsPathSeparator(output[len(output)-1]):
		return tree.Sum{}, fmt.Errorf("%s names a folder; name the .mcpb file to write", output)
	case errors.Is(err, fs.ErrNotExist):
		return tree.Sum{}, nil
	case err != nil:
		return tree.Sum{}, err
	case !info.Mode().IsRegular():
		return tree.Sum{}, fmt.Errorf("%s is a folder or a special file; name the .mcpb file to write", output)
	case info.Size() > 0 && !IsBundleName(output) && !isZip(output):
		return tree.Sum{}, fmt.Errorf("%s exists and is not a bundle; remove it or choose another name", output)
	}
	return tree.File(output).Sum()
}

// IsBundleName reports whether path has the present or the former suffix of a bundle.
func IsBundleName(path string) bool {
	extension := strings.ToLower(filepath.Ext(path))
	return extension == ".mcpb" || extension == ".dxt"
}

func (b *bundle) planFolder(folder, output string) error {
	if info, err := os.Stat(folder); err != nil || !info.IsDir() {
		return fmt.Errorf("%s is not a folder; name the one that holds %s", folder, manifest.FileName)
	}
	manifestText, err := readManifest(tree.File(filepath.Join(folder, manifest.FileName)))
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s has no %s; write one, or name the folder that holds it", folder, manifest.FileName)
	} else if err != nil {
		return err
	}
	ignoreFile, err := os.ReadFile(filepath.Join(folder, ignore.FileName))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	rules, err := ignore.Parse(ignoreFile)
	if err != nil {
		return err
	}
	filter, own := ignoreFilter{bundle: b, rules: rules}, pathWithin(folder, output)
	files, err := tree.ReadFolderExcept(folder, func(path string, isFolder bool) bool {
		// The output and its staging files are skipped unrecorded, so that a second run reports the same.
		return path == own || strings.Contains(path, tree.StagePrefix) || filter.skip(path, isFolder)
	})
	if err != nil {
		return err
	}
	filter.warn()
	return b.plan(manifestText, files)
}

// pathWithin is the file's path relative to folder, however links spell the two.
func pathWithin(folder, file string) string {
	resolve := func(path string) string {
		path, _ = filepath.Abs(path)
		resolved, _ := filepath.EvalSymlinks(path)
		return resolved
	}
	relative, _ := filepath.Rel(resolve(folder), filepath.Join(resolve(filepath.Dir(file)), filepath.Base(file)))
	return filepath.ToSlash(relative)
}
