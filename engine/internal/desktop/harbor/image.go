package harbor

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/desktop/app"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/apt"
	"github.com/agentpack/rules_agentpack/engine/internal/format/quote"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/source"
)

const (
	// packagesFolder is where an image keeps the input of each step.
	packagesFolder = "/opt/agentpack-packages/"
	// imagesFolder holds the contexts of prebuilt images. Harbor passes over it, as it is no task.
	imagesFolder = "images/"
	pushScript   = imagesFolder + "push.sh"
)

// imageSpec is the attributes that say how images are made.
type imageSpec struct {
	BaseImage string `json:"base_image"`
	GoImage   string `json:"go_image"`
	GoProxy   string `json:"go_proxy"`
	Images    string `json:"images"`
}

const (
	imageReference = `^[A-Za-z0-9][A-Za-z0-9._:/@-]*$`
	imagePrefix    = `^[A-Za-z0-9][A-Za-z0-9.-]*(:[0-9]+)?(/[a-z0-9]+((\.|__?|-+)[a-z0-9]+)*)*$`
)

// complete fills in the defaults, and refuses what could not stand in a Dockerfile.
func (s *imageSpec) complete() error {
	s.GoImage = cmp.Or(s.GoImage, "golang:"+source.GoVersion())
	s.Images = strings.TrimRight(s.Images, "/")
	reference := regexp.MustCompile(imageReference)
	switch {
	case !reference.MatchString(s.BaseImage):
		return fmt.Errorf("`base_image` is %q; name an image as FROM does, such as ubuntu:24.04", s.BaseImage)
	case !reference.MatchString(s.GoImage):
		return fmt.Errorf("`go_image` is %q; name an image as FROM does, such as golang:%s", s.GoImage, source.GoVersion())
	case s.Images != "" && !regexp.MustCompile(imagePrefix).MatchString(s.Images):
		withoutLogin := s.Images[strings.LastIndexByte(s.Images, '@')+1:]
		return fmt.Errorf("`images` names %q; give a registry and a path in lower case, with no scheme, password or tag, such as registry.example.com/team", withoutLogin)
	}
	for proxy := range strings.FieldsFuncSeq(s.GoProxy, func(r rune) bool { return r == ',' || r == '|' }) {
		if proxy == "direct" || proxy == "off" {
			continue
		}
		if err := apt.CheckAddress(proxy); err != nil {
			return fmt.Errorf("an address in `go_proxy` %w; give a list as GOPROXY takes it, or put the setting into `go_image`", err)
		}
	}
	return nil
}

// image is the one image of an environment, in which agents work and are graded.
type image struct {
	context   folder
	size      int64  // size is the number of bytes in the context.
	reference string // reference is empty unless the image is prebuilt.
}

func (d *dataset) imageOf(m *member) (*image, error) {
	manifest, err := text.JSON(m.Manifest())
	if err != nil {
		return nil, err
	}
	files := folder{
		"Dockerfile":              tree.Text(d.dockerfile(m.steps)),
		"grader.tar":              tarOf(source.Module()),
		"app/seed.tar":            tarOf(m.App.Seed),
		"app/launch.sh":           tree.Text(withoutSharedMemory(m.App.Launch).Script() + "\n"),
		"app/" + app.ManifestFile: tree.Bytes(manifest),
		"app/" + app.RuntimeFile:  app.Runtime(),
	}
	files.addEmbedded("app/", "desktop.py", "chmod.sh", "chromium.sh", "xdotool.sh")
	files.addEmbedded("packages/", "install.sh")
	if err := m.addServices(files); err != nil {
		return nil, err
	}
	for _, s := range m.steps {
		for name, content := range s.files {
			files["packages/"+s.name+"/"+name] = content
		}
	}
	// With its sum known, a file that all tasks hold is read once, and the disk holds it once.
	var listing tree.Listing
	var size byteCount
	for _, name := range slices.Sorted(maps.Keys(files)) {
		sum, err := files[name].CopyAndSum(&size)
		if err != nil {
			return nil, err
		}
		files[name] = files[name].WithSum(sum)
		listing = append(listing, tree.Item{Path: name, Sum: sum})
	}
	built := &image{context: files, size: int64(size)}
	if d.Images != "" {
		built.reference = d.Images + "/" + m.Name + ":" + listing.Digest().Hex()
	}
	return built, nil
}

func (d *dataset) dockerfile(steps []step) string {
	proxy := ""
	if d.GoProxy != "" {
		proxy = "GOPROXY=" + quote.Shell(d.GoProxy) + " "
	}
	var file strings.Builder
	fmt.Fprintf(&file, embedded("grader.Dockerfile"), d.GoImage, proxy, source.Program)
	fmt.Fprintf(&file, "\nFROM %s\nUSER root\nCOPY packages/install.sh %s\n", d.BaseImage, packagesFolder)
	for _, s := range steps {
		fmt.Fprintf(&file, "COPY packages/%[2]s %[1]s%[2]s\nRUN sh %[1]sinstall.sh %[1]s%[2]s\n", packagesFolder, s.name)
	}
	return file.String() + "\n" + embedded("desktop.Dockerfile")
}

// withoutSharedMemory keeps Chromium, alone or within Electron, out of /dev/shm. Docker
// gives that 64 MB, which large pages exhaust, and Harbor has no setting for it.
func withoutSharedMemory(launch app.Launch) app.Launch {
	const flag = "--disable-dev-shm-usage"
	launch.Others = slices.Clone(launch.Others)
	for i, other := range launch.Others {
		launch.Others[i] = withoutSharedMemory(other)
	}
	program, _ := app.ProgramIndex(launch.Command)
	if program < 0 || slices.Contains(launch.Command, flag) {
		return launch
	}
	browsers := []string{"chromium", "chromium-browser", "google-chrome", "google-chrome-stable"}
	if launch.Electron || slices.Contains(launch.Command, "--no-sandbox") || slices.Contains(browsers, path.Base(launch.Command[program])) {
		launch.Command = slices.Insert(slices.Clone(launch.Command), program+1, flag)
	}
	return launch
}

// taskContext is a task's environment/. With a prebuilt image it is still there, for
// back ends such as GKE, which ignore docker_image and insist on a Dockerfile.
func (i *image) taskContext() folder {
	if i.reference == "" {
		return i.context
	}
	return folder{"Dockerfile": tree.Text("FROM " + i.reference + "\nUSER root\nWORKDIR /home/user\n")}
}

// addPrebuilt writes each context once, with the commands that build and push them.
func (d *dataset) addPrebuilt(plan *tree.Plan) error {
	script := embedded("push.sh")
	for _, m := range d.members {
		if err := m.image.context.addTo(plan, imagesFolder+m.Name+"/"); err != nil {
			return err
		}
		architecture := m.App.Install.Architectures[0]
		if d.packages.lock != nil {
			architecture = d.packages.lock.Architecture
		}
		script += fmt.Sprintf("push %s %s %s\n", m.Name, quote.Shell("linux/"+architecture), m.image.reference)
	}
	return plan.Add(pushScript, tree.Text(script), pushScript)
}
