package packages

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/format/unpack"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/lock"
)

// maxShift is how many lines a hunk may lie from where it says, as for pnpm and patch-package.
const maxShift = 20

// applyPatch changes the files of a package, which are at their paths within it.
func applyPatch(members []unpack.Member, patch lock.Patch, file string) ([]unpack.Member, error) {
	content, err := tree.File(file).Read(lock.MaxFileSize)
	if err != nil {
		return nil, err
	}
	source := strings.TrimPrefix(string(content), "\ufeff")
	// A checkout on Windows may have changed every line's end, which shows in the header.
	if header, _, _ := strings.Cut(source, "\n"); strings.HasSuffix(header, "\r") {
		source = text.Newlines(source)
	}
	// An editor may have dropped the last line's end, without which that line would count as having none.
	changes, _, err := gitdiff.Parse(strings.NewReader(strings.TrimSuffix(source, "\n") + "\n"))
	if err != nil {
		return nil, err
	} else if len(changes) == 0 {
		return nil, errors.New("it holds no diff")
	}
	isGits := strings.Contains(source, "diff --git ")
	for _, change := range changes {
		for _, name := range []*string{&change.OldName, &change.NewName} {
			if !isGits {
				_, *name, _ = strings.Cut(*name, "/")
			}
			*name = strings.TrimPrefix(strings.TrimPrefix(path.Clean("/"+*name), "/"), patch.Prefix)
		}
		if members, err = applyChange(members, change); err != nil {
			return nil, err
		}
	}
	return members, nil
}

func applyChange(members []unpack.Member, change *gitdiff.File) (_ []unpack.Member, err error) {
	var before []byte
	if !change.IsNew {
		at := slices.IndexFunc(members, func(m unpack.Member) bool { return m.Path == change.OldName })
		if at < 0 && change.IsDelete {
			return members, nil
		} else if at < 0 {
			return nil, fmt.Errorf("it changes %s, which the package lacks", change.OldName)
		}
		if before, err = members[at].Source.Read(lock.MaxFileSize); err != nil {
			return nil, err
		}
	}
	members = slices.DeleteFunc(members, func(m unpack.Member) bool {
		return m.Path == change.NewName || m.Path == change.OldName && !change.IsCopy
	})
	if change.IsDelete {
		return members, nil
	} else if change.IsBinary {
		return nil, fmt.Errorf("it changes the binary file %s, which installers do not patch either", change.NewName)
	}
	after, err := applyHunks(string(before), change.TextFragments)
	if err != nil {
		return nil, fmt.Errorf("in %s, %w", change.NewName, err)
	}
	return append(members, unpack.Member{Path: change.NewName, Size: int64(len(after)), Source: tree.Text(after)}), nil
}

// applyHunks is as lenient as the installers are, which the library's own way is not:
// a hunk may have moved a little, and the space at the end of a line does not count.
func applyHunks(before string, hunks []*gitdiff.TextFragment) (string, error) {
	lines := slices.Collect(strings.Lines(before))
	var after strings.Builder
	next := 0
	for _, hunk := range hunks {
		start, found := findHunk(lines, hunk, next)
		if !found {
			return "", fmt.Errorf("the lines that it expects at line %d are not there", hunk.OldPosition)
		}
		after.WriteString(strings.Join(lines[next:start], ""))
		next = start
		for _, line := range hunk.Lines {
			switch line.Op {
			case gitdiff.OpAdd:
				after.WriteString(line.Line)
			case gitdiff.OpContext:
				after.WriteString(lines[next])
				next++
			case gitdiff.OpDelete:
				next++
			}
		}
	}
	return after.String() + strings.Join(lines[next:], ""), nil
}

func findHunk(lines []string, hunk *gitdiff.TextFragment, earliest int) (int, bool) {
	expected := slices.DeleteFunc(slices.Clone(hunk.Lines), func(line gitdiff.Line) bool { return !line.Old() })
	// A hunk that only adds names the line before it.
	stated := int(hunk.OldPosition) - min(1, len(expected))
	for shift := range maxShift + 1 {
		for _, start := range []int{stated - shift, stated + shift} {
			if start >= earliest && start <= len(lines)-len(expected) && slices.EqualFunc(lines[start:start+len(expected)], expected, isSameLine) {
				return start, true
			}
		}
	}
	return 0, false
}

func isSameLine(found string, expected gitdiff.Line) bool {
	const space = " \t\r\n"
	return strings.TrimRight(found, space) == strings.TrimRight(expected.Line, space)
}
