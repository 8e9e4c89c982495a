package receipt

import (
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/skill/agent"
	"github.com/agentpack/rules_agentpack/engine/internal/skill/instructions"
)

const (
	deliveredMessage = "The instructions were returned as context for this conversation. That is no proof that they were read."
	offMessage       = "Instructions are off for this conversation. Text that was already delivered cannot be taken back; " +
		"only a new conversation is free of it."
	blankMessage = "The selection has no text here, so nothing was delivered. " + offMessage

	noProjectScope = "none"
)

// View is a receipt and what follows from it. NativeActivation, HostLoading and
// ContextRetracted never change: they tell the reader what a receipt cannot show.
type View struct {
	*Receipt
	EverDelivered                    bool    `json:"ever_delivered"`
	ActiveContentRef                 *string `json:"active_content_ref"`
	CleanExclusionRequiresNewSession bool    `json:"clean_exclusion_requires_new_session"`
	NativeActivation                 bool    `json:"native_activation"`
	HostLoading                      string  `json:"host_loading"`
	ContextRetracted                 bool    `json:"context_retracted"`

	LatestEndConfirmed bool   `json:"latest_end_confirmed"`
	ProjectScope       string `json:"project_scope,omitempty"` // Desktop only
	Keeping
	Message string `json:"message,omitempty"`
}

func (r *Receipt) view(message string, keeping Keeping) View {
	shown := *r
	view := View{Receipt: &shown, HostLoading: "unverified", LatestEndConfirmed: r.newest().ConfirmedAt != nil, Keeping: keeping, Message: message}
	if len(r.Deliveries) > 0 {
		view.EverDelivered, view.CleanExclusionRequiresNewSession = true, !*r.Enabled
	}
	if *r.Enabled {
		view.ActiveContentRef = &r.newest().ContentRef
	}
	if r.Host == agent.ClaudeDesktop {
		view.ProjectScope = noProjectScope
		return view
	}
	// On the other hosts a model reads this, and could confirm text that it has not seen.
	shown.Deliveries = slices.Clone(r.Deliveries)
	for i := range shown.Deliveries {
		shown.Deliveries[i].EndMarker = nil
	}
	return view
}

// Preview is what Use would deliver, without the text.
type Preview struct {
	SessionID             string                     `json:"session_id"`
	ContentRef            *string                    `json:"content_ref"`
	Revision              string                     `json:"revision,omitempty"`
	InstructionCharacters int                        `json:"instruction_characters"`
	Pages                 int                        `json:"pages,omitempty"`
	Unavailable           []instructions.Unavailable `json:"unavailable,omitzero"`
	Selection             []string                   `json:"selection,omitzero"`
	SelectionMode         string                     `json:"selection_mode"`
	Delivery              string                     `json:"delivery"`
	NativeActivation      bool                       `json:"native_activation"`

	InstructionBytes  *int   `json:"instruction_bytes,omitempty"` // this and the rest: Desktop only
	ProjectScope      string `json:"project_scope,omitempty"`
	HostMaySaveToFile *bool  `json:"host_may_save_to_file,omitempty"`
}

// Outcome is the result of Use. InstructionText is empty when it acted as Off.
type Outcome struct {
	View
	Delivery        string                     `json:"delivery,omitempty"`
	ContentRef      string                     `json:"content_ref,omitempty"`
	InstructionText string                     `json:"instruction_text,omitempty"`
	Unavailable     []instructions.Unavailable `json:"unavailable,omitzero"`

	Page      int    `json:"page,omitempty"` // This and Pages are 0 for a long text that comes whole.
	Pages     int    `json:"pages,omitempty"`
	NextPage  string `json:"next_page,omitempty"`
	EndMarker string `json:"end_marker,omitempty"` // comes with the last page of a delivery that has a receipt
	Repeat    bool   `json:"repeat,omitempty"`     // Desktop only
}
