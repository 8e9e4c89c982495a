package app

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/agentpack/rules_agentpack/engine/internal/desktop/clock"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/scrub"
	"github.com/agentpack/rules_agentpack/engine/internal/format/quote"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// Launch is how the application starts. In Command and WorkingDirectory, "~" is
// the home where it is a whole word, starts a path, or does so after the first
// "=". A backslash before it makes it an ordinary tilde.
type Launch struct {
	Command          []string `json:"command"`
	WorkingDirectory string   `json:"working_directory"` // "~", below that, or absolute
	WindowClass      string   `json:"window_class"`
	Electron         bool     `json:"electron"`

	Clock clock.Clock `json:"clock,omitempty"`
	// Others are the applications that start before this one. Only Script takes them into account.
	Others []Launch `json:"other_apps,omitempty"`
}

const noSandbox = "--no-sandbox"

// words is Command, with what Electron needs in a container.
func (l Launch) words() []string {
	if !l.Electron || slices.Contains(l.Command, noSandbox) {
		return l.Command
	}
	after := len(l.Command)
	if program, _ := ProgramIndex(l.Command); program >= 0 {
		after = program + 1
	}
	return slices.Insert(slices.Clone(l.Command), after, noSandbox)
}

// Argv is the command as it runs for a user with this home.
func (l Launch) Argv(home string) []string {
	argv := slices.Clone(l.words())
	for i, word := range argv {
		argv[i] = expand(word, home, func(s string) string { return s })
	}
	return argv
}

// Directory is the working directory of a user with this home. It may not exist.
func (l Launch) Directory(home string) string {
	return expand(l.WorkingDirectory, home, func(s string) string { return s })
}

// Script is the launch for sh, which knows the home only when it runs.
func (l Launch) Script() string {
	if len(l.Others) > 0 {
		return l.scriptForAll()
	}
	script := `cd "$HOME"; `
	if l.WorkingDirectory != "~" {
		script += "cd " + expand(l.WorkingDirectory, `"$HOME"`, quote.Shell) + " 2>/dev/null; "
	}
	setup, prefix := l.Clock.Shell()
	script += setup + "exec" + prefix
	for _, word := range l.words() {
		script += " " + expand(word, `"$HOME"`, quote.Shell)
	}
	return script
}

// homeFiles lists the paths below the home that the command names.
func (l Launch) homeFiles() []string {
	var files []string
	for _, word := range l.Command {
		_, value := splitValue(word)
		if file, inHome := strings.CutPrefix(value, "~/"); inHome {
			files = append(files, norm.NFC.String(file))
		}
	}
	return files
}

// splitValue cuts a word before the place where a path would start.
func splitValue(word string) (option, value string) {
	if at := strings.IndexByte(word, '='); at >= 0 && !strings.ContainsAny(word[:1], `/~\`) {
		return word[:at+1], word[at+1:]
	}
	return "", word
}

// hasTilde also holds for an escaped one.
func hasTilde(value string) bool { return tree.Within(strings.TrimLeft(value, `\`), "~") }

func expand(word, home string, literal func(string) string) string {
	option, value := splitValue(word)
	switch {
	case !hasTilde(value):
		return literal(word)
	case value[0] == '\\':
		return literal(option + value[1:])
	}
	if option != "" {
		home = literal(option) + home
	}
	if value != "~" {
		home += literal(norm.NFC.String(value[1:])) // as the seed's names are
	}
	return home
}

// respell turns a word that names the identity's home into one with a tilde.
func respell(word string, identity scrub.Identity) string {
	option, value := splitValue(word)
	if identity.Home == "" || !tree.Within(value, identity.Home) {
		return identity.Text(word)
	}
	// A file keeps its name, whatever that holds.
	return option + "~" + scrub.Identity{Home: identity.Home}.Text(value[len(identity.Home):])
}

// ProgramIndex finds the program behind any `env` prefix, or gives -1. It also
// lists the words with which that prefix changes directory.
func ProgramIndex(argv []string) (program int, chdir []int) {
	for program < len(argv) && path.Base(argv[program]) == "env" {
		for program++; program < len(argv) && strings.HasPrefix(argv[program], "-"); program++ {
			if argv[program] == "--" {
				program++
				break
			}
			letter, alone, takesNext := envOption(argv[program])
			first := program
			if takesNext {
				program++
			}
			if letter == 'S' {
				return -1, nil // the program is somewhere inside one word
			} else if letter == 'C' && alone {
				chdir = append(chdir, first, program)
			}
		}
		for program < len(argv) && strings.Contains(argv[program], "=") {
			program++
		}
	}
	if program >= len(argv) {
		return -1, nil
	}
	return program, chdir
}

// envOption finds the option with a value in one of env's words. alone says
// that the word holds no other option.
func envOption(word string) (letter byte, alone, takesNext bool) {
	if strings.HasPrefix(word, "--") {
		name, _, attached := strings.Cut(word, "=")
		letter = map[string]byte{"--unset": 'u', "--chdir": 'C', "--argv0": 'a', "--split-string": 'S'}[name]
		return letter, true, letter != 0 && !attached
	}
	at := strings.IndexAny(word, "uCaS")
	if at < 0 {
		return 0, false, false
	}
	return word[at], at == 1, at == len(word)-1
}

func (l Launch) check() error {
	if len(l.Command) == 0 || l.Command[0] == "" || l.Command[0][0] == '-' {
		return errors.New("the command must start with a program")
	}
	for _, word := range append([]string{l.WorkingDirectory, l.WindowClass}, l.Command...) {
		if strings.ContainsRune(word, 0) || !utf8.ValidString(word) {
			return fmt.Errorf("the launch has the word %q, which holds a NUL or is not UTF-8", word)
		}
	}
	if l.WindowClass == "" {
		return errors.New("the window class is empty; it is the second string that `xprop WM_CLASS` prints for the application's window")
	}
	return nil
}
