package apt

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/capture"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/capture/capturetest"
	"github.com/agentpack/rules_agentpack/engine/internal/format/hint"
)

const (
	vendor    = "https://apt.example.com/sketch"
	mirror    = "https://mirror.example.com/sketch"
	binaryKey = "\x99key"
)

func decide(t *testing.T, r *capturetest.Recording) (Install, string, error) {
	t.Helper()
	in, limitations, err := FromCapture(r.Capture(t), "", hint.Flags)
	return in, strings.Join(limitations, "\n"), err
}

func decided(t *testing.T, r *capturetest.Recording) (Install, string) {
	t.Helper()
	in, limitations, err := decide(t, r)
	require.NoError(t, err)
	return in, limitations
}

func TestArchivePackage(t *testing.T) {
	r := capturetest.New()
	pkg := &r.Application.Package
	pkg.Name, pkg.ExecutablePackage, pkg.LibraryPackages = new("sketch-common:amd64"), "sketch", []string{"libtrusted1"}
	r.Host.Architecture = "riscv64"
	in, limitations := decided(t, r)
	require.Equal(t, []string{"sketch-common", "sketch"}, in.Apt())
	require.Equal(t, []string{"amd64", "arm64"}, in.Architectures)
	require.Empty(t, limitations)
}

func TestWhatCountsAsTheArchive(t *testing.T) {
	const canonical = ".ubuntu.com/ubuntu "
	for _, test := range []struct {
		source  string
		origins []*string
		counts  bool
	}{
		{"http://mirror.example.com/u noble-updates/main amd64 Packages", []*string{new("Ubuntu")}, true},
		{"http://mirror.example.com/u jammy/main amd64 Packages", []*string{new("Ubuntu")}, false},
		{"http://mirror.example.com/u noble-proposed/main amd64 Packages", []*string{new("Ubuntu")}, false},
		{"http://mirror.example.com/u noble/main amd64 Packages", []*string{new("LP-PPA-ada")}, false},
		{"http://mirror.example.com/u noble/main amd64 Packages", nil, false},
		{"http://de.archive" + canonical + "noble/multiverse amd64 Packages", nil, true},
		{"https://ports" + canonical + "noble-security/main arm64 Packages", nil, true},
		{"http://archive" + canonical + "noble/main amd64 Packages", []*string{nil}, false},
		{"http://azure.archive.ubuntu.com/ubuntu noble/main amd64 Packages", nil, true},
		{"http://us-east-1.ec2.archive.ubuntu.com/ubuntu noble-updates/universe amd64 Packages", nil, true},
		{"http://eu-west-2.ec2.ports.ubuntu.com/ubuntu-ports noble/main arm64 Packages", nil, true},
		{"http://old-archive.ubuntu.com/ubuntu noble/main amd64 Packages", nil, false},
		{"http://archive.ubuntu.com.example.com/u noble/main amd64 Packages", nil, false},
	} {
		assert.Equal(t, test.counts, fromArchive(&capture.Package{Sources: []string{test.source}, SourceOrigins: test.origins}), test.source)
	}
}

func TestVendorPackage(t *testing.T) {
	r := capturetest.New()
	r.Host.Architecture = "arm64"
	repository := r.Vendor("https://apt.example.com/$(ARCH)", binaryKey)
	repository.RepoURI, repository.RepoSuite, repository.RepoComponents = vendor, "noble", []string{"apps"}
	pkg := &r.Application.Package
	pkg.LibraryPackages, pkg.UninstallableLibraries = []string{"libnss3:arm64", "libgbm1"}, []string{"libold1"}
	pkg.MissingLibraries, pkg.UnpackagedLibraries, pkg.LibraryPackagesReason = []string{"libgone.so"}, []string{"/opt/x.so"}, "a script"

	in, limitations := decided(t, r)
	require.Equal(t, []string{"sketch/stable", "libnss3", "libgbm1"}, in.Apt())
	require.Equal(t, []Source{{URI: vendor, Suite: "noble", Components: []string{"apps"}, Release: "stable", Key: Key(binaryKey)}}, in.Sources)
	require.Equal(t, []string{"arm64"}, in.Architectures)
	for _, named := range []string{"libold1", "libgone.so", "/opt/x.so", "a script"} {
		require.Contains(t, limitations, named)
	}

	for _, release := range []*string{nil, new("two words")} {
		repository.Release = release
		in, _ = decided(t, r)
		require.Equal(t, "sketch", in.Apt()[0])
	}
}

func TestRepositoriesWithOneURIAndSuite(t *testing.T) {
	r := capturetest.New()
	r.Vendor(vendor, binaryKey)
	r.Vendor(vendor+"/", binaryKey).Components = []string{"main", "beta"}
	r.Vendor(vendor, "\x99other").Components = []string{"nightly"}
	in, limitations := decided(t, r)
	require.Len(t, in.Sources, 1)
	require.Equal(t, []string{"main", "beta"}, in.Sources[0].Components)
	require.Contains(t, limitations, "different key")
}

