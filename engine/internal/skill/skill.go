// Package skill checks and builds Agent Skills folders.
//
// Load reads a plan of files as a Skill, and cleans what an editor did to the text. It
// fails on what a host could not load, and reports as findings what Codex or Claude Code
// would make of the rest; e2e/hosts holds those claims to the real programs. A Set is
// several skills side by side. BuildBundle and BuildSet add the checks that only a build
// makes, of links, file names and secrets.
//
// The packages below build on that. register installs a skill for one user, and plugin
// packs skills for a team. instructions builds a library of Markdown, and receipt delivers
// part of a library to one session. statedir is where register and receipt keep their files.
package skill

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action"
	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/format/unpack"
)

const (
	// MainFile is the one file that every skill has.
	MainFile = "SKILL.md"

	maxTextBytes = 16 << 20
	advisedLines = 500
)

// Skill is a folder whose front matter has been checked.
type Skill struct {
	Name        string // Codex calls the skill by this.
	Folder      string // Claude Code calls it by this.
	Description string
	Files       *tree.Plan
	LeftOut     []string // see Clean

	// Whether each host may load the skill without being asked to.
	ImplicitOnCodex      bool
	ImplicitOnClaudeCode bool

	main     *document
	findings *finding.List
	where    string
}

// Options says how to load a skill.
type Options struct {
	Folder       string // the name of the skill's folder; by default, the name in its front matter
	ExplicitOnly bool   // Set both hosts' switches.
	EitherSwitch bool   // Set both if the skill has one, says nothing of the other, and can take it.
	Where        string // Where starts each finding, to tell one skill of several.
}

func (s *Skill) report(kind *finding.Kind, format string, args ...any) {
	s.findings.Add(kind, "%s%s", s.where, fmt.Sprintf(format, args...))
}

// IsDropping reports whether a path is one that tools drop into any folder that is in use.
func IsDropping(file string) bool {
	return slices.ContainsFunc(strings.Split(file, "/"), func(part string) bool {
		return slices.Contains([]string{".DS_Store", "Thumbs.db", "__pycache__", ".git"}, part)
	})
}

// IsLitter reports whether a path is a dropping or belongs to version control. Such files
// differ from machine to machine, so they are never part of a skill.
func IsLitter(file string) bool {
	return IsDropping(file) || action.VersionControlOf(file) != ""
}

// Load checks files as a skill. Loading the files of a loaded skill changes nothing.
func Load(files *tree.Plan, options Options, findings *finding.List) (*Skill, error) {
	main, err := readMain(files)
	if err != nil {
		return nil, err
	}
	codex, err := readCodexSettings(files, ".")
	if err != nil {
		return nil, fmt.Errorf("%s: %w", codexFile, err)
	}
	if options.EitherSwitch && canTakeOtherSwitch(files, main, codex) {
		options.ExplicitOnly = true
	}
	if options.ExplicitOnly {
		if main, err = main.explicitOnly(); err != nil {
			return nil, fmt.Errorf("%s: %w", MainFile, err)
		}
		if codex, err = codex.explicitOnly(); err != nil {
			return nil, fmt.Errorf("%s: %w", codexFile, err)
		}
	}
	skill := &Skill{
		Name: cmp.Or(main.name, options.Folder), Folder: cmp.Or(options.Folder, main.name), Description: main.description,
		main: main, findings: findings, where: options.Where,
	}
	rewritten := map[string]tree.Source{MainFile: tree.Text(main.String())}
	if _, has := files.Get(codexFile); has || options.ExplicitOnly {
		rewritten[codexFile] = tree.Text(codex.text)
	}
	if skill.Files, skill.LeftOut, err = Clean(files, rewritten); err != nil {
		return nil, err
	}
	skill.checkForCodex(codex)
	skill.checkForClaudeCode()
	skill.advise(codex)
	return skill, nil
}

func canTakeOtherSwitch(files *tree.Plan, main *document, codex *codexSettings) bool {
	onlyClaudeCode := main.wantsExplicit() && codex.allowed == nil
	onlyCodex := codex.wantsExplicit() && main.disabled == nil && lookup(main.keys, "user-invocable") == nil
	return (onlyClaudeCode || onlyCodex) && codex.fault == nil && len(nestedMainFiles(files)) == 0
}

