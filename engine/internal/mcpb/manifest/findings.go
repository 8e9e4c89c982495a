package manifest

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
)

// shown is how many faults, or findings of one kind, are worth reading.
const shown = 20

// Findings is what checks have to say. It holds that back until Report, so that
// checks which run side by side are heard in the same order every time.
type Findings struct {
	Faults []string // No user can overrule these.
	named  []namedFinding
}

type namedFinding struct {
	kind    *finding.Kind
	message string
}

// Faultf records something that no bundle can work with.
func (f *Findings) Faultf(format string, args ...any) {
	f.Faults = appendNew(f.Faults, fmt.Sprintf(format, args...))
}

// Notef records a warning, or a refusal that the user may overrule.
func (f *Findings) Notef(kind *finding.Kind, format string, args ...any) {
	f.named = appendNew(f.named, namedFinding{kind, fmt.Sprintf(format, args...)})
}

// Add takes over what other checks found.
func (f *Findings) Add(other Findings) {
	for _, fault := range other.Faults {
		f.Faults = appendNew(f.Faults, fault)
	}
	for _, named := range other.named {
		f.named = appendNew(f.named, named)
	}
}

func appendNew[T comparable](list []T, item T) []T {
	// Far more than are ever shown are not worth comparing.
	if len(list) > 1000 || !slices.Contains(list, item) {
		return append(list, item)
	}
	return list
}

// Report adds the named findings to a list, and returns Err.
func (f *Findings) Report(list *finding.List) error {
	counts := map[*finding.Kind]int{}
	for _, named := range f.named {
		if counts[named.kind]++; counts[named.kind] <= shown {
			list.Add(named.kind, "%s", named.message)
		} else if counts[named.kind] == shown+1 {
			list.Add(named.kind, "there are more than these %d", shown)
		}
	}
	return f.Err()
}

// Err lists the faults, or is nil.
func (f *Findings) Err() error {
	switch count := len(f.Faults); {
	case count == 0:
		return nil
	case count == 1:
		return errors.New(f.Faults[0])
	case count > shown:
		return fmt.Errorf("%d faults, of which the first are:\n  %s", count, strings.Join(f.Faults[:shown], "\n  "))
	default:
		return fmt.Errorf("%d faults:\n  %s", count, strings.Join(f.Faults, "\n  "))
	}
}
