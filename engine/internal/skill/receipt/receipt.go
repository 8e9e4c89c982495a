package receipt

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/skill/agent"
	"github.com/agentpack/rules_agentpack/engine/internal/skill/statedir"
)

// instructions/server/receipts.mjs writes the same format.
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

// newest is the last delivery, or an empty one.
func (r *Receipt) newest() *Delivery {
	if len(r.Deliveries) == 0 {
		return new(Delivery)
	}
	return &r.Deliveries[len(r.Deliveries)-1]
}

func (s *Session) path(parts ...string) string {
	return filepath.Join(s.state.Sessions(), string(s.host), filepath.Join(parts...))
}

func (s *Session) receiptPath() string { return s.path(s.id + ".json") }

func (s *Session) emptyReceipt() *Receipt {
	return &Receipt{Deliveries: []Delivery{}, Enabled: new(false), Host: s.host, SchemaVersion: receiptVersion, SessionID: s.id}
}

// read refuses a damaged receipt and does not repair it, because it may be the only
// evidence of a delivery.
func (s *Session) read() (*Receipt, error) {
	path := s.receiptPath()
	data, err := readRegular(path)
	if errors.Is(err, fs.ErrNotExist) {
		return s.emptyReceipt(), nil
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
	case d.ConfirmedAt != nil && !isTime(*d.ConfirmedAt):
		return "confirmed_at"
	case !isPrefixedHex(d.ContentRef, "", 64):
		return "content_ref"
	case d.Cwd == "":
		return "cwd"
	case d.Delivery != returnedAsContext:
		return "delivery"
	case d.EndMarker == nil && desktop, d.EndMarker != nil && !isPrefixedHex(*d.EndMarker, endMarkerPrefix, endMarkerDigits):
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

// update lets change edit the receipt, and writes it back if it differs. Where this process
// may not write, it returns the receipt as it stands.
func (s *Session) update(ctx context.Context, change func(*Receipt) error) (receipt *Receipt, keeping Keeping, err error) {
	keeping, err = s.keeping(rewrite(ctx, s.receiptPath(), s.path("claims"), func() (_ []byte, err error) {
		if receipt, err = s.read(); err != nil {
			return nil, err
		}
		before, _ := text.JSON(receipt)
		if err := change(receipt); err != nil {
			return nil, err
		}
		after, err := text.JSON(receipt)
		if len(receipt.Deliveries) > 0 && bytes.Equal(before, after) {
			return nil, err
		}
		return after, err
	}))
	if err == nil && !*keeping.ReceiptKept {
		if receipt, err = s.read(); errors.Is(err, fs.ErrPermission) {
			receipt, err = s.emptyReceipt(), nil
		}
	}
	return receipt, keeping, err
}

// keepSnapshot stores a text under its ref, or checks the stored one.
func (s *Session) keepSnapshot(ctx context.Context, ref, content string) (string, error) {
	path := s.path("snapshots", ref+".md")
	stored, err := readRegular(path)
	if errors.Is(err, fs.ErrNotExist) {
		return path, rewrite(ctx, path, s.path("claims"), func() ([]byte, error) { return []byte(content), nil })
	}
	if err == nil && string(stored) != content {
		err = fmt.Errorf("the snapshot %s has been changed, and is left alone; move it away and try again", path)
	}
	return path, err
}
