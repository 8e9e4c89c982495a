package apt

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/apt/deb"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/capture"
	"github.com/agentpack/rules_agentpack/engine/internal/format/hint"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
)

// FromCapture works out how to install what was recorded, and lists what that
// leaves out. A non-empty archivePackage is installed in its place. For a .deb
// file, the caller must still call Locate.
func FromCapture(c *capture.Capture, archivePackage string, style hint.Style) (Install, []string, error) {
	r := recorded{Capture: c, pkg: &c.Application.Package, style: style}
	err := r.decide(archivePackage)
	return r.install, r.limitations, err
}

type recorded struct {
	*capture.Capture
	pkg   *capture.Package
	style hint.Style

	install     Install
	limitations []string
	unavailable []string // Packages that only an unusable repository supplies.
}

func (r *recorded) limit(format string, args ...any) {
	r.limitations = append(r.limitations, fmt.Sprintf(format, args...))
}

// warn adds a limitation that the user should also see at once.
func (r *recorded) warn(kind *finding.Kind, format string, args ...any) {
	r.limit(format, args...)
	r.install.warnings = append(r.install.warnings, warning{kind, fmt.Sprintf(format, args...)})
}

func (r *recorded) orArchive() string {
	return "if Ubuntu 24.04 has the application, name its package with " + r.style.Option("package")
}

func (r *recorded) decide(archivePackage string) error {
	name := WithoutArchitecture(capture.Text(r.pkg.Name))
	r.install = Install{Package: name, RecordedVersion: capture.Text(r.pkg.Version), Architectures: Architectures}
	switch {
	case r.pkg.Kind != "deb" && r.pkg.Kind != "unknown":
		return fmt.Errorf("the application was installed as %s, which the computer cannot install; install it with apt and record again",
			map[string]string{"snap": "a snap", "flatpak": "a flatpak", "appimage": "an AppImage"}[r.pkg.Kind])
	case archivePackage != "":
		r.limit("The computer installs Ubuntu's %s in place of what was recorded. Another version may keep its state differently.", archivePackage)
		var err error
		r.install.Package, r.install.Version, err = parseRequest(r.style.Option("package"), archivePackage)
		return err
	case r.pkg.Kind == "unknown" || name == "":
		return errors.New("no package owns the recorded program, so the computer cannot install it; " + r.orArchive())
	case r.pkg.ExecutablePackageReason != "":
		return fmt.Errorf("the recorded program cannot be installed (%s); %s", Redact(r.pkg.ExecutablePackageReason), r.orArchive())
	}
	if err := deb.CheckName(name); err != nil {
		return fmt.Errorf("the recorded package: %w", err)
	}
	if fromArchive(r.pkg) {
		return r.addProgram()
	}
	if err := r.findSupplier(); err != nil {
		return err
	}
	if err := r.addProgram(); err != nil {
		return err
	}
	return r.addLibraries()
}

// WithoutArchitecture makes "libc6" of "libc6:amd64".
func WithoutArchitecture(name string) string {
	name, _, _ = strings.Cut(name, ":")
	return name
}

var (
	nobleSource = regexp.MustCompile(` noble(-updates|-security|-backports)?/(main|restricted|universe|multiverse) `)
	// Canonical has hosts for countries and for clouds, such as de., azure. and us-east-1.ec2.
	canonicalAddress = regexp.MustCompile(`^https?://([a-z0-9-]+\.)*(archive|ports|security)\.ubuntu\.com/`)
)

// IsArchiveSource reports whether a line of `apt-cache policy`, whose origin apt
// gave as origin, is Ubuntu 24.04's archive or a mirror of it.
func IsArchiveSource(source, origin string) bool {
	return origin == "Ubuntu" && nobleSource.MatchString(source)
}

func fromArchive(pkg *capture.Package) bool {
	for i, source := range pkg.Sources {
		var origin string
		if i < len(pkg.SourceOrigins) {
			origin = capture.Text(pkg.SourceOrigins[i])
		} else if pkg.SourceOrigins == nil && canonicalAddress.MatchString(source) {
			origin = "Ubuntu" // older captures have no origins
		}
		if IsArchiveSource(source, origin) {
			return true
		}
	}
	return false
}

