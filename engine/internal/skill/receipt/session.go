// Package receipt delivers instructions to one conversation, and keeps the receipt.
package receipt

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/agentpack/rules_agentpack/engine/internal/skill/agent"
	"github.com/agentpack/rules_agentpack/engine/internal/skill/instructions"
	"github.com/agentpack/rules_agentpack/engine/internal/skill/statedir"
)

// Session is one conversation on one host. Instructions are off until Use delivers some.
type Session struct {
	state statedir.Dir
	host  agent.Host
	id    string
}

// Open checks the id, and touches no file.
func Open(dir statedir.Dir, h agent.Host, id string) (*Session, error) {
	if err := checkID(h, id); err != nil {
		return nil, err
	}
	return &Session{state: dir, host: h, id: id}, nil
}

// Request is a selection.
type Request struct {
	Library *instructions.Library // nil for no instructions
	Domains []string              // nil for the library's default
	Cwd     string                // empty for the process's
}

func (r Request) mode() string {
	switch {
	case r.Library == nil:
		return "none"
	case r.Domains == nil:
		return "default"
	}
	return "selected"
}

func (s *Session) compose(request Request) (snapshot *instructions.Snapshot, cwd string, err error) {
	if s.host != agent.ClaudeDesktop {
		cwd, err = workingDirectory(request.Cwd)
	} else if request.Cwd != "" {
		err = errors.New("claude-desktop has no working directory; leave out --cwd")
	}
	if err == nil {
		snapshot, err = request.Library.Compose(request.Domains, s.host, cwd)
	}
	return snapshot, cwd, err
}

func workingDirectory(chosen string) (string, error) {
	dir, err := filepath.Abs(chosen)
	if err != nil {
		return "", err
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return "", fmt.Errorf("the working directory %s is not a folder; name one with --cwd", dir)
	}
	// On Windows this lists each folder above, which a sandbox or a drive may not allow.
	// The path as it is spelled then still finds the workspace that holds it.
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	return dir, nil
}

// Preview says what Use would deliver, and writes nothing.
func (s *Session) Preview(request Request) (*Preview, error) {
	preview := &Preview{SessionID: s.id, SelectionMode: request.mode(), Delivery: "preview-only"}
	if request.Library == nil {
		return preview, nil
	}
	snapshot, _, err := s.compose(request)
	if err != nil {
		return nil, err
	}
	preview.ContentRef, preview.Revision = new(snapshot.Ref()), request.Library.Revision.String()
	preview.InstructionCharacters = utf8.RuneCountInString(snapshot.Text)
	preview.Unavailable, preview.Selection = snapshot.Unavailable, snapshot.Selection
	if s.host == agent.ClaudeDesktop {
		preview.InstructionBytes, preview.ProjectScope = new(len(snapshot.Text)), noProjectScope
		preview.HostMaySaveToFile = new(false) // No page is that long.
	}
	if snapshot.Text != "" {
		preview.Pages = len(snapshot.Pages())
	}
	return preview, nil
}

// Off notes in the receipt that the instructions no longer apply, and keeps the history.
func (s *Session) Off(ctx context.Context) (View, error) {
	receipt, keeping, err := s.update(ctx, func(receipt *Receipt) error {
		*receipt.Enabled = false
		return nil
	})
	if err != nil {
		return View{}, err
	}
	return receipt.view(offMessage, keeping), nil
}

// Confirm notes that the newest delivery was read to its end marker. The first stamp stays.
func (s *Session) Confirm(ctx context.Context, marker string) (View, error) {
	receipt, keeping, err := s.update(ctx, func(receipt *Receipt) error {
		newest := receipt.newest()
		if newest.EndMarker == nil || *newest.EndMarker != strings.TrimSpace(marker) {
			return fmt.Errorf("%q is not the end marker of this session's newest delivery; report the end_marker that came with its last page", marker)
		}
		if newest.ConfirmedAt == nil {
			newest.ConfirmedAt = new(now())
		}
		return nil
	})
	if err != nil {
		return View{}, err
	}
	return receipt.view("", keeping), nil
}

// Status writes nothing, and needs no claim since receipts are replaced whole.
func (s *Session) Status() (View, error) {
	receipt, err := s.read()
	if err != nil {
		return View{}, err
	}
	return receipt.view("", Keeping{}), nil
}
