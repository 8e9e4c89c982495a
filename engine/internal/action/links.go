package action

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// refuseFollowedLinks finds the user's symbolic links among the source files of a home.
func (s *FileSet) refuseFollowedLinks(entries []tree.Entry) {
	generated := slices.DeleteFunc(slices.Clone(s.Inputs), func(input Input) bool { return !input.IsFolder })
	for _, entry := range entries {
		isGenerated := slices.ContainsFunc(generated, func(input Input) bool { return tree.Within(entry.Origin, input.Name) })
		if !isGenerated && isRenamedByLink(entry) {
			s.findings.Add(finding.LinkFollowed, "%s is a symbolic link or lies behind one, and would count as a copy of what that leads to. "+
				"If the home should have the link, remove it here and name it in `links`; otherwise put a real file there", entry.Origin)
		}
	}
}

// isRenamedByLink reports whether a source file really has another path in its home than the one that it was given by.
// Bazel hands over every input as a link, but its links keep that path, so both drivers answer alike.
// So does a link by which two homes share a file, which could never be meant as a link within one.
func isRenamedByLink(entry tree.Entry) bool {
	given, _ := entry.Source.DiskPath()
	// Another rule may well make its output as a link, which is Bazel's own business.
	if strings.Contains("/"+filepath.ToSlash(given), "/bazel-out/") {
		return false
	}
	ending := "/" + entry.Path
	if !strings.HasSuffix("/"+entry.Origin, ending) {
		ending = "/" + filepath.Base(given)
	}
	real, err := filepath.EvalSymlinks(given)
	return err == nil && !strings.HasSuffix("/"+filepath.ToSlash(real), ending)
}
