package register

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/skill"
	"github.com/agentpack/rules_agentpack/engine/internal/skill/agent"
	"github.com/agentpack/rules_agentpack/engine/internal/skill/instructions"
	"github.com/agentpack/rules_agentpack/engine/internal/skill/statedir"
)

// Status is what is known of one skill on one host.
type Status struct {
	Name          string     `json:"name"`
	Host          agent.Host `json:"host"`
	Registered    bool       `json:"registered"`
	DiscoveryPath string     `json:"discovery_path"`
	*Details                 // nil when what is at DiscoveryPath is not ours

	// NativeDiscovery is always "unverified": only the host knows what it has loaded.
	NativeDiscovery   string   `json:"native_discovery"`
	SessionActivation string   `json:"session_activation"`
	NeedsAction       []string `json:"needs_action,omitempty"`
}

// Details is the part of a Status that takes reading the skill.
type Details struct {
	Generation         *string `json:"generation"`
	SkillDigest        string  `json:"skill_digest,omitempty"`
	ImplicitInvocation bool    `json:"implicit_invocation"`
	Repository         string  `json:"repository,omitempty"`

	// AlsoReadBy is the other hosts that load skills from this one's folder.
	AlsoReadBy []OtherHost `json:"also_read_by,omitempty"`
}

// OtherHost is what holds for a host that a skill was not registered for.
type OtherHost struct {
	Host               agent.Host `json:"host"`
	ImplicitInvocation bool       `json:"implicit_invocation"`
}

// The values of SessionActivation.
const (
	explicitUseOnly = "explicit-use-only"
	hostDecides     = "host-decides"
	unknown         = "unknown" // Something is there that cannot be vouched for.
)

func (r *Registry) unregistered(name string, obstacle error) Status {
	status := Status{
		Name: name, Host: r.host, DiscoveryPath: r.link(name), Details: new(Details),
		NativeDiscovery: "unverified", SessionActivation: explicitUseOnly,
	}
	if obstacle != nil {
		status.Details, status.SessionActivation, status.NeedsAction = nil, unknown, []string{obstacle.Error()}
	}
	return status
}

// describe gives the status of a generation, which is nil if the skill is not registered.
func (r *Registry) describe(name string, generation *Generation) Status {
	status := r.unregistered(name, nil)
	if generation == nil {
		return status
	}
	status.Registered, status.Generation, status.SkillDigest = true, &generation.dir, generation.entry.SkillDigest
	status.Repository = generation.entry.Repository
	if r.host == agent.Codex {
		// Gemini CLI honours neither switch.
		status.AlsoReadBy = []OtherHost{{Host: agent.GeminiCLI, ImplicitInvocation: true}}
	}
	loaded, err := loadSkill(generation.SkillDir(), new(finding.List))
	if err != nil {
		status.ImplicitInvocation, status.SessionActivation, status.NeedsAction = true, unknown, []string{err.Error()}
		return status
	}
	status.ImplicitInvocation = loaded.ImplicitOnCodex
	if r.host == agent.ClaudeCode {
		status.ImplicitInvocation = loaded.ImplicitOnClaudeCode
	}
	if status.ImplicitInvocation {
		status.SessionActivation = hostDecides
	}
	return status
}

// Status looks at one skill. What stands in its way is reported, not an error.
func (r *Registry) Status(name string) (Status, error) {
	if err := skill.CheckFolderName(name); err != nil {
		return Status{}, err
	}
	return r.status(name), nil
}

func (r *Registry) status(name string) Status {
	generation, err := r.owned(name)
	if generation == nil {
		return r.unregistered(name, err)
	}
	status := r.describe(name, generation)
	if sum := generation.entry.Engine; sum != "" {
		err = checkEngine(r.state, sum)
		if errors.Is(err, fs.ErrNotExist) {
			err = fmt.Errorf("the engine %s is gone; register the skill again", enginePath(r.state, sum))
		}
		if err != nil {
			status.NeedsAction = append(status.NeedsAction, err.Error())
		}
	}
	return status
}

// List gives the status of every registration with these hosts.
func List(dir statedir.Dir, hosts []agent.Host) ([]Status, error) {
	statuses := []Status{}
	for _, h := range hosts {
		r, err := Open(dir, h)
		if err != nil {
			return nil, err
		}
		entries, err := os.ReadDir(r.folder)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for _, entry := range entries {
			// Every link that has the form of ours is listed, healthy or not.
			target, _ := os.Readlink(r.link(entry.Name()))
			if _, ours := generationOf(target, entry.Name()); ours && skill.CheckFolderName(entry.Name()) == nil {
				statuses = append(statuses, r.status(entry.Name()))
			}
		}
	}
	return statuses, nil
}

// InstructionsSkill returns the folder of the host's one instructions skill. Claude Desktop
// takes that of any host, and the newest of one name, as its bundle's server does.
func InstructionsSkill(dir statedir.Dir, h agent.Host) (string, error) {
	hosts := []agent.Host{h}
	switch h {
	case agent.ClaudeDesktop:
		hosts = Hosts
	case agent.GeminiCLI:
		hosts = []agent.Host{agent.Codex}
	}
	statuses, err := List(dir, hosts)
	if err != nil {
		return "", err
	}
	links := map[string]string{}
	for _, status := range statuses {
		_, err := os.Stat(filepath.Join(status.DiscoveryPath, instructions.LibraryFile))
		if status.Registered && err == nil && linkTime(status.DiscoveryPath).After(linkTime(links[status.Name])) {
			links[status.Name] = status.DiscoveryPath
		}
	}
	switch found := slices.Sorted(maps.Values(links)); len(found) {
	case 0:
		return "", fmt.Errorf("no intact instructions skill is registered for %s (see `agentpack skill status`); register one, or name its folder with --library", h)
	case 1:
		return found[0], nil
	default:
		return "", fmt.Errorf("several instructions skills are registered; choose one with --library: %s", strings.Join(found, ", "))
	}
}

func linkTime(link string) time.Time {
	if info, err := os.Lstat(link); err == nil {
		return info.ModTime()
	}
	return time.Time{}
}
