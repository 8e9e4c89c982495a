package action

import (
	"fmt"
	"os"
	"path"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/files/tree"
)

// FileSet is the files that one target takes in through `srcs` (or its like),
// `strip_prefix` and `files`.
type FileSet struct {
	ID     string
	Owner  string // label of the target that declared it
	Inputs []Input

	pkg         string
	stripPrefix string
}

// Input is a source file, a generated file or a folder.
type Input struct {
	Name     string       // path within its repository, the same under both drivers
	Path     string       // on disk
	IsFolder bool         // a tree artifact; a source folder is found out on reading
	Sum      *tree.Sum    // of a file, when the driver has hashed it already
	Held     *tree.Source // of such a file, when the driver has kept its content

	mappedTo *string // shared by the inputs of one entry of `files`
}

// Source is the content of an input that is a file.
func (in Input) Source() tree.Source {
	switch {
	case in.Held != nil:
		return *in.Held
	case in.Sum != nil:
		return tree.File(in.Path).WithSum(*in.Sum)
	}
	return tree.File(in.Path)
}

func (in Input) holdsFiles() bool {
	if in.IsFolder || in.Sum != nil {
		return in.IsFolder
	}
	info, err := os.Stat(in.Path)
	return err == nil && info.IsDir()
}

// Plan places the files: those of `files` where it says, the others by their
// path below the package and `strip_prefix`.
func (s *FileSet) Plan() (*tree.Plan, error) {
	plan := tree.NewPlan(len(s.Inputs))
	prefix := s.prefix()
	for i, input := range s.Inputs {
		folder := input.holdsFiles()
		dest, err := s.destination(i, prefix, folder)
		if err == nil && folder {
			err = plan.AddFolder(dest, input.Path)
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

func (s *FileSet) destination(index int, prefix string, folder bool) (string, error) {
	input := s.Inputs[index]
	if input.mappedTo == nil {
		if prefix != "" && (!tree.Within(input.Name, prefix) || input.Name == prefix && !folder) {
			return "", fmt.Errorf("%s is not below %s/ (strip_prefix = %q); change strip_prefix, or place it with `files`",
				input.Name, prefix, s.stripPrefix)
		}
		return strings.TrimPrefix(input.Name[len(prefix):], "/"), nil
	}
	dest := *input.mappedTo
	switch {
	case strings.HasSuffix(dest, "/"):
		return strings.TrimPrefix(dest, "./") + path.Base(input.Name), nil
	case index > 0 && s.Inputs[index-1].mappedTo == input.mappedTo:
		return "", fmt.Errorf("`files` puts both %s and %s at %q; end it with / to name a folder",
			s.Inputs[index-1].Name, input.Name, dest)
	case folder && dest == ".":
		return "", nil
	}
	return dest, nil
}
