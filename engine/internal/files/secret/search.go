package secret

import (
	"context"
	"io"
	"sync"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/format/unpack"
)

const headSize = 4

var scanners = sync.Pool{New: func() any { return new(Scanner) }}

// Search scans, in path order, every file that allow does not cover. It looks inside zip and
// gzip too, as most documents are one of those. unsearched lists those that it could not wholly unpack.
func Search(ctx context.Context, files *tree.Plan, allow tree.Patterns) (findings []Finding, unsearched []string, err error) {
	return SearchEntries(ctx, files.Entries(), allow)
}

// SearchEntries is Search for files that are in no one plan.
func SearchEntries(ctx context.Context, files []tree.Entry, allow tree.Patterns) (findings []Finding, unsearched []string, err error) {
	if err := allow.Check("allow_secrets"); err != nil {
		return nil, nil, err
	}
	for _, file := range files {
		if err := ctx.Err(); err != nil {
			return nil, nil, err
		}
		if _, allowed := allow.Match(file.Path); allowed {
			continue
		}
		search := fileSearch{allow: allow, whole: true}
		if err := search.run(file); err != nil {
			return nil, nil, err
		}
		findings = append(findings, search.findings...)
		if !search.whole {
			unsearched = append(unsearched, file.Path)
		}
	}
	return findings, unsearched, nil
}

type fileSearch struct {
	allow    tree.Patterns
	findings []Finding
	whole    bool
}

func (s *fileSearch) run(file tree.Entry) error {
	if finding, found, err := InAddresses(file); found || err != nil {
		s.findings = append(s.findings, finding)
		return err
	}
	var start head
	err := s.scan(file.Path, func(out io.Writer) error { return file.Source.Copy(io.MultiWriter(out, &start)) })
	if err != nil || len(s.findings) > 0 || !unpack.IsPacked(start) {
		return err
	}
	s.whole, err = unpack.Walk(file.Source, func(name string, copyTo func(io.Writer)) {
		_ = s.scan(file.Path+name, func(out io.Writer) error { copyTo(out); return nil }) // only its source can fail a scan
	})
	return err
}

func (s *fileSearch) scan(name string, copyTo func(io.Writer) error) error {
	scanner := scanners.Get().(*Scanner)
	defer scanners.Put(scanner)
	scanner.Reset()
	err := copyTo(scanner)
	if finding, found := Judge(name, scanner.Match()); found {
		if _, allowed := s.allow.Match(name); !allowed {
			s.findings = append(s.findings, finding)
		}
	}
	return err
}

// head keeps the first bytes written to it, which tell a format.
type head []byte

func (h *head) Write(p []byte) (int, error) {
	*h = append(*h, p[:min(len(p), headSize-len(*h))]...)
	return len(p), nil
}