// Clean returns the files of a skill or a plugin as they ship, and the paths that it has left out:
// litter, and a developer's own settings. The files in settled ship as they are given there.
func Clean(files *tree.Plan, settled map[string]tree.Source) (cleaned *tree.Plan, leftOut []string, err error) {
	cleaned, leftOut = new(tree.Plan), []string{}
	for file, content := range settled {
		if err := cleaned.Add(file, content, "the skill's settings"); err != nil {
			return nil, nil, err
		}
	}
	for _, entry := range files.Entries() {
		if _, done := settled[entry.Path]; done {
			continue
		}
		if IsLitter(entry.Path) || isPrivate(entry.Path) {
			leftOut = append(leftOut, entry.Path)
			continue
		}
		source, err := cleanSource(entry)
		if err != nil {
			return nil, nil, fmt.Errorf("%s: %w", entry.Path, err)
		}
		if err := cleaned.Add(entry.Path, source, entry.Origin); err != nil {
			return nil, nil, err
		}
	}
	return cleaned, leftOut, nil
}

func (s *Skill) advise(codex *codexSettings) {
	for _, remark := range s.main.remarks {
		s.report(remark.kind, "%s: %s", MainFile, remark.text)
	}
	if s.main.name == "" {
		s.report(finding.SkillOffFormat, "%s: the front matter has no name, so hosts take the folder's; add one", MainFile)
	} else if s.Name != s.Folder {
		s.report(finding.SkillNameUnlikeFolder,
			"%s has the name %q, by which Codex calls the skill, but Claude Code lists it by its folder, %q; make the two equal, as skill_name = %[2]q does for a skill_bundle",
			MainFile, s.Name, s.Folder)
	}
	if lines := strings.Count(s.main.String(), "\n"); lines >= advisedLines {
		s.report(finding.SkillLong,
			"%s has %d lines, and hosts load all of them; the format advises fewer than %d, with details in linked files", MainFile, lines, advisedLines)
	}
	if codex.wantsExplicit() != s.main.wantsExplicit() {
		s.report(finding.SkillExplicitOnOneHost, "the skill is explicit-only on just one of Codex and Claude Code; explicit_only sets both switches")
	}
}

func readMain(files *tree.Plan) (*document, error) {
	entry, ok := files.Get(MainFile)
	if !ok {
		return nil, missingMain(files)
	}
	main, err := readDocument(entry.Source)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", MainFile, err)
	}
	return main, nil
}

func readDocument(source tree.Source) (*document, error) {
	content, err := ReadText(source)
	if err != nil {
		return nil, err
	}
	return parseDocument(content)
}

func missingMain(files *tree.Plan) error {
	for _, file := range files.Paths() {
		switch {
		case strings.EqualFold(file, MainFile):
			return fmt.Errorf("hosts look for %s, spelled just so; rename %s", MainFile, file)
		case path.Base(file) == MainFile:
			return fmt.Errorf("%s must be at the top of the skill, but is at %s; set strip_prefix to that folder, or use skill_set for several skills",
				MainFile, file)
		}
	}
	return errors.New("there is no " + MainFile + "; every skill needs one at its top")
}

// ReadText reads a file that a person saved, as UTF-8 with LF and no byte order mark.
func ReadText(source tree.Source) (string, error) {
	data, err := source.Read(maxTextBytes)
	if err == nil {
		data, err = text.Decode(data)
	}
	// Files that were converted twice have two marks or two CRs. Taking off all of
	// them lets a built skill be read again, when it is registered, without changing.
	content := strings.TrimLeft(string(data), "\ufeff")
	if !strings.Contains(content, "\n") {
		content = strings.ReplaceAll(content, "\r", "\n")
	}
	lines := strings.Split(content, "\n")
	for i := range lines {
		lines[i] = strings.TrimRight(lines[i], "\r")
	}
	return strings.Join(lines, "\n"), err
}

func isMarkdown(file string) bool { return strings.EqualFold(path.Ext(file), ".md") }

// cleanSource removes the byte order mark and the CRs that an editor or a Windows
// checkout adds to Markdown. It does so for a script too if they are in its "#!"
// line, because the script would not start.
func cleanSource(entry tree.Entry) (tree.Source, error) {
	if !isMarkdown(entry.Path) {
		if broken, err := hasBrokenShebang(entry.Source); err != nil || !broken {
			return entry.Source, err
		}
	}
	content, err := ReadText(entry.Source)
	if err != nil {
		// A file that is not text, or is too long to read as text, ships unchanged.
		return entry.Source, nil
	}
	return tree.Text(content), nil
}

func hasBrokenShebang(source tree.Source) (bool, error) {
	head, err := unpack.Head(source, 256)
	line, _, _ := bytes.Cut(head, []byte("\n"))
	return bytes.HasPrefix(line, []byte("\xef\xbb\xbf#!")) ||
		bytes.HasPrefix(line, []byte("#!")) && bytes.HasSuffix(line, []byte("\r")), err
}
