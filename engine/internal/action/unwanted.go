package action

import (
	"bytes"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// The names by which `agentpack build` can be recognised in what it wrote.
const (
	OutputRoot   = "agentpack-bin"
	SumsFile     = "SHA256SUMS"
	ReportSuffix = ".report.json"
)

// A Git LFS pointer is shorter than 1,024 bytes, and its three lines alone take 126.
const (
	minPointerBytes = 120
	maxPointerBytes = 1023
)

var lfsPointer = regexp.MustCompile(`^version https://(git-lfs|hawser)\.github\.com/spec/v1\r?\n(ext-.*\n)*oid sha256:[0-9a-f]{64}\r?\nsize \d+\s*$`)

// IsLFSPointer reports whether content is the placeholder that git checks out when
// Git LFS has not fetched a file.
func IsLFSPointer(content []byte) bool {
	return bytes.HasPrefix(content, []byte("version https://")) && lfsPointer.Match(content)
}

// RefuseLFSPointers adds a finding if any of these files is a Git LFS pointer.
// A file that cannot be read is left to whoever reads it next.
func RefuseLFSPointers(findings *finding.List, entries []tree.Entry) {
	var pointers []string
	for _, entry := range entries {
		if size, known := entry.Source.KnownSize(); known && size >= minPointerBytes && size <= maxPointerBytes {
			if content, err := entry.Source.Read(maxPointerBytes); err == nil && IsLFSPointer(content) {
				pointers = append(pointers, entry.Origin)
			}
		}
	}
	if len(pointers) == 0 {
		return
	}
	subject := pointers[0] + " is a Git LFS pointer, not the file"
	if len(pointers) > 1 {
		subject = fmt.Sprintf("%s and %d more are Git LFS pointers, not the files", pointers[0], len(pointers)-1)
	}
	findings.Add(finding.LFSPointer, "%s; run `git lfs pull`, and in CI check out with LFS", subject)
}

var versionControl = []string{".git", ".hg", ".svn", ".jj", ".bzr", ".sl", "_darcs"}

// VersionControlOf is the start of a path, up to its part that belongs to version control, or empty.
func VersionControlOf(file string) string {
	end := -1
	for name := range strings.SplitSeq(file, "/") {
		if end += 1 + len(name); slices.Contains(versionControl, name) {
			return file[:end]
		}
	}
	return ""
}

var lockFileStart = regexp.MustCompile(`^\{\s*"format_version": *\d+,\s*"digests":`)

// maxListBytes bounds a SHA256SUMS or a lock file that is read to see whether it is ours.
const maxListBytes = 64 << 20

// WarnOfOwnOutputs adds a finding for what an earlier build wrote among these files. A
// wide glob takes that in, and every build then gives another artifact than the last.
func WarnOfOwnOutputs(findings *finding.List, entries []tree.Entry) {
	for _, entry := range entries {
		warn := func(name, what string) {
			findings.Add(finding.OutputAsInput, "%s is %s, so each build would take in the one before; leave it out with glob's `exclude`, or for `mcpb pack` with .mcpbignore", name, what)
		}
		switch name := path.Base(entry.Origin); {
		case tree.Within(entry.Origin, OutputRoot):
			warn(OutputRoot+"/", "the output folder of `agentpack build`")
		case name == SumsFile:
			if content, _ := entry.Source.Read(maxListBytes); bytes.Contains(content, []byte(ReportSuffix+"\n")) {
				warn(path.Dir(entry.Origin)+"/", "a folder that `agentpack build --out` wrote")
			}
		case strings.HasSuffix(name, ".lock") || strings.HasSuffix(name, ".lock.json"):
			if content, _ := entry.Source.Read(maxListBytes); lockFileStart.Match(content) {
				warn(entry.Origin, "a lock file of `agentpack build --check`")
			}
		}
	}
}
