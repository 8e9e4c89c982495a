package catalog

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
)

// Harbor's agents leave their reply in these files of their folder of logs. Only computer-1 and our oracle write the first.
const (
	ReplyFile      = "final_answer.txt"
	TrajectoryFile = "trajectory.json"
)

// The answer is sought in this much of the end of a reply, and in a trajectory of at most this size.
const (
	maxReplyBytes      = 1 << 20
	maxTrajectoryBytes = 256 << 20
)

// ReplyIn gives an agent's last message, or nothing if its folder of logs has none. The agent may have
// written those files itself, so none that is damaged or is a link is an error.
func ReplyIn(logs string) string {
	reply := string(endOf(filepath.Join(logs, ReplyFile), maxReplyBytes))
	if _, hasAnswer := check.AnswerIn(reply); hasAnswer {
		return reply
	}
	var trajectory struct {
		Steps []struct {
			Source  string
			Message json.RawMessage
		}
	}
	_ = json.Unmarshal(endOf(filepath.Join(logs, TrajectoryFile), maxTrajectoryBytes), &trajectory)
	for _, step := range slices.Backward(trajectory.Steps) {
		if message := textOf(step.Message); step.Source == "agent" && message != "" && reply == "" {
			return message
		}
	}
	return reply
}

// textOf reads a message, which is a text or a list of parts.
func textOf(message json.RawMessage) (text string) {
	var parts []struct{ Text string }
	if json.Unmarshal(message, &text) != nil && json.Unmarshal(message, &parts) == nil {
		for _, part := range parts {
			text += part.Text + "\n"
		}
	}
	return text
}

func endOf(path string, limit int64) []byte {
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := tree.OpenFile(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	end, _ := io.ReadAll(io.NewSectionReader(file, max(info.Size()-limit, 0), limit))
	return end
}