func TestUnusableRepositories(t *testing.T) {
	for reason, spoil := range map[string]func(*capture.AptRepository){
		"not verified (it expired)": func(r *capture.AptRepository) { r.SigningKey, r.SigningKeyReason = nil, "it expired" },
		"Ubuntu Pro":                func(r *capture.AptRepository) { r.URI = new("https://esm.ubuntu.com/apps/ubuntu") },
		"user name or password":     func(r *capture.AptRepository) { r.URICredentialsRemoved = true },
		"http:// or https://":       func(r *capture.AptRepository) { r.URI = new("file:/srv/apt") },
		"leaves out amd64":          func(r *capture.AptRepository) { r.Architectures = []string{"i386", "all"} },
		"no sources entry":          func(r *capture.AptRepository) { r.URI, r.Suite = nil, nil },
		"white space":               func(r *capture.AptRepository) { r.Suite = new("stable\nTrusted: yes") },
	} {
		r := capturetest.New()
		r.Application.Package.LibraryPackages = []string{"libboth1", "libstranded1"}
		spoiled := r.Vendor(vendor, binaryKey)
		spoiled.Supplies = r.Application.Package.LibraryPackages
		spoil(spoiled)
		_, _, err := decide(t, r)
		require.ErrorContains(t, err, reason)
		require.ErrorContains(t, err, "name its package with --package")

		r.Vendor(mirror, binaryKey).Supplies = []string{"libboth1"}
		in, limitations := decided(t, r)
		require.Equal(t, []string{"sketch/stable", "libboth1"}, in.Apt())
		require.Len(t, in.Sources, 1)
		require.Contains(t, limitations, reason)
		require.Contains(t, limitations, "libstranded1")
		findings := new(finding.List)
		in.Warn(findings)
		require.Contains(t, strings.Join(findings.Warnings(), "\n"), "[repository-unusable]")
		require.Regexp(t, `libstranded1.*\[library-missing\]`, findings.Err())
		if spoiled.URICredentialsRemoved {
			require.NotContains(t, limitations+err.Error(), "apt.example.com")
		}

		r.Application.Package.ExecutablePackage = "libstranded1"
		_, _, err = decide(t, r)
		require.ErrorContains(t, err, "the program belongs to libstranded1")
	}
}

func TestArchitectureFilterAdmitsAnAllPackage(t *testing.T) {
	r := capturetest.New()
	r.Vendor(vendor, binaryKey).Architectures = []string{"all"}
	r.Application.Package.Architecture = new("all")
	in, _ := decided(t, r)
	require.Equal(t, []string{"amd64"}, in.Architectures)
}

func TestCredentialsAreNeverRepeated(t *testing.T) {
	for _, address := range []string{"https://ada:hunter2@apt.example.com/x", "https://hunter2@apt.example.com", "http://ada:hunter2/x@apt.example.com/x"} {
		r := capturetest.New()
		r.Vendor(mirror, binaryKey)
		r.Vendor(address, binaryKey)
		_, _, recorded := decide(t, r)
		require.ErrorContains(t, recorded, "record again")

		r = capturetest.New()
		repository := r.Vendor(vendor, binaryKey)
		repository.SigningKey, repository.SigningKeyReason = nil, "no key for ("+address+") was found"
		_, _, inReason := decide(t, r)

		_, declared := Declare(Spec{Package: "sketch", Sources: []SourceSpec{{URI: address, Suite: "./"}}}, nil)
		download := (&Install{File: new(File)}).Locate(&URLSpec{URL: address}, hint.Flags)
		for _, err := range []error{recorded, inReason, declared, download} {
			require.Error(t, err)
			require.NotContains(t, err.Error(), "hunter2")
		}
	}
	require.NoError(t, CheckAddress("https://[::1]:8443/@scope/a.deb?by=a@b"))
}

