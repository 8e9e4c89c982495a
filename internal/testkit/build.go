package testkit

import (
	"encoding/json"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"
)

// BuildReport is the output of `agentpack build --json`.
type BuildReport struct {
	Targets []struct {
		Label, Path, Digest, Status, Reason string
		Changed, Private                    bool
	}
	Built, Restored, Failed int
	UpToDate                int `json:"up_to_date"`
}

// Digests maps each built label to its digest.
func (r BuildReport) Digests() map[string]string {
	digests := map[string]string{}
	for _, target := range r.Targets {
		digests[target.Label] = target.Digest
	}
	return digests
}

// RunBuild runs an `agentpack build`, which must succeed, and returns its report.
func RunBuild(t testing.TB, cmd *exec.Cmd) BuildReport {
	t.Helper()
	cmd.Args = append(cmd.Args, "--json")
	var report BuildReport
	require.NoError(t, json.Unmarshal([]byte(Run(t, cmd).Stdout), &report))
	return report
}
