package x11

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Command is a command line whose programs have been found.
type Command struct {
	Launcher string   // the file that argv[0] stands for
	Program  string   // the same, or the program after an `env` prefix
	Args     []string // what follows the program
	EnvDir   string   // where `env -C` goes, or ""
	env      []string
}

// Getenv is a variable as the program will see it.
func (c Command) Getenv(name string) string { return lookupEnv(c.env, name) }

// Resolve finds the programs of argv as a launch in dir would.
func (d *Desktop) Resolve(argv []string, dir string) (Command, error) {
	return resolve(argv, dir, d.Env())
}

func resolve(argv []string, dir string, env []string) (c Command, err error) {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return c, fmt.Errorf("the working directory %s is not a folder; create it", dir)
	}
	c.env, c.Args = env, argv[1:]
	if c.Launcher, err = lookPath(argv[0], dir, env); err != nil || filepath.Base(argv[0]) != "env" {
		c.Program = c.Launcher
		return c, err
	}
	for len(c.Args) > 0 {
		word := c.Args[0]
		c.Args = c.Args[1:]
		option, value, attached := strings.Cut(word, "=")
		if len(word) > 2 && (strings.HasPrefix(word, "-u") || strings.HasPrefix(word, "-C")) {
			option, value, attached = word[:2], word[2:], true
		}
		if slices.Contains([]string{"-u", "--unset", "-C", "--chdir"}, option) && !attached && len(c.Args) > 0 {
			value, c.Args = c.Args[0], c.Args[1:]
		}
		switch {
		case option == "-u" || option == "--unset":
			c.env = withoutEnv(c.env, value+"=")
		case option == "-C" || option == "--chdir":
			c.EnvDir = from(dir, value)
		case word == "-" || word == "-i" || word == "--ignore-environment":
			c.env = nil
		case strings.HasPrefix(word, "-"):
		case attached:
			c.env = append(c.env, word)
		default:
			c.Program, err = lookPath(word, cmp.Or(c.EnvDir, dir), c.env)
			return c, err
		}
	}
	return c, fmt.Errorf("the command %q names no program after env", strings.Join(argv, " "))
}

func from(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// lookPath is exec.LookPath for another environment and working directory.
func lookPath(program, dir string, env []string) (string, error) {
	runnable := func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
	}
	if strings.Contains(program, "/") {
		if path := from(dir, program); runnable(path) {
			return path, nil
		}
		return "", fmt.Errorf("%s is not an executable file; install the application, or correct the path", program)
	}
	for _, folder := range filepath.SplitList(cmp.Or(lookupEnv(env, "PATH"), "/usr/bin:/bin")) {
		if path := filepath.Join(from(dir, folder), program); runnable(path) {
			return path, nil
		}
	}
	if strings.Contains(program, " ") {
		return "", fmt.Errorf("the program %q is not on PATH; name the program alone, and pass each argument by itself", program)
	}
	return "", fmt.Errorf("the program %q is not on PATH; install it", program)
}

// ExpandHome turns a leading ~, also after an option's =, into home.
func ExpandHome(word, home string) string {
	option, path := SplitOption(word)
	if path == "~" || strings.HasPrefix(path, "~/") {
		return option + home + path[1:]
	}
	return word
}

// SplitOption parts "--file=x" into "--file=" and "x". Any other word is all value.
func SplitOption(word string) (option, value string) {
	if name, value, ok := strings.Cut(word, "="); ok && strings.HasPrefix(name, "-") {
		return name + "=", value
	}
	return "", word
}
