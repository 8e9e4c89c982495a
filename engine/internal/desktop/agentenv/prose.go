package agentenv

import (
	"fmt"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/quote"
)

// page is Markdown under construction. Callers quote what is not theirs.
type page struct{ strings.Builder }

func (p *page) paragraph(format string, args ...any) {
	if p.Len() > 0 {
		p.WriteString("\n")
	}
	fmt.Fprintf(p, format+"\n", args...)
}

// list writes nothing, not even its introduction, without items.
func (p *page) list(introduction string, items []string, show func(string) string) {
	if len(items) == 0 {
		return
	}
	p.paragraph("%s\n", introduction)
	for _, item := range items {
		p.WriteString("- " + show(item) + "\n")
	}
}

func inHome(path string) string { return quote.Code("~/" + path) }

func verbatim(markdown string) string { return markdown }

// skill is what the agent is told about the application.
func (b *bundle) skill() string {
	var p page
	// agentenv takes the rest of the line as it is, and other readers take it for YAML.
	description := "How to use " + strings.NewReplacer(`"`, "'", `\`, "/").Replace(quote.Line(b.title)) + " on this computer, and where its files are."
	p.paragraph("---\nname: %s\ndescription: %s\n---", quote.String(b.name), quote.String(description))
	p.paragraph("# %s", quote.Markdown(b.title))
	p.paragraph("This desktop application starts with the computer. Its windows have the class %s.", quote.Code(b.Launch.WindowClass))
	var classes []string
	for _, other := range b.Launch.Others {
		classes = append(classes, other.WindowClass)
	}
	p.list("Other applications start with it, whose windows have these classes:", classes, quote.Code)
	p.list("It keeps its settings and documents here:", b.Paths, inHome)
	return p.String()
}

// maxListedFiles keeps the README readable. The report lists every file.
const maxListedFiles = 100

func (b *bundle) readme() string {
	var p page
	p.paragraph("# %s for agentenv", quote.Markdown(b.title))
	origin := "a `desktop_app`"
	if b.CaptureID != "" {
		origin = "the capture " + quote.Code(b.CaptureID)
	}
	p.paragraph("This bundle holds the computer app `%s`, which rules_agentpack built from %s. To start it, run this here:", b.name, origin)
	p.paragraph("```sh\nagent-env run . --task smoke\n```")
	p.list("## The application", b.facts(), verbatim)
	p.list("## Its files\n\n`data/get` returns these paths with a typed view of each file, and `data/reset` puts the seed back:", b.Paths, inHome)
	seeded := b.Seed.Paths()
	p.list("The seed:", seeded[:min(len(seeded), maxListedFiles)], inHome)
	if len(seeded) > maxListedFiles {
		fmt.Fprintf(&p, "- and %d more\n", len(seeded)-maxListedFiles)
	}
	var unseeded []string
	for _, omission := range b.Unseeded {
		unseeded = append(unseeded, inHome(omission.Path)+": "+quote.Markdown(omission.Reason))
	}
	p.list("Not in the seed:", unseeded, verbatim)
	for i, t := range b.proofs.Tasks {
		if t.Family == "" || i == 0 || b.proofs.Tasks[i-1].Family != t.Family {
			p.paragraph("%s", strings.TrimSpace(readmeSection(t, b.runs(t))))
		}
	}
	p.list("## Keep in mind", b.limitations, quote.Markdown)
	return p.String()
}

func (b *bundle) facts() []string {
	supplier := "the Ubuntu 24.04 archive"
	if b.Install.File != nil {
		supplier = quote.Code(b.Install.File.URL)
	} else if b.Install.IsFromVendor() {
		supplier = quote.Code(b.Install.Sources[0].URI)
	}
	return []string{
		fmt.Sprintf("Package: %s, from %s", quote.Code(b.Install.Package), supplier),
		"Version: " + quote.Markdown(b.Install.VersionNote()),
		"Not pinned by this bundle's digest: the computer's image, and every package that has no version here",
		"Architectures: " + strings.Join(b.Install.Architectures, ", "),
		"Launch: " + quote.Code(b.Launch.Script()),
		"Window class: " + quote.Code(b.Launch.WindowClass),
	}
}