// findSupplier prefers a vendor's repository to a .deb file.
func (r *recorded) findSupplier() error {
	refusals, err := r.addRepositories()
	if err != nil {
		return err
	}
	if len(r.install.Sources) > 0 || r.pkg.PackageFile != nil {
		for _, refusal := range refusals {
			r.warn(finding.RepositoryUnusable, "Left out: %s.", refusal)
		}
	}
	switch {
	case len(r.install.Sources) > 0 && r.Host.DebianArchitecture() == "":
		return fmt.Errorf("the vendor package was recorded on %q, and the computer comes only in amd64 and arm64; record on one of those",
			r.Host.Architecture)
	case len(r.install.Sources) > 0:
		r.install.Architectures = []string{r.Host.DebianArchitecture()}
		return nil
	case r.pkg.PackageFile != nil:
		return r.useFile(r.pkg.PackageFile)
	}
	return r.refuseUnlisted(refusals)
}

func (r *recorded) refuseUnlisted(refusals []string) error {
	why := "no repository of Ubuntu 24.04 or of a vendor lists its version"
	if len(refusals) > 0 {
		why = strings.Join(refusals, "; and ")
	} else if present := r.pkg.PackageListsPresent; len(r.pkg.Sources) == 0 && present != nil && !*present {
		why = "apt had no package lists (run `apt-get update` before recording)"
	}
	file := "the capture has no package file"
	if r.pkg.PackageFileReason != "" {
		file = "the capture rejected its package file: " + Redact(r.pkg.PackageFileReason)
	}
	return fmt.Errorf("the computer cannot install %s: %s; and %s\nFor a downloaded .deb, record again with --package-file and give %s; %s",
		r.install.Package, why, file, r.style.Option("package_url"), r.orArchive())
}

func (r *recorded) useFile(recorded *capture.PackageFile) error {
	file, err := newFile(recorded.Name, recorded.SHA256, recorded.Architecture, slices.Concat(recorded.Depends, recorded.PreDepends))
	if err == nil {
		r.install.File, r.install.Architectures = file, file.architectures()
	}
	return err
}

func (r *recorded) addProgram() error {
	program := WithoutArchitecture(r.pkg.ExecutablePackage)
	if program == "" {
		return nil
	}
	if slices.Contains(r.unavailable, program) {
		return fmt.Errorf("the program belongs to %s, which only a repository that the computer cannot use supplies; %s", program, r.orArchive())
	}
	return r.install.Add("the recorded program package", program)
}

// addLibraries adds the packages of the libraries that the program loads, since
// vendors often leave them out of Depends.
func (r *recorded) addLibraries() error {
	unavailable := slices.Clone(r.pkg.UninstallableLibraries)
	for _, library := range r.pkg.LibraryPackages {
		if library = WithoutArchitecture(library); slices.Contains(r.unavailable, library) {
			unavailable = append(unavailable, library)
		} else if err := r.install.Add("a recorded library package", library); err != nil {
			return err
		}
	}
	if len(unavailable) > 0 {
		r.warn(finding.LibraryMissing, "Neither Ubuntu 24.04 nor a declared repository has these library packages, so they are left out: %s.", text.List(unavailable))
	}
	if len(r.pkg.UnpackagedLibraries) > 0 {
		r.warn(finding.LibraryMissing, "No package provides these libraries of the program: %s.", text.List(r.pkg.UnpackagedLibraries))
	}
	// The program ran, so a launcher of its own may have shown it where these are.
	if len(r.pkg.MissingLibraries) > 0 {
		r.warn(finding.LibrariesUncertain, "These libraries of the program were not found on the recording machine: %s.", text.List(r.pkg.MissingLibraries))
	}
	if reason := r.pkg.LibraryPackagesReason; reason != "" {
		r.warn(finding.LibrariesUncertain, "The list of library packages may be incomplete: %s", Redact(reason))
	}
	return nil
}
