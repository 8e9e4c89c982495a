package receipt

import (
	"fmt"

	"github.com/agentpack/rules_agentpack/engine/internal/skill/instructions"
)

// briefUnavailable is how many items a Brief names, so that a page always has room.
const briefUnavailable = 8

// Brief is what a model needs to know beside a page of text, and no more.
type Brief struct {
	SessionID       string                     `json:"session_id"`
	ContentRef      string                     `json:"content_ref,omitempty"`
	Page            int                        `json:"page"`
	Pages           int                        `json:"pages"`
	Unavailable     []instructions.Unavailable `json:"unavailable,omitempty"`
	MoreUnavailable int                        `json:"more_unavailable,omitempty"`
	Keeping
	NextPage  string `json:"next_page,omitempty"`
	EndMarker string `json:"end_marker,omitempty"`
	Message   string `json:"message"`
}

// Brief is for an outcome that holds a page.
func (o *Outcome) Brief() Brief {
	shown := o.Unavailable[:min(len(o.Unavailable), briefUnavailable)]
	brief := Brief{
		SessionID: o.SessionID, Page: o.Page, Pages: o.Pages, Unavailable: shown, MoreUnavailable: len(o.Unavailable) - len(shown),
		Keeping: o.Keeping, NextPage: o.NextPage, EndMarker: o.EndMarker, Message: "That is the end of the instructions.",
	}
	if o.Page == 1 {
		brief.ContentRef = o.ContentRef
	}
	if o.NextPage != "" {
		brief.Message = "There is more. Run the same command with --page " + o.NextPage
	} else if o.EndMarker != "" {
		brief.Message += fmt.Sprintf(" Confirm it with: status --end-marker-seen '%s' --host %s", o.EndMarker, o.Host)
	}
	return brief
}
