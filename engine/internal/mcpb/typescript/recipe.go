package typescript

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
)

// recipe is what the `build` script of package.json does. No step of it is run.
type recipe struct {
	scripts  map[string]string
	read     map[string]bool // The scripts that were read, so that one that calls itself is read once.
	compiles []compileStep
	copies   []copyStep
	folders  []string // The folders that mkdir makes.
	others   []string // The steps that do more than compile and copy.
}

// compileStep is a run of tsc that emits JavaScript.
type compileStep struct {
	config  string
	options map[string]any // The step's flags, which overrule the config.
}

// copyStep is a run of cp or copyfiles.
type copyStep struct {
	from []string // Paths or globs.
	to   string
	// keepsPaths is how copyfiles works: a file keeps its path, but for the first `up` folders.
	keepsPaths bool
	up         int
}

// harmless lists the programs that change nothing in what tsc writes, or nothing that a bundle keeps.
var harmless = strings.Fields(`rm rimraf del del-cli premove chmod echo true exit tsc-alias eslint prettier biome oxlint vitest jest`)

// runners lists the words that only start the program that follows them.
var runners = strings.Fields(`npx bunx exec shx cross-env`)

var (
	shellWord  = regexp.MustCompile(`&&|\|\||[;&|]|(?:"(?:\\.|[^"\\])*"|'[^']*'|[^\s;&|"'])+`)
	assignment = regexp.MustCompile(`^\w+=`)
	// A portable script often has `node -e` in the place of chmod or rm.
	fileCall     = regexp.MustCompile(`(\w+)\s*\(`)
	harmlessCall = regexp.MustCompile(`^(require|(chmod|rm|rmdir|mkdir|exists)(Sync)?|join|log|if|catch)$`)
)

func readRecipe(files Files, folder string) (*recipe, error) {
	var file struct{ Scripts map[string]string }
	if err := readJSON(files, path.Join(folder, "package.json"), &file); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	r := &recipe{scripts: file.Scripts, read: map[string]bool{}}
	r.addScript("build")
	return r, nil
}

func (r *recipe) addScript(name string) {
	for _, name := range []string{"pre" + name, name, "post" + name} {
		if r.read[name] {
			continue
		}
		r.read[name] = true
		var words []string
		for _, word := range append(shellWord.FindAllString(r.scripts[name], -1), ";") {
			if strings.Trim(word, "&|;") != "" {
				words = append(words, unquote(word))
				continue
			}
			if len(words) > 0 && !r.addStep(words) {
				r.others = append(r.others, fmt.Sprintf("the script %q of package.json runs `%s`", name, strings.Join(words, " ")))
			}
			words = nil
		}
	}
}

func unquote(word string) string {
	if len(word) > 1 && strings.ContainsAny(word[:1], `"'`) && word[0] == word[len(word)-1] {
		return word[1 : len(word)-1]
	}
	return word
}

// addStep reports whether it knows what a command does.
func (r *recipe) addStep(words []string) bool {
	for len(words) > 1 && (slices.Contains(runners, words[0]) || assignment.MatchString(words[0])) {
		words = words[1:]
	}
	program, arguments := path.Base(words[0]), words[1:]
	operands := slices.DeleteFunc(slices.Clone(arguments), func(word string) bool { return strings.HasPrefix(word, "-") })
	switch {
	case slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(word, ">") }):
		return false
	case program == "tsc" || program == "tsgo":
		r.addCompile(arguments)
	case slices.Contains([]string{"npm", "pnpm", "yarn", "bun"}, program) && len(operands) > 0:
		return r.addPackageManager(arguments, operands)
	case program == "run-s" || program == "run-p" || program == "npm-run-all":
		return !slices.ContainsFunc(operands, func(name string) bool { return !r.addPackageManager(nil, []string{name}) })
	case program == "cp" && len(operands) > 1:
		r.copies = append(r.copies, copyStep{from: operands[:len(operands)-1], to: operands[len(operands)-1]})
	case program == "mkdir" || program == "mkdirp":
		for _, folder := range operands {
			r.folders = append(r.folders, path.Clean(folder))
		}
	case program == "copyfiles":
		return r.addCopyfiles(arguments)
	case program == "node" && len(arguments) == 2 && arguments[0] == "-e":
		return !slices.ContainsFunc(fileCall.FindAllStringSubmatch(arguments[1], -1), func(call []string) bool { return !harmlessCall.MatchString(call[1]) })
	default:
		return slices.Contains(harmless, program)
	}
	return true
}

func (r *recipe) addPackageManager(arguments, operands []string) bool {
	if operands[0] == "run" && len(operands) > 1 {
		operands = operands[1:]
	}
	// A flag other than these may choose another project, as --filter and --workspace do.
	isPlain := !slices.ContainsFunc(arguments, func(word string) bool { return strings.HasPrefix(word, "-") && word != "-s" && word != "--silent" })
	if _, isScript := r.scripts[operands[0]]; isScript && isPlain && len(operands) == 1 {
		r.addScript(operands[0])
		return true
	}
	return len(arguments) > 0 && r.addStep(arguments)
}

func (r *recipe) addCompile(arguments []string) {
	step := compileStep{config: "tsconfig.json", options: map[string]any{}}
	for i := 0; i < len(arguments); i++ {
		flag := strings.TrimLeft(arguments[i], "-")
		var value any = true
		if i+1 < len(arguments) && !strings.HasPrefix(arguments[i+1], "-") {
			i++
			value = arguments[i]
			if value == "true" || value == "false" {
				value = value == "true"
			}
		}
		written, isText := value.(string)
		switch {
		case isText && slices.Contains([]string{"p", "project", "b", "build"}, flag):
			step.config = path.Clean(written)
		case isText && (flag == "outDir" || flag == "rootDir"):
			step.options[flag] = path.Clean(written)
		default:
			step.options[flag] = value
		}
	}
	if step.options["noEmit"] != true && step.options["emitDeclarationOnly"] != true && step.options["clean"] != true {
		r.compiles = append(r.compiles, step)
	}
}

func (r *recipe) addCopyfiles(arguments []string) bool {
	step := copyStep{keepsPaths: true}
	if len(arguments) > 2 && (arguments[0] == "-u" || arguments[0] == "--up") {
		if _, err := fmt.Sscan(arguments[1], &step.up); err != nil {
			return false
		}
		arguments = arguments[2:]
	}
	if len(arguments) < 2 || slices.ContainsFunc(arguments, func(word string) bool { return strings.HasPrefix(word, "-") }) {
		return false
	}
	step.from, step.to = arguments[:len(arguments)-1], arguments[len(arguments)-1]
	r.copies = append(r.copies, step)
	return true
}
