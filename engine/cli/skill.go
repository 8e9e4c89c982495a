package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/skill/agent"
	"github.com/agentpack/rules_agentpack/engine/internal/skill/register"
	"github.com/agentpack/rules_agentpack/engine/internal/skill/statedir"
)

// hostFlags are the flags of every skill and session command.
type hostFlags struct {
	hosts    []string
	stateDir string
}

func (f *hostFlags) addTo(cmd *cobra.Command, usage string) {
	cmd.Flags().StringSliceVar(&f.hosts, "host", []string{string(agent.Codex)}, usage)
	addStateDir(cmd, &f.stateDir)
}

func addStateDir(cmd *cobra.Command, dir *string) {
	cmd.Flags().StringVar(dir, "state-dir", "",
		"keep registrations and receipts in `DIR` (default $AGENTPACK_STATE_DIR, else $XDG_STATE_HOME/agentpack, else ~/.local/state/agentpack)")
}

const skillHosts = "the `HOST`: codex, claude-code, or for instructions claude-desktop (repeatable)"

// resolve returns at least one host, and each once.
func (f *hostFlags) resolve() (statedir.Dir, []agent.Host, error) {
	var hosts []agent.Host
	for name := range strings.SplitSeq(strings.Join(f.hosts, ","), ",") {
		h, err := agent.Parse(name)
		if err != nil {
			return "", nil, err
		}
		if !slices.Contains(hosts, h) {
			hosts = append(hosts, h)
		}
	}
	dir, err := statedir.Find(f.stateDir)
	return dir, hosts, err
}

func (f *hostFlags) registries() ([]*register.Registry, error) {
	dir, hosts, err := f.resolve()
	if err != nil {
		return nil, err
	}
	registries := make([]*register.Registry, len(hosts))
	for i, h := range hosts {
		if registries[i], err = register.Open(dir, h); err != nil {
			return nil, err
		}
	}
	return registries, nil
}

// printSkills prints the result for one skill on one host as it is, and any other as a list.
func printSkills[T any](term *terminal, results []T, alwaysList bool) error {
	if len(results) == 1 && !alwaysList {
		return term.printJSON(results[0])
	}
	return term.printJSON(map[string]any{"skills": results})
}

// noteOtherHost tells somebody who left out --host that the skill is registered elsewhere.
func (f *hostFlags) noteOtherHost(cmd *cobra.Command, term *terminal, name string) {
	dir, chosen, err := f.resolve()
	if err != nil || cmd.Flags().Changed("host") {
		return
	}
	statuses, _ := register.List(dir, register.Hosts)
	for _, status := range statuses {
		if status.Name == name && status.Host != chosen[0] {
			term.findings.Add(finding.SkillOnOtherHost, "%s is registered for %s, not for %s; pass --host %[2]s", name, status.Host, chosen[0])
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
