// Package lock is the package lock: for each image, the .deb files that apt chose
// for it, with their addresses and SHA-256.
//
// A Request is what an image asks apt for. Package dpkg has apt resolve requests
// into a Lock on the author's machine. A build only reads the lock, and Files
// refuses a request that differs from the one that was resolved.
package lock

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/agentpack/rules_agentpack/engine/internal/desktop/apt"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/apt/deb"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

const (
	formatVersion = 1
	maxSize       = 64 << 20
)

// Lock is the content of a lock file.
type Lock struct {
	FormatVersion int    `json:"format_version"`
	Architecture  string `json:"architecture"`
	// Release is the code name of the Ubuntu or Debian release. It is empty if no source said.
	Release string           `json:"release"`
	Images  map[string]Image `json:"images"`
	// Packages has each file once, under "name=version".
	Packages map[string]File `json:"packages"`
}

// Image is one request and its answer.
type Image struct {
	Asked    []string `json:"asked"`
	Packages []string `json:"packages"` // Packages holds keys of Lock.Packages.
}

// File is one package in a repository.
type File struct {
	Name       string `json:"-"`
	Version    string `json:"-"`
	Repository string `json:"repository"` // Repository has no slash at its end.
	Path       string `json:"path"`       // Path is escaped as in a URL.
	SHA256     string `json:"sha256"`
}

// Request is what an image installs.
type Request struct {
	Packages []string // Packages holds arguments of `apt-get install`.
	Sources  []apt.Source
	File     *apt.File
}

// terms lists all that bears on apt's answer to the request.
func (r Request) terms() []string {
	terms := slices.Clone(r.Packages)
	for _, source := range r.Sources {
		terms = append(terms, strings.TrimSpace(source.Line(tree.SumOf(source.Key).String())))
	}
	if r.File != nil {
		terms = append(terms, fmt.Sprintf("the file sha256:%s, which depends on %s", r.File.SHA256, cmp.Or(r.File.DependsField(), "nothing")))
	}
	slices.Sort(terms)
	return slices.Compact(terms)
}

// New returns a lock without images.
func New(architecture string) *Lock {
	return &Lock{FormatVersion: formatVersion, Architecture: architecture, Images: map[string]Image{}, Packages: map[string]File{}}
}

// Add notes the files that apt chose for an image.
func (l *Lock) Add(name string, request Request, files []File) error {
	image := Image{Asked: request.terms(), Packages: []string{}}
	for _, file := range files {
		key := file.Name + "=" + file.Version
		if err := file.check(); err != nil {
			return fmt.Errorf("apt chose %q, and %w", key, err)
		}
		if other, ok := l.Packages[key]; ok && other.SHA256 != file.SHA256 {
			return fmt.Errorf("%s and %s offer different files as %s; lock their environments in separate datasets", other.Repository, file.Repository, key)
		}
		l.Packages[key], image.Packages = file, append(image.Packages, key)
	}
	slices.Sort(image.Packages)
	l.Images[name] = image
	return nil
}

// Read parses and checks a lock file.
func Read(source tree.Source) (*Lock, error) {
	data, err := source.Read(maxSize)
	if err != nil {
		return nil, err
	}
	l := new(Lock)
	if err := text.ParseJSON(data, l); err != nil {
		return nil, err
	}
	switch {
	case l.FormatVersion != formatVersion:
		return nil, fmt.Errorf("it has format_version %d, and this agentpack reads %d", l.FormatVersion, formatVersion)
	case !slices.Contains(apt.Architectures, l.Architecture):
		return nil, fmt.Errorf("its architecture %q is neither amd64 nor arm64", l.Architecture)
	case l.Release != "" && deb.CheckName(l.Release) != nil:
		return nil, fmt.Errorf("its release %q is no code name", l.Release)
	}
	for _, key := range slices.Sorted(maps.Keys(l.Packages)) {
		file := l.Packages[key]
		file.Name, file.Version, _ = strings.Cut(key, "=")
		if err := file.check(); err != nil {
			return nil, fmt.Errorf("in its package %q, %w", key, err)
		}
		l.Packages[key] = file
	}
	return l, nil
}

// check makes sure that each field is one word, since an image reads them from a line.
func (f File) check() error {
	_, err := tree.ParseSum(f.SHA256)
	_, escapeErr := url.PathUnescape(f.Path)
	if escapeErr != nil || f.Path == "" || f.Repository == "" || strings.ContainsFunc(f.Repository+f.Path, isSeparator) {
		err = errors.New("its repository or path is no part of a URL")
	}
	return cmp.Or(deb.CheckName(f.Name), deb.CheckVersion(f.Version), err)
}

func isSeparator(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }

// Files returns an image's files, by name. It fails unless this very request was resolved.
func (l *Lock) Files(name string, request Request) ([]File, error) {
	image, ok := l.Images[name]
	if !ok {
		return nil, errors.New("it was not there when the lock was made")
	}
	asked := request.terms()
	if added := text.Without(asked, image.Asked); len(added) > 0 {
		return nil, fmt.Errorf("it now asks for %s", text.List(added))
	}
	if dropped := text.Without(image.Asked, asked); len(dropped) > 0 {
		return nil, fmt.Errorf("it no longer asks for %s", text.List(dropped))
	}
	files := make([]File, len(image.Packages))
	for i, key := range image.Packages {
		if files[i], ok = l.Packages[key]; !ok {
			return nil, fmt.Errorf("the lock has no file for its package %q", key)
		}
	}
	return files, nil
}
