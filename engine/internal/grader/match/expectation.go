// Package match compares a home with a task's solution, by meaning.
//
// Expect looks at the seed, the idle state and the solution, and works out a plan: the
// solution's documents, with marks on the places that the task changed and on those that
// may vary. Compare holds a home to that plan.
//
// What ships is an Expectation, which holds the files that the plan was made from and
// not the plan. The grader that opens it makes the plan again with its own readers, so a
// reader can change without a stored task going stale.
package match

import (
	"errors"
	"sync"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
)

// Expectation is all that grading needs to know of a solution. It is stored as JSON.
// Several goroutines may call Compare at once.
type Expectation struct {
	stored
	// Contents holds the files that are read by their meaning, and the trees of the cache, packed, by
	// their SHA-256. It is stored beside the JSON, since scanning it would take as long as grading.
	Contents map[string]string `json:"-"`

	unpacked map[string]tree.Source // unpacked holds more contents, by their SHA-256, and is nil unless the task is one of many.
	shared   *SharedSeed
	once     sync.Once
	plan     *plan
	planErr  error
}

type stored struct {
	Path     string          `json:"path,omitempty"` // Path is the file or folder that is graded, or empty for all that is owned.
	Require  []string        `json:"require,omitempty"`
	Free     []check.Freedom `json:"free,omitempty"`
	Owned    []string        `json:"owned"`
	Deletes  tree.Patterns   `json:"deletes,omitempty"`
	Recorded bool            `json:"recorded,omitempty"`
	Only     []string        `json:"only,omitempty"`

	OnlyModesAndLinks bool `json:"only_modes_and_links,omitempty"`

	Seed    *keptHome   `json:"seed"`
	Idle    *keptHome   `json:"idle,omitempty"`
	Ends    []*keptHome `json:"ends"` // Ends holds the solution and its alternatives.
	Repeats []*keptHome `json:"repeats,omitempty"`
	// SharedSeed, if it is set, is the digest of a seed that is stored elsewhere. Seed then lists only how it differs from that.
	SharedSeed string `json:"shared_seed,omitempty"`
	// LargestBytes is the size of the largest file of those homes, if that is over the limit of a document.
	LargestBytes int64  `json:"largest_bytes,omitempty"`
	Cache        *cache `json:"cache,omitempty"`

	// Outcomes is read from checks of format 2, which their own script grades. Only Layout looks at it.
	Outcomes []storedOutcome `json:"solutions,omitempty"`
}

// ErrDamaged is a fault of the artifact, and so says nothing of the agent's work.
var ErrDamaged = errors.New("the verifier's copy of the solution is damaged; build it again")

// planned gives the plan, which an expectation that was read from JSON makes at its first use.
func (x *Expectation) planned() (*plan, error) {
	x.once.Do(func() {
		if x.plan == nil {
			x.plan, x.planErr = x.planAgain()
		}
	})
	return x.plan, x.planErr
}

func (x *Expectation) planAgain() (*plan, error) {
	in, err := x.inputs()
	if err != nil {
		return nil, err
	}
	p := newPlanner(in)
	p.isGrading = true
	p.largestBytes = x.LargestBytes
	if x.Cache != nil && x.Cache.Grader == Source {
		p.cached = x.Cache.Files
		p.trees = x.Contents
	}
	return p.plan, p.run()
}
