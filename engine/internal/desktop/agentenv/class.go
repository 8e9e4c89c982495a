package agentenv

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/agentpack/rules_agentpack/engine/internal/format/quote"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
)

//go:embed python/template_app.py
var classTemplate string

// takenNames are Python's constants and what the template imports.
var takenNames = []string{
	"None", "True", "False", "Any", "AptSource", "ComputerAppEnvironment", "DataPart", "Download", "Launch", "Packages",
	"Path", "Ready", "RunScript",
}

func className(envName string) string {
	var name string
	for word := range strings.SplitSeq(envName, "-") {
		name += strings.ToUpper(word[:1]) + word[1:]
	}
	if name[0] <= '9' {
		name = "App" + name
	}
	if slices.Contains(takenNames, name) {
		name += "App"
	}
	return name
}

// classFile ends in _app, because agentenv imports it by its stem and a plain
// "calendar" would hide Python's.
func classFile(envName string) string { return strings.ReplaceAll(envName, "-", "_") + "_app.py" }

// passage is a run of the template's lines, which a class has if it has the feature.
type passage struct{ feature, text string }

// The template is a valid module that has every feature. Comments mark a line
// ("# with: x") or a block ("# begin: x" to "# end") as belonging to one.
var passages = sync.OnceValue(func() []passage {
	var all []passage
	var block string
	for line := range strings.Lines(text.Newlines(classTemplate)) {
		comment := strings.TrimSpace(line)
		if feature, begins := strings.CutPrefix(comment, "# begin: "); begins {
			block = feature
			continue
		} else if comment == "# end" {
			block = ""
			continue
		}
		feature := block
		if code, tag, tagged := strings.Cut(line, "  # with: "); tagged {
			line, feature = code+"\n", strings.TrimSpace(tag)
		}
		if len(all) == 0 || all[len(all)-1].feature != feature {
			all = append(all, passage{feature: feature})
		}
		all[len(all)-1].text += line
	}
	return all
})

func (b *bundle) class() string {
	has := map[string]bool{"": true, "state": b.hasData(), "sources": len(b.Install.Sources) > 0, "download": b.Install.File != nil}
	var out strings.Builder
	for _, passage := range passages() {
		if passage.feature == "declaration" {
			b.writeDeclaration(&out)
		} else if has[passage.feature] {
			out.WriteString(passage.text)
		}
	}
	return strings.TrimSpace(strings.Replace(out.String(), "\"\"\"\n\n\n", "\"\"\"\n\n", 1)) + "\n"
}

// writeDeclaration spells the decorators out, so that a reader of the class
// sees what it installs and runs. Every value goes through quote.
func (b *bundle) writeDeclaration(out *strings.Builder) {
	line := func(format string, args ...any) { fmt.Fprintf(out, format+"\n", args...) }
	line(`@computer_app(supports=[{"os": {"type": "linux", "display": ["x11"]}, "arch": %s}])`, quote.Strings(b.Install.Architectures))
	line("@linux(")
	line("    packages=Packages(apt=%s),", quote.Strings(b.aptPackages()))
	if len(b.Install.Sources) > 0 {
		line("    sources=[")
		for i, source := range b.Install.Sources {
			line("        AptSource(apt=%s, suite=%s, components=%s, key=%s),",
				quote.String(source.URI), quote.String(source.Suite), quote.Strings(source.Components), quote.String(b.keyFile(i)))
		}
		line("    ],")
	}
	if file := b.Install.File; file != nil {
		architecture := quote.String(file.Architecture)
		if file.Architecture == "all" {
			architecture = "None"
		}
		line("    downloads=[")
		line("        Download(url=%s, sha256=%s, to=%s, arch=%s),",
			quote.String(file.URL), quote.String(file.SHA256), quote.String(b.downloadPath()), architecture)
		line("    ],")
		line("    run=[RunScript(script=%s)],", quote.String(installScript))
	}
	line("    launch=Launch(")
	line("        command=%s,", quote.Strings([]string{"sh", "-c", b.Launch.Script()}))
	line(`        at="boot",`)
	if class := b.Launch.WindowClass; agentenvMatchesClass(class) {
		line(`        window={"class": %s},`, quote.String(class))
		line("        ready=Ready(window=True, timeout_s=%d),", b.env.Timeouts.Ready)
	} else {
		// Ready demands a condition. The class's own ready check, which decodes the name, does the work.
		line(`        ready=Ready(command=["true"], timeout_s=%d),`, b.env.Timeouts.Ready)
	}
	line("    ),")
	if len(b.Paths) > 0 {
		line("    paths=%s,", quote.Strings(b.Paths))
	}
	line("    skill=%s,", quote.String(skillFile))
	line(")")
	line("class %s(ComputerAppEnvironment):", className(b.name))
}

// agentenvMatchesClass reports whether xprop prints a window class as it is.
// agentenv compares xprop's output without undoing its escapes.
func agentenvMatchesClass(class string) bool {
	return !strings.ContainsFunc(class, func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' })
}
