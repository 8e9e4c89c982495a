package plugin

import (
	"context"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// defaultHooks is where all three hosts look.
const defaultHooks = "hooks/hooks.json"

var (
	codexEvents = []string{
		"PermissionRequest", "PostCompact", "PostToolUse", "PreCompact", "PreToolUse", "SessionEnd", "SessionStart",
		"Stop", "SubagentStart", "SubagentStop", "UserPromptSubmit", "Interrupt",
	}
	geminiEvents = []string{"SessionStart", "SessionEnd", "Notification"}

	// hookProgram captures the file of the plugin that a hook's command starts with.
	hookProgram = regexp.MustCompile(`^\s*(?:"\$\{?(?:CLAUDE_)?PLUGIN_ROOT\}?/([^"]+)"|"?\$\{?(?:CLAUDE_)?PLUGIN_ROOT\}?"?/([^\s";&|]+))`)
	// Codex sets these variables under both names, and Claude Code only with its prefix.
	codexVariable = regexp.MustCompile(`(\$\{?)(PLUGIN_(?:ROOT|DATA)\b)`)
)

// hookSet is the hooks of one file, or of one object in a manifest.
type hookSet struct {
	file   string // empty for a manifest's
	where  string
	events object
}

func (p *plugin) addHooks(context.Context) error {
	loaded := map[*host][]hookSet{}
	for _, h := range []*host{p.claude, p.codex} {
		var err error
		if loaded[h], err = p.readHooks(h); err != nil {
			return err
		}
	}
	events, err := p.Hooks.decode("hooks")
	if err != nil {
		return err
	}
	added := hookSet{where: "hooks", events: events}
	p.checkHooks(added)
	// A host without a manifest finds the default file by itself.
	shared := slices.DeleteFunc(slices.Clone(loaded[p.source]), func(set hookSet) bool { return set.file == defaultHooks || len(set.events) == 0 })
	for _, h := range []*host{p.claude, p.codex} {
		var more []hookSet
		if !h.authored && h != p.source {
			more = shared
		}
		if len(events) > 0 {
			more = append(more, added)
		}
		p.showHooks(h, loaded[h], more)
		loaded[h] = append(loaded[h], more...)
	}
	p.noteLackingHooks(loaded[p.claude], loaded[p.codex])
	return nil
}

// readHooks checks what a host loads. Claude Code adds the manifest's hooks to the default file's,
// and Codex takes them in its place.
func (p *plugin) readHooks(h *host) (sets []hookSet, err error) {
	places := listOf(h.manifest["hooks"])
	if h == p.claude && !slices.Contains(h.paths("hooks"), defaultHooks) || h.manifest["hooks"] == nil {
		places = append([]any{defaultHooks}, places...)
	}
	for _, place := range places {
		set := hookSet{where: h.file, events: objectOf(place)}
		if h == p.codex {
			set.events = objectOf(set.events["hooks"])
		}
		if file := textOf(place); file == "" {
			p.checkHooks(set)
		} else if set, err = p.readHookFile(path.Clean(file)); err != nil {
			return nil, err
		}
		if set.events != nil {
			sets = append(sets, set)
		}
	}
	return sets, nil
}

func (p *plugin) readHookFile(file string) (hookSet, error) {
	document, err := p.readObject(file)
	set := hookSet{file: file, where: file, events: objectOf(document["hooks"])}
	if document == nil {
		return set, err
	}
	if set.events == nil && document["modules"] == nil {
		p.refuse(file, `hosts take the events from an object under "hooks"; put them there`)
	}
	before := copyOf(document)
	if p.checkHooks(set); reflect.DeepEqual(before, document) {
		return set, nil
	}
	mended, err := text.JSON(document)
	p.replaced[file] = tree.Bytes(mended)
	return set, err
}

// checkHooks also mends the commands that would not run as they are.
func (p *plugin) checkHooks(set hookSet) {
	for event, groups := range inOrder(set.events) {
		where := set.where + ": " + event
		if _, isList := groups.([]any); !isList {
			p.refuse(where, `it must be a list such as [{"hooks": [{"type": "command", "command": "..."}]}]`)
			continue
		}
		for _, group := range listOf(groups) {
			handlers, isList := objectOf(group)["hooks"].([]any)
			if !isList {
				p.refuse(where, `each item needs a list under "hooks", of objects with a type and a command`)
			}
			for _, handler := range handlers {
				p.checkHandler(where, objectOf(handler))
			}
		}
	}
}

func (p *plugin) checkHandler(where string, handler object) {
	kind, written := textOf(handler["type"]), textOf(handler["command"])
	if kind == "" || kind == "command" && written == "" {
		p.refuse(where, `a hook needs a type, and one of the type "command" needs a command; set them`)
		return
	}
	command := codexVariable.ReplaceAllString(written, "${1}CLAUDE_$2")
	p.checkVariables(where, object{"written": handler, "mended": command})
	if p.source != p.codex {
		// In a hook for Claude Code, a variable of such a name may be the command's own.
		command = written
	}
	if match := hookProgram.FindStringSubmatch(command); match != nil && handler["shell"] != "powershell" {
		program := path.Clean(match[1] + match[2])
		// A shell that is asked to run a file without "#!" reads it itself, but only if the file is
		// executable, which no such output is. Naming the shell has the same effect.
		isScript := slices.Contains([]string{"", ".sh", ".cmd"}, path.Ext(program)) && handler["args"] == nil
		if !isScript {
			p.checkProgram(where, program)
		} else if p.hasFile(program) && !p.isExecutable(program) {
			shell := "sh "
			if handler["shell"] == "bash" {
				shell = "bash "
			}
			command = shell + command
		}
	}
	if command != written {
		handler["command"] = command
		p.report.Changed = append(p.report.Changed, where+": the command is now "+command)
	}
}

// showHooks adds hooks to those that a host loads already.
func (p *plugin) showHooks(h *host, loaded, more []hookSet) {
	if len(more) == 0 {
		return
	}
	if h == p.claude {
		for _, set := range more {
			h.extend("hooks", set.events)
		}
		return
	}
	// Codex takes a list of files or a list of objects, but no list of both.
	var documents []any
	for _, set := range slices.Concat(loaded, more) {
		documents = append(documents, object{"hooks": set.events})
	}
	h.manifest["hooks"] = documents
}

func (p *plugin) noteLackingHooks(forClaude, forCodex []hookSet) {
	has := func(sets []hookSet, event string) bool {
		return slices.ContainsFunc(sets, func(set hookSet) bool { return set.events[event] != nil })
	}
	for _, set := range slices.Concat(forClaude, forCodex) {
		for event, groups := range set.events {
			p.report.Hooks = append(p.report.Hooks, event)
			if !has(forClaude, event) {
				p.claude.lack("the hook %s", event)
			}
			if !has(forCodex, event) || !slices.Contains(codexEvents, event) {
				p.codex.lack("the hook %s", event)
			}
			for _, group := range listOf(groups) {
				for _, handler := range listOf(objectOf(group)["hooks"]) {
					if kind := textOf(objectOf(handler)["type"]); slices.Contains([]string{"prompt", "agent", "http"}, kind) {
						p.codex.lack("the hook %s of the type %s", event, kind)
					}
				}
			}
			// Gemini CLI reads the default file, but gives a command no variable for the plugin's folder.
			needsRoot := strings.Contains(strings.Join(textsIn(groups), " "), "PLUGIN_ROOT")
			if set.file != defaultHooks || !slices.Contains(geminiEvents, event) || needsRoot {
				p.gemini.lack("the hook %s", event)
			}
		}
	}
}
