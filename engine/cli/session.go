package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentpack/rules_agentpack/engine/internal/skill/instructions"
	"github.com/agentpack/rules_agentpack/engine/internal/skill/receipt"
	"github.com/agentpack/rules_agentpack/engine/internal/skill/register"
)

// sessionFlags are the flags of every session command.
type sessionFlags struct {
	hostFlags
	id, library, generation string
}

func (f *sessionFlags) addTo(cmd *cobra.Command) {
	f.hostFlags.addTo(cmd, "the `HOST`: codex, claude-code, claude-desktop or gemini-cli; inside Claude Code, that is the default")
	flags := cmd.Flags()
	flags.StringVar(&f.id, "session", "", "the conversation's `ID` (default $CODEX_THREAD_ID or $CLAUDE_CODE_SESSION_ID; except for Codex, preview and use otherwise mint it)")
	flags.StringVar(&f.library, "library", "", "the instructions skill in `DIR` (default: the one that is registered for the host)")
	flags.StringVar(&f.generation, "generation", "", "the registered copy in `DIR` whose script is calling")
	_ = flags.MarkHidden("generation")
	cmd.MarkFlagsMutuallyExclusive("generation", "library")
	cmd.MarkFlagsMutuallyExclusive("generation", "state-dir")
}

func (f *sessionFlags) open(cmd *cobra.Command, mayMint bool) (*receipt.Session, error) {
	if f.generation != "" {
		generation, err := register.OpenGeneration(f.generation)
		if err != nil {
			return nil, fmt.Errorf("%w (see `agentpack skill status`)", err)
		}
		f.stateDir, f.library = string(generation.State()), generation.SkillDir()
	}
	if running := receipt.RunningHost(); running != "" && !cmd.Flags().Changed("host") && !cmd.Flags().Changed("session") {
		f.hosts = []string{string(running)}
	}
	dir, hosts, err := f.resolve()
	if len(hosts) > 1 {
		err = errors.New("a conversation has one host; pass --host once")
	}
	if err == nil && !cmd.Flags().Changed("session") {
		f.id, err = receipt.ChooseID(hosts[0], mayMint)
	}
	if err != nil {
		return nil, err
	}
	return receipt.Open(dir, hosts[0], f.id)
}

// selectionFlags are the flags of preview and use.
type selectionFlags struct {
	sessionFlags
	domains        []string
	cwd            string
	noInstructions bool
}

func (f *selectionFlags) addTo(cmd *cobra.Command) {
	f.sessionFlags.addTo(cmd)
	flags := cmd.Flags()
	flags.StringArrayVar(&f.domains, "domains", nil, "select the domains `A,B`, or all, in place of the default ones")
	flags.BoolVar(&f.noInstructions, "no-instructions", false, "select nothing, not even the core items")
	flags.StringVar(&f.cwd, "cwd", "", "match projects against `DIR` (default: the working directory)")
	cmd.MarkFlagsMutuallyExclusive("domains", "no-instructions")
}

func (f *selectionFlags) openWithRequest(cmd *cobra.Command, mayMint bool) (*receipt.Session, receipt.Request, error) {
	request := receipt.Request{Cwd: f.cwd}
	conversation, err := f.open(cmd, mayMint)
	if err != nil || f.noInstructions {
		return conversation, request, err
	}
	for domain := range strings.SplitSeq(strings.Join(f.domains, ","), ",") {
		if domain = strings.TrimSpace(domain); domain != "" {
			request.Domains = append(request.Domains, domain)
		}
	}
	if request.Domains == nil && cmd.Flags().Changed("domains") {
		return nil, request, errors.New("--domains names no domain; leave it out for the default ones, or pass --no-instructions")
	}
	request.Library, err = f.openLibrary()
	return conversation, request, err
}

func (f *selectionFlags) openLibrary() (*instructions.Library, error) {
	if f.library != "" {
		return instructions.Open(f.library)
	}
	dir, hosts, err := f.resolve()
	if err != nil {
		return nil, err
	}
	folder, err := register.InstructionsSkill(dir, hosts[0])
	if err != nil {
		return nil, err
	}
	return instructions.Open(folder)
}
