package receipt

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"

	"github.com/agentpack/rules_agentpack/engine/internal/format/quote"
	"github.com/agentpack/rules_agentpack/engine/internal/skill/agent"
)

// Keeping says whether a command could write the receipt, and if not, how to allow that.
type Keeping struct {
	ReceiptKept    *bool  `json:"receipt_kept,omitempty"` // nil for a command that had nothing to write
	ReceiptAdvice  string `json:"receipt_advice,omitempty"`
	ReceiptSetting string `json:"receipt_setting,omitempty"`
}

// keeping takes the result of a write. Being forbidden to write is no failure, as hosts run
// commands in a sandbox by default, and the text matters more than its receipt.
func (s *Session) keeping(err error) (Keeping, error) {
	if !errors.Is(err, fs.ErrPermission) && !errors.Is(err, syscall.EROFS) {
		return Keeping{ReceiptKept: new(true)}, err
	}
	// This folder stays the same through every edit of the text, and holds nothing that runs.
	folder := s.state.Sessions()
	unkept := Keeping{ReceiptKept: new(false), ReceiptAdvice: "No receipt was kept, because this command may not write to " + folder + "."}
	if _, err := os.Stat(folder); err != nil {
		unkept.ReceiptAdvice += " Create that folder."
	}
	switch s.host {
	case agent.Codex:
		unkept.ReceiptAdvice += ` To keep receipts, merge receipt_setting into Codex's config.toml. It applies with sandbox_mode = "workspace-write".`
		unkept.ReceiptSetting = fmt.Sprintf("[sandbox_workspace_write]\nwritable_roots = [%s]", quote.String(folder))
	case agent.ClaudeCode:
		unkept.ReceiptAdvice += " To keep receipts, merge receipt_setting into Claude Code's settings.json."
		unkept.ReceiptSetting = fmt.Sprintf(`{"sandbox": {"filesystem": {"allowWrite": [%s]}}}`, quote.String(folder))
	}
	return unkept, nil
}
