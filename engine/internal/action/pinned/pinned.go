// Package pinned builds pinned_archive: a tarball or zip, known by its SHA-256, as a folder.
//
// Package download gets the archive. It is then read once, from start to end, into a scratch
// file, from which the folder is written. A link becomes a copy of what it leads to, because
// an output holds real files only.
package pinned

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action"
	"github.com/agentpack/rules_agentpack/engine/internal/files/download"
	"github.com/agentpack/rules_agentpack/engine/internal/files/portable"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

const reportFormat = 1

// spec is what rules/private/pinned_archive.bzl describes.
type spec struct {
	URLs        []string      `json:"urls"`
	SHA256      string        `json:"sha256"`
	StripPrefix string        `json:"strip_prefix"`
	Exclude     tree.Patterns `json:"exclude"`
}

// Build is the builder of pinned_archive. It may use the network, and the digest fixes its result.
func Build(ctx context.Context, request *action.Request) (*action.Result, error) {
	var s spec
	if err := request.Spec(&s); err != nil {
		return nil, err
	}
	wanted, err := s.file()
	if err := errors.Join(err, s.Exclude.Check("exclude")); err != nil {
		return nil, err
	}
	client := download.NewClient(ctx, download.Access{})
	defer client.Close()
	given, err := request.Set("archives").Place()
	if err != nil {
		return nil, err
	}
	for _, entry := range given.Entries() {
		if file, onDisk := entry.Source.DiskPath(); onDisk {
			client.Given = append(client.Given, file)
		}
	}
	fetched, err := client.Fetch(ctx, []download.File{wanted})
	if err != nil {
		return nil, err
	}
	archive, err := readArchive(ctx, fetched[0])
	if err != nil {
		return nil, fmt.Errorf("%s: %w", wanted.Name, err)
	}
	files, err := s.choose(archive)
	if err != nil {
		archive.close()
		return nil, fmt.Errorf("%s: %w", wanted.Name, err)
	}
	return &action.Result{Artifact: tree.Artifact{Folder: files}, Report: func() any {
		// The files have been written by now.
		archive.close()
		return map[string]any{"format": reportFormat, "sha256": wanted.Digest.Hex(), "files": files.Len()}
	}}, nil
}

func (s spec) file() (download.File, error) {
	digest, err := download.ParseDigest("sha256", strings.TrimPrefix(s.SHA256, "sha256:"))
	if err != nil {
		return download.File{}, fmt.Errorf("sha256: %q is not 64 hex digits; write what `sha256sum` prints for the archive", s.SHA256)
	}
	file := download.File{Name: "the archive", Digest: digest, Addresses: s.URLs, Advice: "list an address in urls"}
	for i, address := range s.URLs {
		parsed, err := url.Parse(address)
		if err != nil || parsed.Scheme != "https" && parsed.Scheme != "http" || parsed.Host == "" {
			return file, fmt.Errorf("urls: %q is no https:// or http:// address; mend it, or list a file of the repository in archives", download.Shown(address))
		}
		if i == 0 && parsed.Path != "" {
			file.Name = path.Base(parsed.Path)
		}
	}
	return file, nil
}

// choose plans what is below strip_prefix and not excluded.
func (s spec) choose(archive *archive) (*tree.Plan, error) {
	prefix := strings.Trim(path.Clean("/"+s.StripPrefix), "/")
	files := new(tree.Plan)
	skip := func(file string) bool {
		_, excluded := s.Exclude.Match(file)
		return excluded
	}
	if err := archive.addFolder(files, prefix, skip); err != nil {
		return nil, err
	}
	if files.Len() == 0 {
		return nil, fmt.Errorf("it has no file below strip_prefix = %q that exclude leaves in; at its top are %s", s.StripPrefix, text.List(archive.topNames()))
	}
	if err := errors.Join(portable.Twins(files.Entries())...); err != nil {
		return nil, fmt.Errorf("%w, or list one in exclude", err)
	}
	return files, nil
}

func (a *archive) topNames() (names []string) {
	for name := range a.members {
		top, _, _ := strings.Cut(name, "/")
		names = append(names, top)
	}
	slices.Sort(names)
	return slices.Compact(names)
}
