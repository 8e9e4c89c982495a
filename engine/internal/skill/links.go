package skill

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	markdown "github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

const (
	// skillFolderVariable is what Claude Code replaces with the skill's folder.
	skillFolderVariable = "${CLAUDE_SKILL_DIR}/"
	// PluginRoot is what it replaces with a plugin's folder. Only a plugin can check a path that starts so.
	PluginRoot = "${CLAUDE_PLUGIN_ROOT}"
)

// link is a Markdown link or image that names a local file.
type link struct {
	target string // decoded, without query and fragment
	line   int

	file  string // the skill's file that it is in
	found string // the path around the skill that it leads to, or "" for none
}

// links follows the links from SKILL.md through the skill's Markdown, as an agent would.
// Files below assets/ are not read: they are templates, whose links are meant for another place.
// The skill is the folder of this name among files.
func (s *Skill) links(files *tree.Plan, folder string) []link {
	var links []link
	reached := []string{MainFile}
	for i := 0; i < len(reached); i++ {
		for _, link := range localLinks(s.markdownOf(reached[i])) {
			link.file = reached[i]
			link.found = link.resolve(files, folder)
			links = append(links, link)
			own, isOwn := strings.CutPrefix(link.found, strings.TrimPrefix(folder+"/", "./"))
			if isOwn && isMarkdown(own) && !tree.Within(own, "assets") && !slices.Contains(reached, own) {
				reached = append(reached, own)
			}
		}
	}
	return links
}

// checkLinks reports the links that lead to nothing in the set.
func (s *Skill) checkLinks(set *Set, allowed tree.Patterns) {
	place := "the skill"
	if len(set.Skills) > 1 {
		place = "the set, whose skills hosts put side by side"
	}
	s.CheckLinksIn(&set.Files, s.Folder, place, allowed)
}

// CheckLinksIn reports the links that lead to none of the files, among which the skill is this folder.
// Messages call those files place.
func (s *Skill) CheckLinksIn(files *tree.Plan, folder, place string, allowed tree.Patterns) {
	for _, link := range s.links(files, folder) {
		if _, isAllowed := allowed.Match(asPattern(link.target)); link.found == "" && !isAllowed {
			s.report(finding.SkillLinkMissing, "%s: line %d links to %q, which is not in %s; add the file, mend the link, or list %q in allow_missing_links",
				link.file, link.line, link.target, place, asPattern(link.target))
		}
	}
}

// asPattern is a link's target in the form that a pattern can have.
func asPattern(target string) string { return strings.TrimPrefix(path.Join("/", target), "/") }

func (s *Skill) markdownOf(file string) []byte {
	if file == MainFile {
		// Blank lines stand in for the front matter, which keeps the line numbers.
		return []byte(strings.Repeat("\n", strings.Count(s.main.front, "\n")+1) + s.main.body)
	}
	entry, _ := s.Files.Get(file)
	content, _ := entry.Source.Memory()
	return content
}

// resolve looks for a link's target in the linking file's folder, which is Markdown's
// rule, and then at the top of the skill, which is the rule of the Agent Skills format.
func (link link) resolve(files *tree.Plan, folder string) string {
	if path.IsAbs(link.target) {
		return ""
	}
	for _, base := range []string{path.Dir(link.file), "."} {
		candidate := path.Join(folder, base, link.target)
		if _, ok := files.Get(candidate); ok || candidate != "." && files.HasFolder(candidate) {
			return candidate
		}
	}
	return ""
}

func parseMarkdown(source []byte) ast.Node {
	return parser.NewParser(
		parser.WithBlockParsers(parser.DefaultBlockParsers()...),
		parser.WithInlineParsers(parser.DefaultInlineParsers()...),
		parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...),
	).Parse(markdown.NewReader(source))
}

func localLinks(source []byte) []link {
	var links []link
	line, counted := 1, 0
	_ = ast.Walk(parseMarkdown(source), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		var destination []byte
		switch node := node.(type) {
		case *ast.Link:
			destination = node.Destination
		case *ast.Image:
			destination = node.Destination
		}
		if target := localTarget(destination); entering && target != "" {
			if position := min(node.Pos(), len(source)); position > counted {
				line += strings.Count(string(source[counted:position]), "\n")
				counted = position
			}
			links = append(links, link{target: target, line: line})
		}
		return ast.WalkContinue, nil
	})
	return links
}

// localTarget is the path that a destination names, or "" for a URL, an anchor or a path of a plugin.
func localTarget(destination []byte) string {
	target := string(util.ResolveEntityNames(util.ResolveNumericReferences(util.UnescapePunctuations(destination))))
	if end := strings.IndexAny(target, "?#"); end >= 0 {
		target = target[:end]
	}
	first, _, _ := strings.Cut(target, "/")
	if strings.Contains(first, ":") || strings.HasPrefix(target, "//") {
		return ""
	}
	if decoded, err := url.PathUnescape(target); err == nil {
		target = decoded
	}
	if strings.HasPrefix(target, PluginRoot) {
		return ""
	}
	return strings.TrimPrefix(target, skillFolderVariable)
}