func TestRefusedPackages(t *testing.T) {
	for want, edit := range map[string]func(*capturetest.Recording, *capture.Package){
		"as a snap":                        func(_ *capturetest.Recording, p *capture.Package) { p.Kind = "snap" },
		"as a flatpak":                     func(_ *capturetest.Recording, p *capture.Package) { p.Kind = "flatpak" },
		"as an AppImage":                   func(_ *capturetest.Recording, p *capture.Package) { p.Kind = "appimage" },
		"no package owns":                  func(_ *capturetest.Recording, p *capture.Package) { p.Kind, p.Name = "unknown", nil },
		"(it is in /opt)":                  func(_ *capturetest.Recording, p *capture.Package) { p.ExecutablePackageReason = "it is in /opt" },
		"not a Debian package name":        func(_ *capturetest.Recording, p *capture.Package) { p.Name = new("-o=x") },
		"record again with --package-file": func(_ *capturetest.Recording, p *capture.Package) { p.Sources = nil },
		"apt-get update":                   func(_ *capturetest.Recording, p *capture.Package) { p.Sources, p.PackageListsPresent = nil, new(false) },
		"rejected its package file: another version": func(_ *capturetest.Recording, p *capture.Package) {
			p.Sources, p.PackageFileReason = nil, "another version"
		},
		`architecture is "i386"`: func(r *capturetest.Recording, _ *capture.Package) { r.DebFile().Architecture = "i386" },
		`recorded on "ppc64"`: func(r *capturetest.Recording, _ *capture.Package) {
			r.Host.Architecture = "ppc64"
			r.Vendor(vendor, binaryKey)
		},
		"is missing": func(r *capturetest.Recording, _ *capture.Package) {
			r.Vendor(vendor, binaryKey).SigningKey.SHA256 = strings.Repeat("0", 64)
		},
	} {
		r := capturetest.New()
		edit(r, &r.Application.Package)
		_, _, err := decide(t, r)
		assert.ErrorContains(t, err, want)
	}
}

func TestAnArchivePackageInPlaceOfTheRecorded(t *testing.T) {
	r := capturetest.New()
	r.Vendor(vendor, binaryKey).SigningKey = nil
	r.Application.Package.LibraryPackages = []string{"libdebian1"}
	in, limitations, err := FromCapture(r.Capture(t), "sketch2", hint.Attributes)
	require.NoError(t, err)
	require.Equal(t, Install{Package: "sketch2", RecordedVersion: "1.0", Architectures: Architectures}, in)
	require.Len(t, limitations, 1)

	_, _, err = FromCapture(r.Capture(t), "Sketch", hint.Attributes)
	require.ErrorContains(t, err, "`package`: \"Sketch\"")
}

func TestDebFile(t *testing.T) {
	r := capturetest.New()
	file := r.DebFile("libc6 (>= 2.34)", "libgtk-3-0t64 | libgtk-3-0", "python3:any")
	file.PreDepends = []string{"dpkg (>= 1.14)"}
	r.Application.Package.LibraryPackages = []string{"libc6", "libnss3", "sketch"}
	in, _ := decided(t, r)
	require.Equal(t, []string{"libc6", "libgtk-3-0t64", "python3", "dpkg", "libnss3"}, in.Apt())
	require.Equal(t, []string{"amd64"}, in.Architectures)

	require.ErrorContains(t, in.Locate(nil, hint.Flags), "say with --package-url where")
	require.ErrorContains(t, in.Locate(nil, hint.Attributes), "say with `package_url` where")
	for address, want := range map[string]string{
		"ftp://files.example.com/a.deb": "http:// or https://", "HTTPS://files.example.com/a.deb": "http:// or https://", "": "http:// or https://",
		"https:///a.deb": "valid URL", "https://files.example.com/a b.deb": "valid URL", "https://a:b@files.example.com": "password",
	} {
		require.ErrorContains(t, in.Locate(&URLSpec{URL: address}, hint.Flags), want)
	}
	require.NoError(t, in.Locate(&URLSpec{URL: "https://files.example.com/get?id=1"}, hint.Flags))
	require.Equal(t, "sketch_1.0_amd64.deb", in.File.Name)
	require.ErrorContains(t, in.Describe(&URLSpec{SHA256: strings.Repeat("0", 64), Architecture: "amd64"}, false), "the recorded one has")

	file.Architecture = "all"
	in, _ = decided(t, r)
	require.Equal(t, Architectures, in.Architectures)
}

func TestAURLIsRefusedWhereARepositoryServes(t *testing.T) {
	download := &URLSpec{URL: "https://files.example.com/a.deb"}
	r := capturetest.New()
	in, _ := decided(t, r)
	require.ErrorContains(t, in.Locate(download, hint.Flags), "the Ubuntu archive installs sketch already")

	r.Vendor(vendor, binaryKey)
	r.DebFile()
	in, _ = decided(t, r)
	require.ErrorContains(t, in.Locate(download, hint.Flags), vendor+" installs sketch already")
}

func TestALibraryThatTheRecordingDidNotFindIsWarnedOf(t *testing.T) {
	r := capturetest.New()
	r.Vendor(vendor, binaryKey)
	r.Application.Package.MissingLibraries = []string{"libsketch.so.1"}
	in, _ := decided(t, r)
	findings := new(finding.List)
	in.Warn(findings)
	assert.Regexp(t, `not found on the recording machine: "libsketch.so.1". \[libraries-uncertain\]`, findings.Warnings())
}
