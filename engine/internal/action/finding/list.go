package finding

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
)

// List collects findings. The zero value allows nothing, and is ready to use. Its
// methods may be called from several goroutines.
type List struct {
	policy Policy
	label  string // label starts each message, unless it is empty.
	parent *List  // If parent is set, it keeps the findings.

	mutex              sync.Mutex
	warnings, failures []string
	faults             []string
	names              []string // names holds the names of the kinds that were added to this very list, allowed or not.
}

// NewList fails if the policy allows a name that does not exist.
func NewList(policy Policy) (*List, error) { return &List{policy: policy}, policy.check() }

// For returns a list for another target that takes part in the same action, such
// as a task of an environment. Both policies apply to it, its messages start with
// the label, and they end up in l.
func (l *List) For(label string, policy Policy) (*List, error) {
	both := Policy{Allow: slices.Concat(l.policy.Allow, policy.Allow), FailOnWarning: l.policy.FailOnWarning || policy.FailOnWarning}
	return &List{policy: both, label: label, parent: l.root()}, policy.check()
}

func (l *List) root() *List {
	if l.parent != nil {
		return l.parent
	}
	return l
}

// Allows reports whether the user has overruled a kind.
func (l *List) Allows(kind *Kind) bool { return slices.Contains(l.policy.Allow, kind.Name) }

// Add notes a finding, unless it is allowed or has been noted already.
func (l *List) Add(kind *Kind, format string, args ...any) {
	l.add(kind, kind.Refuses, format, args...)
}

// Refuse is Add for a warning that the user has asked to be an error, as `strict` does.
func (l *List) Refuse(kind *Kind, format string, args ...any) { l.add(kind, true, format, args...) }

func (l *List) add(kind *Kind, refuses bool, format string, args ...any) {
	l.mutex.Lock()
	if !slices.Contains(l.names, kind.Name) {
		l.names = append(l.names, kind.Name)
	}
	l.mutex.Unlock()
	if l.Allows(kind) {
		return
	}
	message := fmt.Sprintf(format, args...) + " [" + kind.Name + "]"
	if l.label != "" {
		message = l.label + ": " + message
	}
	root := l.root()
	root.mutex.Lock()
	defer root.mutex.Unlock()
	messages := &root.warnings
	if refuses || l.policy.FailOnWarning {
		messages = &root.failures
	}
	if !slices.Contains(*messages, message) {
		*messages = append(*messages, message)
	}
}

// Names lists the kinds that were found for this list's own target, sorted, whether they are allowed or not.
func (l *List) Names() []string {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return slices.Sorted(slices.Values(l.names))
}

// Clear forgets all findings, for work that starts again.
func (l *List) Clear() {
	root := l.root()
	root.mutex.Lock()
	defer root.mutex.Unlock()
	root.warnings, root.failures, root.faults = nil, nil, nil
}

// Warnings lists the findings that are not errors, in the order of their adding. It is never nil.
func (l *List) Warnings() []string {
	root := l.root()
	root.mutex.Lock()
	defer root.mutex.Unlock()
	return append([]string{}, root.warnings...)
}

// Failed reports whether any finding is an error.
func (l *List) Failed() bool { return l.Err() != nil }

// Err holds the findings that are errors, or is nil.
func (l *List) Err() error {
	root := l.root()
	root.mutex.Lock()
	defer root.mutex.Unlock()
	if len(root.failures) == 0 {
		return nil
	}
	return errors.New(strings.Join(root.failures, "\n") + "\nTo go on regardless, put the name in brackets in `allow`, or pass --allow NAME.")
}
