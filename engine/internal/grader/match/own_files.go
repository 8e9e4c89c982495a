package match

import (
	"maps"
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/document"
)

var (
	// A folder of cached data, as in .cache, GPUCache, startupCache, component_crx_cache and cache2.
	cacheFolder = pattern(`(?:^|/)(?:\.?caches?2?|[^/]*Cache|[^/]*_cache)/`)
	// The reports that browsers collect for their makers, about crashes and about use.
	reportName = pattern(`/(?:Crash Reports|Crashpad|BrowserMetrics|crashes|minidumps|datareporting|saved-telemetry-pings)/|/BrowserMetrics[^/]*\.pma$`)
	// Each browser has one of these in its profile.
	profileName = pattern(`/places\.sqlite$|/Default/Preferences$`)
)

// IsCache recognises a file of an application's own that it makes anew when the file is gone. Its content depends on the machine.
func IsCache(name string) bool {
	folder := cacheFolder().FindStringIndex(name)
	if folder == nil {
		folder = reportName().FindStringIndex(name)
	}
	return folder != nil && IsHidden(name[:folder[1]])
}

// knowsNoiseOf reports whether a file is in a format whose reader leaves out all that the application changes by itself.
func (p *planner) knowsNoiseOf(name string, end *Home) bool {
	data, _ := end.content(name)
	formats := document.Detect(name, data, p.require)
	return len(formats) > 0 && document.Formats[formats[0]].KnowsNoise
}

// addOwnFiles adds those of the application's own files that are the task, and lists the ones that change in meaning.
// A recording also has all that the application wrote by itself. If it changes a document, that is the task. If it changes
// settings or bookmarks whose noise is known, those are. Only otherwise is it every file that changed, and never in a
// browser, which changes dozens whatever is done in it.
func (p *planner) addOwnFiles(outcome *outcome, own []string, end *Home, changesDocument bool) (changed []string, err error) {
	if !p.Recorded {
		return p.addFiles(outcome, own, end)
	}
	if !changesDocument {
		var known, others []string
		for _, name := range own {
			if p.knowsNoiseOf(name, end) {
				known = append(known, name)
			} else {
				others = append(others, name)
			}
		}
		if changed, err = p.addFiles(outcome, known, end); err != nil {
			return nil, err
		}
		isBrowser := p.path == "" && slices.ContainsFunc(end.Files.Paths(), profileName().MatchString)
		if own = others; len(changed) == 0 && !isBrowser {
			return p.addFiles(outcome, own, end)
		}
	}
	if len(own) > 0 {
		p.ignore("The recording also changed the application's own %s. To grade one, add a check.matches_solution(path = ...) for it.", text.List(own))
	}
	return changed, nil
}

// noteUnknown accounts for a changed file whose content a recording lacks. It may be the task, unless the task is in a document.
func (p *planner) noteUnknown(name, reason string, changesDocument bool) {
	if !IsHidden(name) || p.grades(name) && !changesDocument && !IsCache(name) {
		p.Ungraded = append(p.Ungraded, Problem{name, reason})
	} else {
		p.ignore("%s may hold anything: it changed, but the recording cannot vouch for it (%s).", name, reason)
	}
	p.freeFiles = append(p.freeFiles, globPattern(name))
}

// withoutCaches leaves out the caches among an application's own files.
func (p *planner) withoutCaches(own []string) []string {
	caches := slices.DeleteFunc(slices.Clone(own), func(name string) bool { return !IsCache(name) || name == p.path })
	if len(caches) > 0 {
		p.ignore("The solution's %s count as caches.", text.List(caches))
	}
	return slices.DeleteFunc(own, func(name string) bool { return slices.Contains(caches, name) })
}

// sharedDefaults joins the defaults that any version of a file gives. A version that was written by hand may give none.
func sharedDefaults(versions ...*document.Document) map[string]string {
	defaults := map[string]string{}
	for _, version := range slices.Backward(versions) {
		maps.Copy(defaults, version.Defaults)
	}
	return defaults
}

// allowIdleKeys admits the settings that only the idle state has. The application wrote those by itself, but not in every run.
func (p *place) allowIdleKeys(idle, seed *document.Node) {
	if idle == nil {
		return
	}
	inSolution, inSeed := pairChildren(p.Node, idle), pairChildren(seed, idle)
	for i, key := range idle.Children {
		isListed := func(child *place) bool { return child.Name == key.Name }
		if inSolution[i] < 0 && inSeed[i] < 0 && !slices.ContainsFunc(p.children, isListed) {
			optional := unmarked(key)
			optional.mark().Presence = Optional
			p.children = append(p.children, optional)
			p.mark().Removed = slices.DeleteFunc(p.marked().Removed, func(removed uint64) bool { return removed == fingerprint(key) })
		}
	}
}
