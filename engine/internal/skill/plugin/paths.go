package plugin

import (
	"path"
	"regexp"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/skill"
)

const root = skill.PluginRoot

var (
	// rootPath captures what follows the plugin's folder, as a host or a shell writes that, up to a sign that ends a path.
	rootPath = regexp.MustCompile(`\$(?:\{CLAUDE_PLUGIN_ROOT\}|CLAUDE_PLUGIN_ROOT)"?/((?:\\ |[^\n\t"'\x60\\;|&)>\]$])*\$?)`)
	// placeholder starts the part of a path that is filled in later.
	placeholder = regexp.MustCompile(`[$<{\[*?…]|\.\.\.`)
)

// checkRootPaths refuses each path below the plugin's folder that the text names and the plugin lacks.
func (p *plugin) checkRootPaths(where, text string) {
	for rest := text; ; {
		match := rootPath.FindStringSubmatchIndex(rest)
		if match == nil {
			return
		}
		if missing := p.missingPath(rest[match[2]:match[3]]); missing != "" {
			p.reportMissing(where, root+"/", missing)
		}
		// The match may end with the first sign of the next.
		rest = rest[match[2]:]
	}
}

// missingPath takes text that starts with a path. Only the plugin's files can show where a path
// ends that may hold spaces, so each end is tried. It returns the shortest if none is found.
func (p *plugin) missingPath(text string) (shortest string) {
	words := strings.Split(strings.ReplaceAll(text, `\ `, " "), " ")
	for count := len(words); count > 0; count-- {
		shortest = strings.Join(words[:count], " ")
		if at := placeholder.FindStringIndex(shortest); at != nil && count > 1 {
			continue
		} else if at != nil {
			shortest = path.Dir(shortest[:at[0]])
		}
		// What follows a path may be a sentence's own signs, a place in the file, or the next of a list.
		shortest, _, _ = strings.Cut(strings.ReplaceAll(shortest, "#", ":"), ":")
		if p.has(shortest) {
			return ""
		}
		if shortest = strings.TrimRight(shortest, ".,!"); p.has(shortest) {
			return ""
		}
	}
	return shortest
}

func (p *plugin) reportMissing(where, start, missing string) {
	pattern := strings.TrimPrefix(path.Join("/", missing), "/")
	if _, allowed := p.AllowMissingLinks.Match(pattern); !allowed {
		p.findings.Add(finding.PluginPathMissing, "%s names %s, which is not in the plugin; add it to srcs, mend the path, or list %q in allow_missing_links",
			where, start+missing, pattern)
	}
}

// checkDeclaredPaths looks at the fields of a manifest that say where parts are.
func (p *plugin) checkDeclaredPaths(h *host, keys ...string) {
	for _, key := range keys {
		for _, item := range listOf(h.manifest[key]) {
			name := textOf(item)
			switch _, written := h.more[path.Clean(name)]; {
			case name == "" || written || strings.Contains(name, "://"):
			case name != "." && !strings.HasPrefix(name, "./"):
				p.refuse(h.file, "%s has %q, but %s takes only a path that starts with ./; write that", key, name, h.title)
			case h == p.codex && path.Clean(name) == skillsFolder:
				// Codex's template names this folder in every plugin, and Codex does without it.
			case !p.has(name):
				p.reportMissing(h.file+": "+key, "./", path.Clean(name))
			}
		}
	}
}
