package tryout

import (
	"cmp"
	"crypto/sha256"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/desktop/agentenv"
)

// furtherSamples is how many tasks of a family or a set are run besides the first.
const furtherSamples = 2

// variablesOf tells a script which task it is to solve, and a variant's values.
func variablesOf(entry agentenv.Entry) []string {
	variables := []string{"AGENTPACK_TASK=" + entry.Name}
	for _, name := range slices.Sorted(maps.Keys(entry.Values)) {
		variables = append(variables, "AGENTPACK_PARAM_"+strings.ToUpper(name)+"="+entry.Values[name])
	}
	return variables
}

// roster is the tasks of a bundle, with its families and sets.
type roster struct {
	entries map[string]agentenv.Entry
	// members has the tasks of each family and set, in order.
	members map[string][]string
}

func newRoster(tasks []string, entries []agentenv.Entry) roster {
	r := roster{map[string]agentenv.Entry{}, map[string][]string{}}
	for _, name := range tasks {
		r.entries[name] = agentenv.Entry{Name: name}
	}
	for _, entry := range entries {
		r.entries[entry.Name] = entry
		for _, group := range slices.Compact([]string{entry.Family, entry.Set}) {
			if group != "" {
				r.members[group] = append(r.members[group], entry.Name)
			}
		}
	}
	return r
}

// groupOf is the name of the target's set or family, or else the task's own.
func (r roster) groupOf(name string) string {
	return cmp.Or(r.entries[name].Set, r.entries[name].Family, name)
}

func (r roster) groups() []string {
	groups := map[string]bool{}
	for name := range r.entries {
		groups[r.groupOf(name)] = true
	}
	return slices.Sorted(maps.Keys(groups))
}

// chosen gives the task of a name, or the first of a family or a set and a few more. The
// name seeds the choice, so that a test's result can be cached and a failure comes back.
func (r roster) chosen(name string) []string {
	if _, isTask := r.entries[name]; isTask {
		return []string{name}
	}
	members := r.members[name]
	if len(members) <= 1+furtherSamples {
		return members
	}
	chosen := []string{members[0]}
	for _, at := range rand.New(rand.NewChaCha8(sha256.Sum256([]byte(name)))).Perm(len(members) - 1)[:furtherSamples] {
		chosen = append(chosen, members[1+at])
	}
	return chosen
}

// startOf is the task's name if it has a start of its own, and is empty for the application's seed.
func (r roster) startOf(name string) string {
	if r.entries[name].Start == nil {
		return ""
	}
	return name
}
