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
	f.hostFlags.addTo(cmd, "codex, claude-code or claude-desktop")
	flags := cmd.Flags()
	flags.StringVar(&f.id, "session", "", "the conversation's `ID` (default $CODEX_THREAD_ID on codex; elsewhere preview and use mint one)")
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
	dir, h, err := f.resolve()
	if err == nil && !cmd.Flags().Changed("session") {
		f.id, err = receipt.ChooseID(h, mayMint)
	}
	if err != nil {
		return nil, err
	}
	return receipt.Open(dir, h, f.id)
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

func (f *selectionFlags) openWithRequest(cmd *cobra.Command) (*receipt.Session, receipt.Request, error) {
	request := receipt.Request{Cwd: f.cwd}
	conversation, err := f.open(cmd, true)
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
	skills, err := f.registry()
	if err != nil {
		return nil, fmt.Errorf("name an instructions skill with --library: %w", err)
	}
	folder, err := skills.InstructionsSkill()
	if err != nil {
		return nil, err
	}
	return instructions.Open(folder)
}
