package harbor

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/agentpack/rules_agentpack/engine/internal/format/quote"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/source"
	"github.com/agentpack/rules_agentpack/engine/internal/task"
)

const privateNotice = "This dataset holds private data from a recording. Run it on your own machine, and publish neither it, its images nor its jobs."

// Report is <name>.report.json.
type Report struct {
	BaseImage string `json:"base_image"`
	GoImage   string `json:"go_image"`
	// Grader is the digest of the grader's source, by which its verdicts name it.
	Grader      string `json:"grader"`
	NetworkMode string `json:"network_mode"`
	// UploadBytes is the size of all tasks' build contexts, which a hosted back end that builds each task's image is sent.
	UploadBytes  int64       `json:"upload_bytes"`
	Private      bool        `json:"private"`
	Environments []EnvReport `json:"environments"`
	Pinned       []string    `json:"pinned"`
	NotPinned    []string    `json:"not_pinned"`
	Limitations  []string    `json:"limitations"`
	// Splits lists the folders of the tasks in each split, if the dataset has any.
	Splits map[string][]string `json:"splits,omitempty"`
}

// EnvReport says what the dataset holds of one environment.
type EnvReport struct {
	Name    string `json:"name"`
	Title   string `json:"title"`
	Package string `json:"package"`
	// Image is the prebuilt image that its tasks name, or else empty.
	Image        string `json:"image"`
	ContextBytes int64  `json:"context_bytes"`
	// Version is the one that the image has. It is empty if apt chooses it, or a .deb file has it.
	Version         string        `json:"version"`
	RecordedVersion string        `json:"recorded_version"`
	LockedPackages  int           `json:"locked_packages"`
	OwnedPaths      []string      `json:"owned_paths"`
	Tasks           []task.Report `json:"tasks"`
	Limitations     []string      `json:"limitations"`

	versionNote string
}

func (d *dataset) report() *Report {
	r := &Report{
		BaseImage: d.BaseImage, GoImage: d.GoImage, Grader: source.Digest().String(), NetworkMode: d.networkMode(), Private: d.private,
		Pinned: []string{"The seeds, prompts and solutions, and the source of the grader and its libraries"}, NotPinned: []string{}, Splits: map[string][]string{},
	}
	for _, s := range d.splits {
		if s.name != "" && len(s.digests) > 0 {
			r.Splits[s.name] = slices.Sorted(maps.Keys(s.digests))
		}
	}
	note := func(pinned bool, what string) {
		if pinned {
			r.Pinned = append(r.Pinned, what)
		} else {
			r.NotPinned = append(r.NotPinned, what)
		}
	}
	note(isPinned(d.GoImage), "The image that compiles the grader, "+d.GoImage)
	note(isPinned(d.BaseImage), "The base image, "+d.BaseImage)
	note(d.packages.lock != nil, "The packages that the images add to it, with their dependencies")
	note(false, "What packages write while they are installed, such as caches and logs")
	r.Limitations = []string{"computer-1 tells its model of a browser desktop, and blocks Ctrl+U, F12, Ctrl+Shift+I, Ctrl+Shift+J and Ctrl+Shift+C."}
	if d.private {
		r.Limitations = append(r.Limitations, privateNotice)
	}
	for _, m := range d.members {
		r.Environments = append(r.Environments, m.report())
		if d.Images == "" {
			r.UploadBytes += m.image.size * int64(len(m.Proofs.Tasks))
		}
	}
	hasOwnStart := func(m *member) bool {
		return slices.ContainsFunc(m.Proofs.Tasks, func(t *task.Proved) bool { return t.Start.IsOwn() })
	}
	if d.Images == "" {
		r.Limitations = append(r.Limitations, r.uploadNotice())
	} else if slices.ContainsFunc(d.members, hasOwnStart) {
		r.Limitations = append(r.Limitations, "A task with a start of its own has no Dockerfile, so that Harbor uploads the start. "+
			"A back end that insists on one, such as GKE, needs a dataset without the attribute images.")
	}
	return r
}

func (r *Report) uploadNotice() string {
	var once int64
	for _, env := range r.Environments {
		once += env.ContextBytes
	}
	return fmt.Sprintf("A hosted back end uploads %s of build contexts if it builds an image for each task, and %s if tasks share one. To avoid both, name prebuilt images with the attribute images.",
		humanize.Bytes(uint64(r.UploadBytes)), humanize.Bytes(uint64(once)))
}

// nextStep is what the build prints.
func (d *dataset) nextStep(r *Report) string {
	const notableUpload = 100e6
	var notices []string
	if d.private {
		notices = append(notices, privateNotice)
	}
	if d.Images != "" {
		notices = append(notices, "Before the first run, build and push the images with "+pushScript+" in the dataset.")
	} else if r.UploadBytes >= notableUpload {
		notices = append(notices, r.uploadNotice())
	}
	return strings.Join(notices, " ")
}

func (m *member) report() EnvReport {
	install := m.App.Install
	locked := m.lockedFiles()
	for _, file := range locked {
		if file.Name == install.Package && install.File == nil {
			install.Version = file.Version
		}
	}
	r := EnvReport{
		Name: m.Name, Title: m.Title, Package: install.Package, Version: install.Version, RecordedVersion: install.RecordedVersion,
		Image: m.image.reference, ContextBytes: m.image.size,
		LockedPackages: len(locked), OwnedPaths: m.App.Paths, versionNote: install.VersionNote(),
		Limitations: append([]string{}, slices.Concat(m.App.Limitations, m.Proofs.Limitations)...),
	}
	if m.App.Launch.HasElectron() {
		r.Limitations = append(r.Limitations, "Chromium's sandbox is off (--no-sandbox), because Electron cannot start with it in a container.")
	}
	if install.File != nil {
		r.Limitations = append(r.Limitations, "The image downloads the package from its URL. Check that its licence, a trial's included, permits this use.")
	}
	for _, t := range m.Proofs.Tasks {
		r.Tasks = append(r.Tasks, t.Report)
	}
	return r
}

func readme(r *Report) string {
	var page strings.Builder
	list := func(heading string, items []string) {
		if len(items) > 0 {
			page.WriteString("\n" + heading + "\n\n")
		}
		for _, item := range items {
			page.WriteString("- " + quote.Markdown(item) + "\n")
		}
	}
	push := ""
	if r.Environments[0].Image != "" {
		push = "sh " + pushScript + "\n"
	}
	folder := "."
	if len(r.Splits) > 0 {
		folder = slices.Max(slices.Collect(maps.Keys(r.Splits)))
	}
	page.WriteString("# Desktop tasks for Harbor\n\nrules_agentpack built this dataset for Harbor 0.26. To run it from this folder:\n\n" +
		"```sh\n" + push + "harbor run -p " + folder + " -a computer-1 -m PROVIDER/MODEL -o ../jobs\n```\n\n" +
		"The folders `tests` and `solution` of each task hold its answer. Neither reaches the agent's container, unless the agent is `oracle`.\n")
	list("## Pinned by this dataset's digest", r.Pinned)
	list("## Not pinned", r.NotPinned)
	list("## Keep in mind", r.Limitations)
	for _, env := range r.Environments {
		fmt.Fprintf(&page, "\n## %s\n\n- Package: %s\n- Version: %s\n", quote.Markdown(env.Title), quote.Code(env.Package), quote.Markdown(env.versionNote))
		for _, t := range env.Tasks {
			fmt.Fprintf(&page, "- Task: %s\n", quote.Code(folderName(env.Name, t.Name)))
		}
		list("Keep in mind:", env.Limitations)
	}
	return page.String()
}
