package receipt

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/agentpack/rules_agentpack/engine/internal/files/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/skill/agent"
	"github.com/agentpack/rules_agentpack/engine/internal/skill/statedir"
	"github.com/agentpack/rules_agentpack/engine/internal/text"
)

// instructions/server/receipts.mjs writes the same format for Claude Desktop.
const (
	receiptVersion    = 1
	returnedAsContext = "returned-as-context"
	timeLayout        = "2006-01-02T15:04:05.000Z"
	endMarkerPrefix   = "agentpack end "
	endMarkerDigits   = 12
)

// Receipt is the history of one conversation. Fields are in key order.
type Receipt struct {
	Deliveries    []Delivery `json:"deliveries"`
	Enabled       *bool      `json:"enabled"` // a pointer, to tell false from missing
	Host          agent.Host `json:"host"`
	SchemaVersion int        `json:"schema_version"`
	SessionID     string     `json:"session_id"`
}

// Delivery is one return of text to a conversation. Fields are in key order.
type Delivery struct {
	At                string  `json:"at"`
	ConfirmedAt       *string `json:"confirmed_at,omitempty"`
	ContentRef        string  `json:"content_ref"`
	Cwd               string  `json:"cwd"`
	Delivery          string  `json:"delivery"`
	EndMarker         *string `json:"end_marker,omitempty"`
	InstructionSHA256 string  `json:"instruction_sha256"`
	Revision          string  `json:"revision"`
	SnapshotPath      string  `json:"snapshot_path"`
}

func (s *Session) receiptPath() string { return s.state.Path("sessions", string(s.host), s.id+".json") }

// read refuses a damaged receipt and does not repair it, because it may be the only
// evidence of a delivery.
func (s *Session) read() (*Receipt, error) {
	path := s.receiptPath()
	data, err := readRegular(path)
	if errors.Is(err, fs.ErrNotExist) {
		return &Receipt{Deliveries: []Delivery{}, Enabled: new(false), Host: s.host, SchemaVersion: receiptVersion, SessionID: s.id}, nil
	} else if err != nil {
		return nil, err
	}
	receipt := new(Receipt)
	if err = statedir.ParseVersioned(data, receiptVersion, receipt); errors.Is(err, statedir.ErrNewer) {
		return nil, fmt.Errorf("the receipt %s is left alone: %w", path, err)
	} else if err == nil {
		err = receipt.check(s.host, s.id)
	}
	if err != nil {
		return nil, fmt.Errorf("the receipt %s is damaged, and is left alone: %w; move it away or start a new conversation", path, err)
	}
	return receipt, nil
}

func readRegular(path string) ([]byte, error) {
	if info, err := os.Lstat(path); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file, and is left alone; move it away", path)
	}
	return os.ReadFile(path)
}

func (r *Receipt) check(h agent.Host, id string) error {
	switch {
	case r.Host != h || r.SessionID != id:
		return fmt.Errorf("it is for the session %q on %q", r.SessionID, r.Host)
	case r.Enabled == nil || r.Deliveries == nil:
		return errors.New("it lacks enabled or deliveries")
	case *r.Enabled && len(r.Deliveries) == 0:
		return errors.New("it is enabled but has no delivery")
	}
	for i, delivery := range r.Deliveries {
		if field := delivery.malformedField(h == agent.ClaudeDesktop); field != "" {
			return fmt.Errorf("delivery %d has no valid %s", i+1, field)
		}
	}
	return nil
}

func (d Delivery) malformedField(desktop bool) string {
	switch {
	case !isTime(d.At):
		return "at"
	case d.ConfirmedAt != nil && (!desktop || !isTime(*d.ConfirmedAt)):
		return "confirmed_at"
	case !isPrefixedHex(d.ContentRef, "", 64):
		return "content_ref"
	case d.Cwd == "":
		return "cwd"
	case d.Delivery != returnedAsContext:
		return "delivery"
	case desktop != (d.EndMarker != nil) || desktop && !isPrefixedHex(*d.EndMarker, endMarkerPrefix, endMarkerDigits):
		return "end_marker"
	case d.InstructionSHA256 != d.ContentRef:
		return "instruction_sha256"
	case !isPrefixedHex(d.Revision, "sha256:", 64):
		return "revision"
	case d.SnapshotPath == "":
		return "snapshot_path"
	}
	return ""
}

func isTime(s string) bool {
	_, err := time.Parse(timeLayout, s)
	return err == nil
}

func (s *Session) write(ctx context.Context, receipt *Receipt) error {
	encoded, err := text.JSON(receipt)
	if err != nil {
		return err
	}
	return statedir.Publish(ctx, tree.Artifact{File: tree.Bytes(encoded)}, s.receiptPath(), true)
}

// keepSnapshot stores a text under its ref, or checks the stored one.
func (s *Session) keepSnapshot(ctx context.Context, ref, content string) (string, error) {
	path := s.state.Path("sessions", string(s.host), "snapshots", ref+".md")
	stored, err := readRegular(path)
	if errors.Is(err, fs.ErrNotExist) {
		return path, statedir.Publish(ctx, tree.Artifact{File: tree.Text(content)}, path, false)
	}
	if err == nil && string(stored) != content {
		err = fmt.Errorf("the snapshot %s has been changed, and is left alone; move it away and try again", path)
	}
	return path, err
}
