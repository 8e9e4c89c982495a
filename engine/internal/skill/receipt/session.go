// Package receipt delivers instructions to one conversation, and keeps the receipt.
package receipt

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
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
	return filepath.EvalSymlinks(dir)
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
		preview.HostMaySaveToFile = new(len(snapshot.Text) > instructions.DesktopInlineBytes)
	}
	return preview, nil
}

// Use writes a delivery to the receipt and then returns its text, so no text leaves without
// a receipt. expectedRef, unless nil, is the content ref that it must have.
func (s *Session) Use(ctx context.Context, request Request, expectedRef *string) (*Outcome, error) {
	if request.Library == nil {
		view, err := s.Off(ctx)
		return &Outcome{View: view}, err
	}
	snapshot, cwd, err := s.compose(request)
	if err != nil {
		return nil, err
	}
	ref := snapshot.Ref()
	outcome := &Outcome{Unavailable: snapshot.Unavailable}
	message := blankMessage
	receipt, err := s.update(ctx, func(receipt *Receipt) error {
		path, err := s.keepSnapshot(ctx, ref, snapshot.Text)
		if err != nil {
			return err
		}
		if expectedRef != nil && strings.TrimPrefix(*expectedRef, "sha256:") != ref {
			return fmt.Errorf("the selection now has the content ref %s, not the expected %q, so nothing was delivered; preview it again",
				ref, *expectedRef)
		}
		if *receipt.Enabled = snapshot.Text != ""; !*receipt.Enabled {
			return nil
		}
		receipt.Deliveries = append(receipt.Deliveries, Delivery{
			At: time.Now().UTC().Format(timeLayout), ContentRef: ref, Cwd: cwd, Delivery: returnedAsContext,
			InstructionSHA256: ref, Revision: request.Library.Revision.String(), SnapshotPath: path,
		})
		outcome.Delivery, outcome.ContentRef, outcome.InstructionText = returnedAsContext, ref, snapshot.Text
		message = deliveredMessage
		return nil
	})
	if err != nil {
		return nil, err
	}
	outcome.View = receipt.view(message)
	return outcome, nil
}

// Off notes in the receipt that the instructions no longer apply, and keeps the history.
func (s *Session) Off(ctx context.Context) (View, error) {
	receipt, err := s.update(ctx, func(receipt *Receipt) error {
		*receipt.Enabled = false
		return nil
	})
	if err != nil {
		return View{}, err
	}
	return receipt.view(offMessage), nil
}

// Status writes nothing, and needs no lock since receipts are replaced whole.
func (s *Session) Status() (View, error) {
	receipt, err := s.read()
	if err != nil {
		return View{}, err
	}
	return receipt.view(""), nil
}

// errDesktopWrites refuses a write to a Desktop receipt. With one writer for
// them, the engine and the bundle's server need no lock in common.
var errDesktopWrites = errors.New("only the bundle's server writes Claude Desktop's receipts; call its tool in the conversation")

func (s *Session) update(ctx context.Context, change func(*Receipt) error) (receipt *Receipt, err error) {
	if s.host == agent.ClaudeDesktop {
		return nil, errDesktopWrites
	}
	err = s.state.Locked(ctx, func() error {
		if receipt, err = s.read(); err != nil {
			return err
		}
		if err := change(receipt); err != nil {
			return err
		}
		return s.write(ctx, receipt)
	})
	return receipt, err
}
