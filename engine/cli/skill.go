package cli

import (
	"github.com/spf13/cobra"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/skill/agent"
	"github.com/agentpack/rules_agentpack/engine/internal/skill/register"
	"github.com/agentpack/rules_agentpack/engine/internal/skill/statedir"
)

// hostFlags are the flags of every skill and session command.
type hostFlags struct{ host, stateDir string }

func (f *hostFlags) addTo(cmd *cobra.Command, hosts string) {
	cmd.Flags().StringVar(&f.host, "host", string(agent.Codex), "the `HOST`: "+hosts)
	cmd.Flags().StringVar(&f.stateDir, "state-dir", "",
		"keep registrations and receipts in `DIR` (default $AGENTPACK_STATE_DIR, else $XDG_STATE_HOME/agentpack, else ~/.local/state/agentpack)")
}

const skillHosts = "codex or claude-code"

func (f *hostFlags) resolve() (statedir.Dir, agent.Host, error) {
	h, err := agent.Parse(f.host)
	if err != nil {
		return "", "", err
	}
	dir, err := statedir.Find(f.stateDir)
	return dir, h, err
}

func (f *hostFlags) registry() (*register.Registry, error) {
	dir, h, err := f.resolve()
	if err != nil {
		return nil, err
	}
	return register.Open(dir, h)
}

// noteOtherHost tells somebody who left out --host that the skill is registered elsewhere.
func (f *hostFlags) noteOtherHost(cmd *cobra.Command, term *terminal, name string) {
	dir, chosen, err := f.resolve()
	if err != nil || cmd.Flags().Changed("host") {
		return
	}
	statuses, _ := register.List(dir, register.Hosts)
	for _, status := range statuses {
		if status.Name == name && status.Host != chosen {
			term.findings.Add(finding.SkillOnOtherHost, "%s is registered for %s, not for %s; pass --host %[2]s", name, status.Host, chosen)
		}
	}
}

// failingWithTwo gives every failure of a skill or session command one status.
func failingWithTwo(run func(*cobra.Command, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if err := run(cmd, args); err != nil {
			return &exitError{status: exitUsage, err: err}
		}
		return nil
	}
}
