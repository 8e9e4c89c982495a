package finding

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// shown is how many faults, or findings of one kind, are worth reading.
const shown = 20

// Faultf notes a problem that has no name, so that no user can overrule it. Checks
// use it to report many at once, and their caller then stops with Faults.
func (l *List) Faultf(format string, args ...any) {
	root := l.root()
	root.mutex.Lock()
	defer root.mutex.Unlock()
	root.addFault(fmt.Sprintf(format, args...))
}

func (l *List) addFault(fault string) {
	// Comparing with all would be slow for a bundle that has a fault in every file.
	const compared = 1000
	if !slices.Contains(l.faults[:min(len(l.faults), compared)], fault) {
		l.faults = append(l.faults, fault)
	}
}

// Faults holds what Faultf has noted, or is nil. Err does not repeat it.
func (l *List) Faults() error {
	root := l.root()
	root.mutex.Lock()
	defer root.mutex.Unlock()
	switch count := len(root.faults); {
	case count == 0:
		return nil
	case count == 1:
		return errors.New(root.faults[0])
	case count > shown:
		return fmt.Errorf("%d faults, of which the first are:\n  %s", count, strings.Join(root.faults[:shown], "\n  "))
	default:
		return fmt.Errorf("%d faults:\n  %s", count, strings.Join(root.faults, "\n  "))
	}
}

// Notef is Add for a problem that may be in thousands of files. Past the first few of a kind, it only says that there are more.
func (l *List) Notef(kind *Kind, format string, args ...any) {
	if l.count(kind) < shown {
		l.Add(kind, format, args...)
	} else {
		l.Add(kind, "there are more than these %d", shown)
	}
}

func (l *List) count(kind *Kind) (count int) {
	root := l.root()
	root.mutex.Lock()
	defer root.mutex.Unlock()
	ending := " [" + kind.Name + "]"
	for _, message := range slices.Concat(root.warnings, root.failures) {
		if strings.HasSuffix(message, ending) {
			count++
		}
	}
	return count
}
