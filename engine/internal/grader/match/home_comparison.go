package match

import (
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/document"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/snapshot"
)

// MaxShown is how many differences a verdict names.
const MaxShown = 3

// Compare lists up to limit differences from the solution that is closest. The
// error is that of a file which this user cannot read.
func (x *Expectation) Compare(home *Home, limit int) ([]Difference, error) {
	var closest []Difference
	for i, outcome := range x.Solutions {
		found, err := x.compareWith(outcome, home, limit)
		if err != nil || len(found) == 0 {
			return nil, err
		} else if i == 0 || len(found) < len(closest) {
			closest = found
		}
	}
	return closest, nil
}

// Summary is the differences as a verdict gives them. It takes one more than it shows, to know that there are more.
func Summary(found []Difference) string {
	var parts []string
	for _, d := range found[:min(len(found), MaxShown)] {
		parts = append(parts, d.String())
	}
	if len(found) == 0 {
		return "no difference"
	} else if len(found) > MaxShown {
		parts = append(parts, "and more")
	}
	return "that it differs at " + strings.Join(parts, "; ")
}

// IsHidden tells an application's own file from a user's document.
func IsHidden(name string) bool { return strings.Contains("/"+name, "/.") }

var (
	lockName   = pattern(`(?s)(?:^|/)(?:\.~lock\..*#|lu[0-9a-z]+\.tmp|#[^/]*#)$`)
	backupName = pattern(`(?s)^(.*?)(?:(-wal|-shm|-journal|\.lock|\.lck)|~+|\.bak~?|\.orig|\.saved|\.tmp)$`)
)

func isBackup(name string) bool {
	parts := backupName().FindStringSubmatch(name)
	return parts != nil && parts[2] == ""
}

// isByProduct recognises a lock, and a backup of a file that is known.
func (x *Expectation) isByProduct(name string, isKnown func(string) bool) bool {
	parts := backupName().FindStringSubmatch(name)
	return lockName().MatchString(name) || parts != nil && isKnown(parts[1]) && (parts[2] != "" || !x.requires("backups"))
}

func (x *Expectation) isFreeFile(name string) bool {
	return slices.ContainsFunc(x.FreeFiles, func(source string) bool { return compiled(source).MatchString(name) })
}

func (x *Expectation) inScope(name string) bool { return x.Path == "" || tree.Within(name, x.Path) }

// isClosed reports whether a name is among those that may neither appear nor go.
func (x *Expectation) isClosed(name string) bool {
	isOpen := IsHidden(name) && !x.requires("hidden_files") || tree.Within(name, path.Dir(snapshot.DconfDatabase))
	return x.inScope(name) && !isOpen && !x.isFreeFile(name)
}

func (x *Expectation) compareWith(outcome *Outcome, home *Home, limit int) ([]Difference, error) {
	folders := home.folders()
	kind := func(name string) string {
		switch {
		case home.has(name):
			return "a file"
		case folders[name]:
			return "a folder"
		case slices.Contains(home.Others, name):
			return "a link or the like"
		}
		return "nothing"
	}
	var found []Difference
	for _, name := range slices.Sorted(maps.Keys(outcome.Files)) {
		switch file, there := outcome.Files[name], kind(name); {
		case len(found) >= limit, there == "nothing" && file.Presence != Required:
		case file.Presence == Absent:
			found = append(found, Difference{File: name, Expected: "nothing", Saw: there})
		case there != "a file" && (there != "nothing" || name != snapshot.DconfDatabase):
			found = append(found, Difference{File: name, Expected: "a file", Saw: there})
		default:
			inFile, err := x.compareFile(name, file, home, limit)
			if err != nil {
				return nil, err
			}
			found = append(found, inFile...)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(outcome.Folders)) {
		if there := kind(name); outcome.Folders[name] == Required && there != "a folder" {
			found = append(found, Difference{File: name, Expected: "a folder", Saw: there})
		} else if outcome.Folders[name] == Absent && there != "nothing" {
			found = append(found, Difference{File: name, Expected: "nothing", Saw: there})
		}
	}
	names := slices.Concat(home.Files.Paths(), home.Others, slices.Collect(maps.Keys(folders)))
	slices.Sort(names)
	// A folder that holds something is judged by what it holds.
	parents := map[string]bool{}
	for _, name := range names {
		parents[path.Dir(name)] = true
	}
	isListed := func(name string) bool { return outcome.Files[name] != nil }
	for _, name := range names {
		isExpected := isListed(name) || outcome.Folders[name] != "" && (folders[name] || outcome.Folders[name] != Optional)
		if !isExpected && !parents[name] && x.isClosed(name) && !x.isByProduct(name, isListed) {
			found = append(found, Difference{File: name, Expected: "nothing", Saw: kind(name)})
		}
	}
	return found[:min(len(found), limit)], nil
}

func (x *Expectation) compareFile(name string, file *File, home *Home, limit int) ([]Difference, error) {
	actual := &document.Node{Kind: "document"}
	if home.has(name) {
		sum, err := home.sum(name)
		if err != nil || slices.Contains(file.SHA256, sum) && !home.holdsEarlierWork(name) {
			return nil, err
		} else if file.Format == "" {
			return []Difference{{File: name, Expected: "the same bytes as in the solution", Saw: "other bytes"}}, nil
		}
		read, err := home.read(name, file.Format, document.Options{Require: x.Require, MaxPlaces: file.MaxPlaces, Size: file.Size})
		if pathError := new(fs.PathError); errors.As(err, &pathError) {
			return nil, err
		} else if err != nil {
			return []Difference{{File: name, Expected: "a file in " + file.Format + " format", Saw: "that " + err.Error()}}, nil
		}
		actual = read.Root
	}
	var first []Difference
	for i, key := range file.Documents {
		expected, err := x.tree(key)
		if err != nil {
			return nil, err
		}
		c := comparison{require: x.Require, rules: file.Rules, limit: limit}
		if c.node(expected, actual, nil, false); c.found == nil {
			return nil, nil
		} else if i == 0 {
			first = c.found
		}
	}
	for i := range first {
		first[i].File = name
	}
	return first, nil
}
