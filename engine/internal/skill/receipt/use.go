package receipt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"github.com/agentpack/rules_agentpack/engine/internal/skill/agent"
	"github.com/agentpack/rules_agentpack/engine/internal/skill/instructions"
)

// UseOptions says what of a selection to return.
type UseOptions struct {
	ExpectedRef *string // the content ref that the text must have
	Page        string  // FirstPage, a page's NextPage, or empty for the whole text
}

// Use returns the text, or a page of it. A delivery is in the receipt before its first text is
// returned, unless this process may not write there, which the outcome then says.
func (s *Session) Use(ctx context.Context, request Request, options UseOptions) (*Outcome, error) {
	if request.Library == nil {
		view, err := s.Off(ctx)
		return &Outcome{View: view}, err
	}
	snapshot, cwd, err := s.compose(request)
	if err != nil {
		return nil, err
	}
	ref, pages := snapshot.Ref(), snapshot.Pages()
	if options.ExpectedRef != nil && strings.TrimPrefix(*options.ExpectedRef, "sha256:") != ref {
		return nil, fmt.Errorf("the selection now has the content ref %s, not the expected %q, so nothing was delivered; preview it again",
			ref, *options.ExpectedRef)
	}
	outcome := &Outcome{Delivery: returnedAsContext, ContentRef: ref, Unavailable: snapshot.Unavailable, Page: 1, Pages: len(pages)}
	var marker string
	switch {
	case options.Page != "" && options.Page != FirstPage:
		marker, err = s.resume(outcome, options.Page)
	case snapshot.Text == "":
		view, err := s.Off(ctx)
		view.Message = blankMessage
		return &Outcome{View: view, Unavailable: snapshot.Unavailable}, err
	default:
		marker, err = s.begin(ctx, outcome, snapshot, Delivery{Cwd: cmp.Or(cwd, "/"), Revision: request.Library.Revision.String()})
	}
	if err != nil {
		return nil, err
	}
	outcome.InstructionText = pages[outcome.Page-1]
	switch {
	case options.Page == "" && len(pages) > 1:
		// A host may cut the middle out of this much, so it comes with nothing to confirm.
		outcome.InstructionText, outcome.Page, outcome.Pages = snapshot.Text, 0, 0
	case outcome.Page < len(pages):
		outcome.NextPage = pageName(outcome.Page+1, ref, marker)
	default:
		outcome.EndMarker = marker
	}
	return outcome, nil
}

// begin records a delivery, and returns its end marker if it could.
func (s *Session) begin(ctx context.Context, outcome *Outcome, snapshot *instructions.Snapshot, delivery Delivery) (string, error) {
	ref := outcome.ContentRef
	delivery.ContentRef, delivery.InstructionSHA256, delivery.Delivery = ref, ref, returnedAsContext
	delivery.EndMarker = new(endMarkerPrefix + randomHex(endMarkerDigits))
	receipt, keeping, err := s.update(ctx, func(receipt *Receipt) (err error) {
		if delivery.SnapshotPath, err = s.keepSnapshot(ctx, ref, snapshot.Text); err != nil {
			return err
		}
		// Desktop retries a failed call without telling the model.
		if outcome.Repeat = s.host == agent.ClaudeDesktop && receipt.activeMarker(ref) != ""; !outcome.Repeat {
			delivery.At = now()
			receipt.Enabled, receipt.Deliveries = new(true), append(receipt.Deliveries, delivery)
		}
		return nil
	})
	if err != nil {
		return "", err
	}
	outcome.View = receipt.view(deliveredMessage, keeping)
	if !*keeping.ReceiptKept {
		return "", nil
	}
	return receipt.activeMarker(ref), nil
}

// resume finds a later page of a delivery, and writes nothing.
func (s *Session) resume(outcome *Outcome, page string) (marker string, err error) {
	receipt, err := s.read()
	if errors.Is(err, fs.ErrPermission) {
		receipt = s.emptyReceipt()
	} else if err != nil {
		return "", err
	}
	outcome.Page, marker, err = receipt.findPage(page, outcome.ContentRef, outcome.Pages)
	outcome.View, outcome.Unavailable = receipt.view(deliveredMessage, Keeping{ReceiptKept: new(marker != "")}), nil
	return marker, err
}

func now() string { return time.Now().UTC().Format(timeLayout) }
