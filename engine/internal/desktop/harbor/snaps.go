package harbor

import (
	"regexp"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/apt/lock"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
)

const snapAdvice = "No snap runs in a container. Take the application from its vendor with an apt_source that has `release`, or use a Debian `base_image`."

// refuseSnaps finds the packages that only install a snap, as far as that can be known
// without apt. image/install.sh refuses the others when the image is built.
func (d *dataset) refuseSnaps(m *member) {
	if d.packages.lock != nil {
		if slices.ContainsFunc(m.lockedFiles(), func(file lock.File) bool { return file.Name == "snapd" }) {
			m.findings.Add(finding.PackageIsSnap, "The locked packages of %s need snapd, so one of them only installs a snap. %s", m.label, snapAdvice)
		}
		return
	}
	// A vendor's repository may have the real package under the same name.
	if len(m.App.Install.Sources) > 0 {
		return
	}
	var stubs []string
	for _, request := range m.App.Install.AptWithFile() {
		if name, _, _ := strings.Cut(request, "="); slices.Contains(snapStubs(d.BaseImage), name) {
			stubs = append(stubs, name)
		}
	}
	if stubs != nil {
		m.findings.Add(finding.PackageIsSnap, "%s asks for %s, which on %s only installs a snap. %s", m.label, text.List(stubs), d.BaseImage, snapAdvice)
	}
}

func snapStubs(baseImage string) []string {
	since2204 := []string{"chromium", "chromium-browser", "firefox"}
	switch {
	case regexp.MustCompile(`(^|/)ubuntu:(22\.04|jammy)`).MatchString(baseImage):
		return since2204
	case regexp.MustCompile(`(^|/)ubuntu([:@]|$)`).MatchString(baseImage):
		return append(since2204, "thunderbird")
	}
	return nil
}
