package task

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
)

// Role is what a case says of an end state. It is the start of the case's name.
type Role string

// The roles.
const (
	Right       Role = "right"
	Wrong       Role = "wrong"
	Alternative Role = "alternative"
	Idle        Role = "idle"
	Repeat      Role = "repeat"
)

// MustPass reports whether a case of this role is a correct end state.
func (r Role) MustPass() bool { return r == Right || r == Alternative || r == Repeat }

// RoleOf is empty for a name that no case has.
func RoleOf(name string) Role {
	start, _, hasRest := strings.Cut(name, "-")
	if role := Role(start); role.MustPass() || role == Wrong || role == Idle && !hasRest {
		return role
	}
	return ""
}

// checkpointPrefixes start the names of the checkpoints that are a task's cases.
var checkpointPrefixes = map[Role]string{Right: "right-", Wrong: "near-", Alternative: "alternative-", Repeat: "repeat-"}

// CaseOf says whose case a checkpoint is. The role is empty if it is none, and the task if it fits none.
func CaseOf(checkpoint string, tasks []string) (role Role, task string) {
	for candidate, prefix := range checkpointPrefixes {
		if rest, ok := strings.CutPrefix(checkpoint, prefix); ok {
			role = candidate
			for _, name := range tasks {
				if after, ok := strings.CutPrefix(rest, name); ok && len(name) > len(task) && (strings.Trim(after, "0123456789") == "" || after[0] == '-') {
					task = name
				}
			}
		}
	}
	return role, task
}

// example is an end state other than the solution.
type example struct {
	*state
	id           string
	role         Role
	isCheckpoint bool
}

func (p *proof) endState() (*state, error) {
	t := p.task
	change := overlay{
		name: "the solution", layout: "`strip_prefix` should end at the folder that stands for the home",
		deletes: t.Deletes, folders: t.Folders, keys: t.Dconf, ModesAndLinks: t.ModesAndLinks,
	}
	if t.Solution != nil {
		change.files = t.Solution.Entries()
	}
	if err := change.refuseMarks(p.seed); err != nil && t.has(check.MatchesSolution) {
		return nil, err
	}
	needsNone := len(p.timeline.checkpoints) == 0 && t.has(check.Python) && !t.has(check.MatchesSolution) && !slices.ContainsFunc(t.Checks, check.Check.IsListed)
	if t.hasSolution() || needsNone || t.isQuestion() && t.EndCheckpoint == "" {
		return change.layOver(p.seed, p.env)
	}
	start, end, err := p.timeline.span(t)
	if err != nil {
		return nil, err
	}
	if sharing := p.timeline.unplaced; len(sharing) > 1 && slices.Contains(sharing, t.Name) {
		return nil, fmt.Errorf("the tasks %q would all take the last checkpoint as their solution; give each an end checkpoint, or the name of one of %q",
			sharing, p.timeline.names())
	}
	p.report.EndCheckpoint = &p.timeline.checkpoints[end].Name
	recorded, err := p.timeline.between(start, end)
	if err != nil {
		return nil, err
	}
	// A recording does not see empty folders.
	added, err := change.layOver(stateOf("", recorded.Home.Home), p.env)
	if err != nil {
		return nil, err
	}
	recorded.Folders, recorded.Dconf = added.Folders, added.Dconf
	return recorded, change.layModesAndLinks(recorded, p.env.Owned)
}

func (p *proof) recordedExamples() ([]example, error) {
	var examples []example
	for _, name := range slices.Concat(p.timeline.names(), p.task.NearCheckpoints) {
		role, owner := CaseOf(name, p.timeline.taskNames)
		switch compares := p.task.has(check.MatchesSolution); {
		case slices.ContainsFunc(examples, func(e example) bool { return e.id == name }):
			continue
		case slices.Contains(p.task.NearCheckpoints, name) || name == "near-"+p.task.Name:
			role = Wrong
		case name == string(Idle):
			role = Idle
		// A task with listed checks alone has only the near misses that it names.
		case owner != p.task.Name || !compares:
			continue
		}
		index, err := p.timeline.find(name)
		if err != nil {
			return nil, err
		}
		s, err := p.timeline.between(p.timeline.caseStart(p.task, index), index)
		if err != nil {
			return nil, err
		}
		if role.MustPass() {
			s.Folders = p.end.Folders
			if err := (overlay{name: s.name, ModesAndLinks: p.task.ModesAndLinks, isCase: true}).layModesAndLinks(s, p.env.Owned); err != nil {
				return nil, err
			}
		}
		examples = append(examples, example{s, name, role, true})
	}
	return examples, nil
}

// byFolder groups files by the first part of their paths, and takes that part off.
func byFolder(files *tree.Plan, noun, layout string) (map[string][]tree.Entry, error) {
	folders := map[string][]tree.Entry{}
	for _, file := range files.Entries() {
		name, path, inFolder := strings.Cut(file.Path, "/")
		if !inFolder {
			return nil, fmt.Errorf("%s is in no %s; %s", file.Origin, noun, layout)
		}
		file.Path = path
		folders[name] = append(folders[name], file)
	}
	return folders, nil
}

// folderExamples reads `cases` or `near_misses`. role gives a folder's.
func (p *proof) folderExamples(files *tree.Plan, noun, attribute string, role func(string) Role) ([]example, error) {
	if files == nil {
		return nil, nil
	}
	layout := fmt.Sprintf("each folder directly below `%s` is one %s, and stands for the home", attribute, noun)
	folders, err := byFolder(files, noun, layout)
	if err != nil {
		return nil, err
	}
	var examples []example
	for _, name := range slices.Sorted(maps.Keys(folders)) {
		change := overlay{name: fmt.Sprintf("the %s %q", noun, name), layout: layout, files: folders[name]}
		switch role(name) {
		case "":
			return nil, fmt.Errorf("%s is not named right-*, wrong-*, alternative-*, repeat-* or idle; %s", change.name, layout)
		case Right, Alternative, Repeat:
			change.deletes, change.folders, change.inherited = p.task.Deletes, p.task.Folders, p.task.Dconf
			change.ModesAndLinks, change.isCase = p.task.ModesAndLinks, true
		}
		if err := change.takeMarks(p.seed); err != nil {
			return nil, err
		}
		s, err := change.layOver(p.seed, p.env)
		if err != nil {
			return nil, err
		}
		examples = append(examples, example{s, name, role(name), false})
	}
	return examples, nil
}

func (p *proof) findStates() (err error) {
	if p.end != nil {
		return nil // A variant has those of its family's model, filled with its values.
	}
	if p.end, err = p.endState(); err != nil {
		return err
	}
	recorded, err := p.recordedExamples()
	if err != nil {
		return err
	}
	near, err := p.folderExamples(p.task.NearMisses, "near miss", "near_strip_prefix", func(string) Role { return Wrong })
	if err != nil {
		return err
	}
	cases, err := p.folderExamples(p.task.Cases, "case", "cases_strip_prefix", RoleOf)
	p.examples = slices.Concat(recorded, near, cases)
	return err
}
