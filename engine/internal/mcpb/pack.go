package mcpb

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/files/disk"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/ignore"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/manifest"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/packages"
)

// Packed is the outcome of Pack.
type Packed struct {
	Path     string `json:"path"`
	Digest   string `json:"digest"`
	Size     int64  `json:"size"`
	Changed  bool   `json:"changed"`
	DryRun   bool   `json:"dry_run"`
	Compiled int    `json:"compiled_sources,omitempty"`
	NextStep string `json:"next_step"`
	*Report
}

// PackOptions says how a folder is packed.
type PackOptions struct {
	Options
	// If Output is empty, the bundle is named after the folder and goes to the working directory.
	Output string
	DryRun bool

	Manifest []byte           // If it is set, it replaces the folder's.
	FromLock *packages.Wanted // If it is set, the lock's packages replace those that are installed.

	// These are about a Node server that is packed from its lock.
	NoCompile  bool
	SingleFile bool
	External   []string

	Progress func(line string) // Progress may be nil.
}

// Pack bundles a folder as the official packer does.
func Pack(ctx context.Context, folder string, options PackOptions) (*Packed, error) {
	output, dryRun := options.Output, options.DryRun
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
	b := &bundle{Options: options.Options}
	if options.Manifest == nil {
		if options.Manifest, err = manifestOf(folder); err != nil {
			return nil, err
		}
	}
	if options.Progress == nil {
		options.Progress = func(string) {}
	}
	if b.folderRules, err = readIgnoreRules(folder); err != nil {
		return nil, err
	}
	if options.FromLock != nil {
		m, err := manifest.Parse(options.Manifest)
		if err != nil {
			return nil, err
		}
		if m.Server.Type == "node" {
			b.compiler = startCompiler(ctx, folder, m, b.folderRules, options)
			defer b.compiler.close()
		} else if options.SingleFile {
			return nil, fmt.Errorf("--single-file is for a Node server, and this one is of the type %q; drop it", m.Server.Type)
		}
		if b.Packages, err = fetchFor(ctx, folder, m, options); err != nil {
			return nil, err
		}
		defer b.Packages.Close()
	}
	if err := b.planFolder(ctx, options.Manifest, folder, output); err != nil {
		return nil, err
	}
	const manyFiles = 4000 // Fewer are packed within a moment.
	if len(b.entries) >= manyFiles {
		options.Progress(fmt.Sprintf("packing %d files", len(b.entries)))
	}
	result := b.result(ctx)
	var listing tree.Listing
	if dryRun {
		listing, err = result.Artifact.List()
	} else {
		listing, err = disk.Publish(ctx, result.Artifact, output, disk.Options{Sync: true, Replace: true})
	}
	if err != nil {
		return nil, err
	}
	packed := &Packed{
		Path: output, Digest: listing.Digest().String(), Size: b.size, Changed: listing.Digest() != before,
		DryRun: dryRun, NextStep: NextStep, Report: result.Report().(*Report),
	}
	if b.compiler != nil {
		packed.Compiled = b.compiler.sources
	}
	return packed, nil
}

// previousOutput returns the digest of the bundle that would be replaced, if
// any. Swapped arguments must not cost the user some other file.
func previousOutput(output string) (tree.Sum, error) {
	if os.IsPathSeparator(output[len(output)-1]) {
		return tree.Sum{}, fmt.Errorf("%s names a folder; name the .mcpb file to write", output)
	}
	if err := CheckOutput(output); err != nil || !disk.IsFile(output) {
		return tree.Sum{}, err
	}
	return tree.File(output).Sum()
}

// CheckOutput refuses to write a bundle over anything but a bundle.
func CheckOutput(path string) error { return disk.CheckReplaceable(path, "a bundle", isBundle) }

// isBundle looks inside, since an office document is a zip file too, and a browser's extension has a manifest.json.
func isBundle(path string) bool {
	archive, _ := zip.OpenReader(path)
	if archive == nil {
		return false
	}
	defer archive.Close()
	file, err := archive.Open(manifest.FileName)
	if err != nil {
		return false
	}
	defer file.Close()
	content, _ := io.ReadAll(io.LimitReader(file, manifest.MaxSize))
	return bytes.Contains(content, []byte(`"server"`))
}

// IsBundleName reports whether path has the present or the former suffix of a bundle.
func IsBundleName(path string) bool {
	extension := strings.ToLower(filepath.Ext(path))
	return extension == ".mcpb" || extension == ".dxt"
}

func manifestOf(folder string) ([]byte, error) {
	if info, err := os.Stat(folder); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("%s is not a folder; name the one that holds %s", folder, manifest.FileName)
	}
	content, err := readManifest(tree.File(filepath.Join(folder, manifest.FileName)))
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%s has no %s; write one with `agentpack mcpb init`, or name the folder that holds it", folder, manifest.FileName)
	}
	return content, err
}

func fetchFor(ctx context.Context, folder string, m *manifest.Manifest, options PackOptions) (*packages.Fetched, error) {
	wanted := *options.FromLock
	if wanted.Platforms == nil {
		wanted.Platforms = m.LockPlatforms()
	}
	wanted.PythonVersion = cmp.Or(wanted.PythonVersion, m.Meta.Choices.PythonVersion)
	fetched, err := packages.FetchForFolder(ctx, folder, m.Server.Type == "python" || m.Server.Type == "uv", wanted, options.Findings)
	if err == nil && options.Findings.Failed() {
		fetched.Close()
		return nil, options.Findings.Err()
	}
	return fetched, err
}

// isInstallation reports whether a folder has what the packages of the lock replace.
func (b *bundle) isInstallation(folder, name string) bool {
	if b.Packages.Python == "" {
		return filepath.Base(name) == modules
	}
	_, err := os.Stat(filepath.Join(folder, name, "pyvenv.cfg"))
	return err == nil || filepath.Base(name) == "__pycache__"
}

func readIgnoreRules(folder string) (ignore.Rules, error) {
	ignoreFile, err := os.ReadFile(filepath.Join(folder, ignore.FileName))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return ignore.Parse(ignoreFile)
}

func (b *bundle) planFolder(ctx context.Context, manifestText []byte, folder, output string) error {
	filter, own := b.newIgnoreFilter(b.folderRules), pathWithin(folder, output)
	files, err := tree.ReadFolderExcept(folder, func(path string, isFolder bool) bool {
		if isFolder && b.Packages != nil && b.isInstallation(folder, path) {
			b.omit(path+"/", "--from-lock")
			return true
		}
		// The output and its staging files are skipped unrecorded, so that a second run reports the same.
		return path == own || strings.Contains(path, disk.StagePrefix) || filter.skip(path, isFolder)
	})
	if err != nil {
		return err
	}
	filter.warn()
	return b.plan(ctx, manifestText, files)
}

// pathWithin is the file's path relative to folder, however links spell the two.
func pathWithin(folder, file string) string {
	folder, _ = filepath.Abs(folder)
	parent, _ := filepath.Abs(filepath.Dir(file))
	relative, _ := filepath.Rel(disk.FollowLinks(folder), filepath.Join(disk.FollowLinks(parent), filepath.Base(file)))
	return filepath.ToSlash(relative)
}
