package python

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/lock"
)

// lastMinor and lastPatch end the versions that are looked at, far beyond any that a lock can know of.
const lastMinor, lastPatch = 30, 40

func (v Version) compare(other Version) int {
	return cmp.Or(cmp.Compare(v.minor, other.minor), cmp.Compare(v.patch, other.patch))
}

// bound spells a version as the end of a range.
func (v Version) bound() string {
	if v.patch == 0 {
		return v.Short()
	}
	return v.String()
}

// contains reports whether a version is in a range.
func contains(served lock.PythonRange, v Version) bool {
	from, _ := ParseVersion(served.From)
	below, err := ParseVersion(served.Below)
	return v.compare(from) >= 0 && (err != nil || v.compare(below) < 0)
}

var fullVersion = regexp.MustCompile(`(?:version\W+|python\W+|[,|]\W*)3\.(\d\d?)\.(\d\d?)`)

// turningPoints lists, in order, each version at which a condition in the text may change its answer.
func turningPoints(conditions string, known ...Version) []Version {
	points := known
	for minor := range lastMinor + 1 {
		points = append(points, Version{minor: minor})
	}
	for _, match := range fullVersion.FindAllStringSubmatch(strings.ToLower(conditions), -1) {
		minor, _ := strconv.Atoi(match[1])
		patch, _ := strconv.Atoi(match[2])
		points = append(points, Version{minor: minor, patch: patch}, Version{minor: minor, patch: patch + 1})
	}
	slices.SortFunc(points, Version.compare)
	return slices.CompactFunc(points, func(a, b Version) bool { return a.compare(b) == 0 })
}

// narrow returns the unbroken part of a range around the resolved version in which serves holds.
// conditions is the text that serves goes by. It reports false if no release of that version is served.
func narrow(within lock.PythonRange, resolved Version, conditions string, serves func(Version) bool) (lock.PythonRange, bool) {
	known := []Version{resolved}
	for _, written := range []string{within.From, within.Below} {
		if v, err := ParseVersion(written); err == nil {
			known = append(known, v)
		}
	}
	points := turningPoints(conditions, known...)
	holds := func(v Version) bool { return contains(within, v) && serves(v) }
	// A project may need a later release than 3.12.0, for which 3.12 stands.
	start := slices.IndexFunc(points, func(v Version) bool { return v.minor == resolved.minor && v.patch >= resolved.patch && holds(v) })
	if start < 0 {
		return within, false
	}
	first, end := start, start+1
	for first > 0 && holds(points[first-1]) {
		first--
	}
	for end < len(points) && holds(points[end]) {
		end++
	}
	served := lock.PythonRange{From: points[first].bound()}
	if end < len(points) {
		served.Below = points[end].bound()
	}
	return served, true
}

// hostRange spells a range as npm does, which is how hosts read it.
func hostRange(r lock.PythonRange) string {
	from, _ := ParseVersion(r.From)
	switch {
	case r.Below == "":
		return ">=" + r.From
	case from.patch == 0 && r.Below == (Version{minor: from.minor + 1}).Short():
		return from.Short() + ".x"
	}
	return ">=" + r.From + " <" + r.Below
}

// Promise returns what a bundle may say in compatibility.runtimes.python: the part of the
// manifest's range that its packages serve. A manifest with none allows the resolved version and later ones.
func Promise(written, resolved string, served lock.PythonRange) (string, error) {
	allowed, err := semver.NewConstraint(cmp.Or(written, ">="+resolved))
	if err != nil {
		return "", fmt.Errorf("which is not a range as npm writes them; write %q", hostRange(served))
	}
	var parts []lock.PythonRange
	isOpen, isNarrowed := false, written == ""
	for minor := range lastMinor + 1 {
		for patch := range lastPatch + 1 {
			v := Version{minor: minor, patch: patch}
			isAllowed := allowed.Check(semver.New(3, uint64(minor), uint64(patch), "", ""))
			isPromised := isAllowed && contains(served, v)
			if isPromised && !isOpen {
				parts = append(parts, lock.PythonRange{From: v.bound()})
			} else if !isPromised && isOpen {
				parts[len(parts)-1].Below = v.bound()
			}
			isOpen = isPromised
			isNarrowed = isNarrowed || isAllowed && !isPromised
		}
	}
	if parts == nil {
		return "", fmt.Errorf("but the packages serve %s; choose them for a version that the manifest allows, or change the manifest", hostRange(served))
	} else if !isNarrowed {
		return written, nil
	}
	var spelt []string
	for _, part := range parts {
		spelt = append(spelt, hostRange(part))
	}
	return strings.Join(spelt, " || "), nil
}
