package action

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// FileSet is the files that one target takes in through `srcs` (or its like),
// `strip_prefix` and `files`.
type FileSet struct {
	ID     string
	Owner  string // The label of the target that declared it.
	Inputs []Input

	pkg          string
	stripPrefix  string
	lostRunfiles []lostRunfile
	policy       finding.Policy // The owner's.
	findings     *finding.List
}

// lostRunfile is a file that a program of the set opens when it runs, and that the set lacks.
type lostRunfile struct{ program, file string }

// mapping is one entry of `files`: the path, and the package of the target that goes there.
type mapping struct{ path, pkg string }

// Input is a source file, a generated file or a folder.
type Input struct {
	Name     string // The path within its repository, which is the same under both drivers.
	Path     string // The path on disk.
	IsFolder bool   // IsFolder marks a generated folder. Only the disk shows whether a source is a folder.

	mappedTo *mapping // The inputs of one entry of `files` share it.
	sum      *tree.Sum
	content  []byte
}

// Source is the content of an input that is a file.
func (in Input) Source() tree.Source {
	if in.sum != nil {
		return tree.ReadEarlier(in.Path, in.content).WithSum(*in.sum)
	}
	return tree.File(in.Path)
}

// SetSum is for a driver that has hashed the file, or with nil has found that it is
// none. An archive can then reuse the member that it had for the same content.
// The content may be nil; a driver that still has it saves the builder from reading it.
func (in *Input) SetSum(sum *tree.Sum, content []byte) { in.sum, in.content = sum, content }

func (in Input) holdsFiles() bool {
	if in.IsFolder || in.sum != nil {
		return in.IsFolder
	}
	info, err := os.Stat(in.Path)
	return err == nil && info.IsDir()
}

// Plan is Place for a builder that ships all of the files. It also adds the findings
// of RefuseLFSPointers and WarnOfOwnOutputs.
func (s *FileSet) Plan() (*tree.Plan, error) {
	plan, err := s.Place()
	if err != nil {
		return nil, err
	}
	findings, entries := cmp.Or(s.findings, new(finding.List)), plan.Entries()
	RefuseLFSPointers(findings, entries)
	WarnOfOwnOutputs(findings, entries)
	return plan, nil
}

// PlanHome is Plan for the files of a home. It also refuses a folder of version control that a
// glob or a source folder took in. Such a folder is allowed if a rule generated it or `files` names it.
// PlanHome refuses the user's symbolic links too.
func (s *FileSet) PlanHome() (*tree.Plan, error) {
	plan, err := s.Plan()
	if err != nil {
		return nil, err
	}
	entries := plan.Entries()
	s.refuseFollowedLinks(entries)
	for _, entry := range entries {
		folder := VersionControlOf(entry.Origin)
		generated := func(input Input) bool { return input.IsFolder && tree.Within(entry.Origin, input.Name) }
		if folder != "" && !slices.ContainsFunc(s.Inputs, generated) {
			s.findings.Add(finding.VersionControlFolder,
				"%s belongs to version control, and may hold credentials and the whole history; leave it out with glob's `exclude`", folder)
		}
	}
	return plan, nil
}

// Place puts the files of `files` where it says, and the others at their path
// below the package and `strip_prefix`.
func (s *FileSet) Place() (*tree.Plan, error) {
	plan := tree.NewPlan(len(s.Inputs))
	prefix := s.prefix()
	for i, input := range s.Inputs {
		folder := input.holdsFiles()
		if inner, cuts := strings.CutPrefix(prefix, input.Name+"/"); cuts && folder && input.mappedTo == nil {
			// No glob reaches into a generated folder, so strip_prefix may choose a folder within it.
			chosen := Input{Name: prefix, Path: filepath.Join(input.Path, inner)}
			if !chosen.holdsFiles() {
				return nil, Blame(s.Owner, fmt.Errorf("%s has no folder %s (strip_prefix = %q); change strip_prefix", input.Name, inner, s.stripPrefix))
			}
			input = chosen
		}
		dest, err := s.destination(i, input, prefix, folder)
		if err == nil && folder {
			err = plan.AddFolder(dest, input.Path, input.Name)
		} else if err == nil {
			err = plan.Add(dest, input.Source(), input.Name)
		}
		if err != nil {
			return nil, Blame(s.Owner, err)
		}
	}
	return plan, nil
}

// prefix is the repository path that is cut off. A leading slash in
// strip_prefix starts at the repository's root and not at the package.
func (s *FileSet) prefix() string {
	base := s.pkg
	if strings.HasPrefix(s.stripPrefix, "/") {
		base = ""
	}
	return strings.TrimPrefix(path.Join("/", base, s.stripPrefix), "/")
}

func (s *FileSet) destination(index int, input Input, prefix string, folder bool) (string, error) {
	if input.mappedTo == nil {
		if prefix != "" && (!tree.Within(input.Name, prefix) || input.Name == prefix && !folder) {
			return "", fmt.Errorf("%s is not below %s/ (strip_prefix = %q); change strip_prefix, or place it with `files`",
				input.Name, prefix, s.stripPrefix)
		}
		return strings.TrimPrefix(input.Name[len(prefix):], "/"), nil
	}
	dest, pkg := input.mappedTo.path, input.mappedTo.pkg
	switch {
	case path.Base(dest) == "**":
		below, inPackage := strings.CutPrefix(input.Name, pkg+"/")
		if pkg != "" && !inPackage {
			return "", fmt.Errorf("`files` keeps paths below %s/ for %q, but %s lies elsewhere; give that file's own target an entry", pkg, dest, input.Name)
		}
		return strings.TrimPrefix(strings.TrimSuffix(dest, "**"), "./") + below, nil
	case strings.HasSuffix(dest, "/"):
		return strings.TrimPrefix(dest, "./") + path.Base(input.Name), nil
	case index > 0 && s.Inputs[index-1].mappedTo == input.mappedTo:
		return "", fmt.Errorf("`files` puts both %s and %s at %q; end it with / to name a folder, or with /** to keep their paths too",
			s.Inputs[index-1].Name, input.Name, dest)
	case folder && dest == ".":
		return "", nil
	}
	return dest, nil
}

func (s *FileSet) refuseLostRunfiles() {
	for _, lost := range s.lostRunfiles {
		s.findings.Add(finding.RunfilesLost, "the executable %s has runfiles that would not be packed, such as %s. It will run without "+
			"Bazel's runfiles tree: use a self-contained binary, or place each such file with `files` where the program looks for it",
			lost.program, lost.file)
	}
}
