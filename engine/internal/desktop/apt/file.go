package apt

import (
	"errors"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/desktop/apt/deb"
	"github.com/agentpack/rules_agentpack/engine/internal/format/hint"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// File is a .deb file that the computer downloads. No bundle holds it.
type File struct {
	URL          string
	Name         string
	SHA256       string
	Architecture string   // amd64, arm64 or all
	Relations    []string // The file's Depends and Pre-Depends, after any replacement.
	Replaced     bool     // Relations differs from what the file says, so ReplaceScript must run.
}

func newFile(name, sha256, architecture string, relations []string) (*File, error) {
	if architecture != "all" && !slices.Contains(Architectures, architecture) {
		return nil, fmt.Errorf("the .deb file's architecture is %q; the computer takes amd64, arm64 or all", architecture)
	}
	sum, err := tree.ParseSum(strings.ToLower(sha256))
	if err != nil {
		return nil, err
	}
	if err := deb.CheckRelations(relations); err != nil {
		return nil, err
	}
	// This puts each relation on one line.
	relations = deb.Relations(strings.Join(relations, ","))
	return &File{Name: name, SHA256: sum.Hex(), Architecture: architecture, Relations: relations}, nil
}

func (f *File) architectures() []string {
	if f.Architecture == "all" {
		return Architectures
	}
	return []string{f.Architecture}
}

// URLSpec is the attributes of package_url.
type URLSpec struct {
	Label        string   `json:"label"`
	URL          string   `json:"url"`
	SHA256       string   `json:"sha256"`
	Architecture string   `json:"architecture"`
	Depends      []string `json:"depends"`

	ReplaceDepends map[string]string `json:"replace_depends"`

	Deb *tree.Source `json:"-"`
}

// file is what the attributes say about the package, or nil if they only locate it.
func (s *URLSpec) file(packageName string) (*File, error) {
	written := s.SHA256 != "" || s.Architecture != "" || len(s.Depends) > 0
	switch {
	case s.Deb != nil && written:
		return nil, errors.New("`deb` gives `sha256`, `architecture` and `depends`; remove it or them")
	case s.Deb == nil && !written:
		return nil, nil
	case s.Deb == nil && (s.SHA256 == "" || s.Architecture == ""):
		return nil, errors.New("`sha256` and `architecture` go together; give both, or give `deb`")
	case s.Deb == nil:
		return newFile(s.fileName(), s.SHA256, s.Architecture, s.Depends)
	}
	facts, err := deb.Read(*s.Deb)
	if err != nil {
		return nil, fmt.Errorf("`deb`: %w", err)
	}
	if facts.Name != packageName {
		return nil, fmt.Errorf("`deb` holds the package %q, and the application's is %q; correct one", facts.Name, packageName)
	}
	return newFile(s.fileName(), facts.Sum.Hex(), facts.Architecture, slices.Concat(facts.Depends, facts.PreDepends))
}

// fileName is empty unless the URL ends in one.
func (s *URLSpec) fileName() string {
	if address, err := url.Parse(s.URL); err == nil && strings.HasSuffix(address.Path, ".deb") {
		return path.Base(address.Path)
	}
	return ""
}

// Locate sets the address of the .deb file. spec must be nil if, and only if, the
// package comes from a repository.
func (in *Install) Locate(spec *URLSpec, style hint.Style) error {
	option := style.Option("package_url")
	switch {
	case spec == nil && in.File == nil:
		return nil
	case spec == nil:
		return fmt.Errorf("%s was installed from the file %q, and no usable repository lists it; say with %s where the computer can download that file",
			in.Package, in.File.Name, option)
	case in.File == nil && len(in.Sources) > 0:
		return fmt.Errorf("the repository %s installs %s already; remove %s", in.Sources[0].URI, in.Package, option)
	case in.File == nil:
		return fmt.Errorf("the Ubuntu archive installs %s already; remove %s", in.Package, option)
	case in.Version != "":
		return fmt.Errorf("the .deb file's SHA-256 pins its version already; write %s in place of %s", in.Package, in.Request())
	}
	if err := CheckAddress(spec.URL); err != nil {
		return fmt.Errorf("the URL of %s %w; give one from which anybody on the computer's network can fetch the file", option, err)
	}
	if err := in.File.replace(spec.ReplaceDepends); err != nil {
		return fmt.Errorf("`replace_depends`: %w", err)
	}
	in.File.URL = spec.URL
	if tree.CheckPath(in.File.Name) != nil {
		in.File.Name = in.Package + ".deb"
	}
	return nil
}

// Describe takes a declared application's file from a package_url. A recorded one
// keeps the file of its capture, and the package_url must not contradict it.
func (in *Install) Describe(spec *URLSpec, declared bool) error {
	file, err := spec.file(in.Package)
	switch {
	case err != nil:
		return err
	case file != nil && in.File != nil && file.SHA256 != in.File.SHA256:
		return fmt.Errorf("it describes a file with the SHA-256 %s, and the recorded one has %s; keep only `url`", file.SHA256, in.File.SHA256)
	case !declared || len(in.Sources) > 0:
		return nil
	case file == nil:
		return errors.New("a desktop_app knows nothing of the file; add `deb`, or `sha256`, `architecture` and `depends`")
	}
	in.File = file
	return nil
}
