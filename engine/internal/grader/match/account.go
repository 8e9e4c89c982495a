package match

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/document"
)

// Account says what an expectation asks for and what it leaves out, so that nothing is assumed in silence.
// It holds facts. Package task decides which of them are warnings and which are refusals.
type Account struct {
	// Ignored has a sentence for each thing that may vary.
	Ignored []string
	// Changed lists the files and folders that the task's own solution changes in meaning.
	Changed []string
	// ChangedOwn lists the application's own files that a solution changes besides documents.
	ChangedOwn []string
	// Edits lists the files of all solutions that were read because they differ from the seed's.
	Edits []Edit
	// Opaque lists the files that a solution changes, and of which only the bytes can count.
	Opaque []Problem
	// Ungraded lists the user's files whose content a recording does not have.
	Ungraded []Problem
	// Unused lists the freedoms that fit no place of a solution.
	Unused []check.Freedom
}

// Problem is a file and what is wrong with it.
type Problem struct {
	File   string
	Reason string // Reason is empty for a file that has no known format.
}

// Edit is a document of a solution.
type Edit struct {
	File string
	// Home is the solution.
	Home *Home
	// HoldsEarlierWork is set if the file also holds the edit of an earlier task of its recording.
	HoldsEarlierWork bool

	// Before is the document after a save with no edit, or nil if the file is new.
	Before *document.Node
	After  *document.Node

	root  *place
	rules []rule
}

// Written is a place whose content the task adds or changes.
type Written struct {
	*document.Node

	at     *address
	rules  []rule
	varies bool
}

// Written lists the places whose content the task adds or changes.
func (e Edit) Written() iter.Seq[Written] {
	return func(yield func(Written) bool) {
		goesOn := true
		e.root.walkTouched(nil, false, func(p *place, at *address, isNew bool) {
			if goesOn && (isNew || p.marked().Changed) {
				goesOn = yield(Written{p.Node, at, e.rules, p.marked().varies()})
			}
		})
	}
}

// Address says where the place is.
func (w Written) Address() string { return w.at.String() }

// IsFree reports whether a freedom or a repeat lets the place hold another value.
func (w Written) IsFree() bool {
	c := comparison{terms: terms{rules: w.rules}}
	return w.varies || c.isAllowed(w.Address(), w.Value, w.Value, false)
}

func (a *Account) ignore(format string, args ...any) {
	if sentence := fmt.Sprintf(format, args...); !slices.Contains(a.Ignored, sentence) {
		a.Ignored = append(a.Ignored, sentence)
	}
}

func (p *planner) noteLearned(name string, root *place) {
	if p.Idle != nil {
		p.ignore("What a save with no edit changes in %s may be as in the seed or as in the solution.", name)
	}
	if varying := root.varying(); varying != nil {
		p.ignore("In %s, these differ from one run to the next, and are free as far as they do: %s.", name, strings.Join(varying, "; "))
	}
}

func (p *planner) noteReading(name, format string, root *place, read, before *document.Document) {
	p.ignore("%s is read as %s. Unless `require` says otherwise, that leaves out %s.", name, format, document.Formats[format].Ignores)
	for _, remark := range read.Remarks {
		p.ignore("In %s, %s.", name, remark)
	}
	var hasNewLook bool
	var uncomputed []string
	root.walkTouched(nil, false, func(child *place, at *address, isNew bool) {
		hasNewLook = hasNewLook || child.Format != "" && (isNew || child.marked().Fresh != nil)
		if child.Formula != "" && child.Value == "" && (isNew || child.marked().Changed) {
			uncomputed = append(uncomputed, at.String())
		}
	})
	if hasNewLook && !p.requires("formatting") {
		p.ignore("Where the solution leaves new content in %s plain, it may have any formatting that does not hide it, and a new box may lie a little elsewhere. To grade that, require \"formatting\".", name)
	}
	if uncomputed != nil {
		p.ignore("In %s, the solution has no result for %s, so only that very formula passes.", name, text.List(uncomputed))
	}
}
