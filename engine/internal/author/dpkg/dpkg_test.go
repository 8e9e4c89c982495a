package dpkg

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/desktop/apt/deb"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/capture"
	"github.com/agentpack/rules_agentpack/internal/testkit"
)

func TestFactsFromRealAptAndDpkg(t *testing.T) {
	s := newSigner(t)
	binary, armored := s.gpg(t, "", "--export", "vendor@"), s.gpg(t, "", "--armor", "--export", "vendor@")

	t.Run("a vendor package with its key and libraries", func(t *testing.T) {
		m := newMachine(t, s)
		xdotool := testkit.Program(t, "xdotool")
		m.write("opt/planner/planner", testkit.ReadFile(t, xdotool))
		require.NoError(t, os.Chmod(m.program, 0o755))
		loaded := testkit.Run(t, exec.Command("ldd", xdotool)).Stdout
		for name, soname := range map[string]string{"libc6": "libc", "libxdo3": "libxdo", "libx11-6": "libX11"} {
			m.install(name, regexp.MustCompile(`/\S+/`+soname+`\.so\S*`).FindString(loaded))
		}
		m.write("opt/planner.desktop", "")
		m.install("planner-desktop", m.path("opt/planner.desktop"))
		m.publish("vendor", "Planner Inc", "stable", "planner", "planner-desktop", "libxdo3")
		m.publish("ubuntu", "Ubuntu", "noble", "libc6")
		m.write("vendor.asc", armored)
		m.update("all.list", "# comment\n\ndeb [signed-by=DIR/vendor.asc] URL/ubuntu noble main\ndeb [ arch=amd64,arm64 signed-by=DIR/vendor.asc ] URL/vendor/ stable main\n")

		facts := m.describe(m.path("opt/planner.desktop"))
		source := m.url + "/vendor stable/main " + m.architecture + " Packages"
		assert.Equal(t, "planner-desktop", *facts.Name)
		assert.Equal(t, "2.0", *facts.Version)
		assert.Equal(t, "planner", facts.ExecutablePackage)
		assert.Empty(t, facts.ExecutablePackageReason)
		assert.Equal(t, []string{source}, facts.Sources)
		assert.Equal(t, []string{"libc6", "libxdo3"}, facts.LibraryPackages)
		assert.Equal(t, []string{"libx11-6"}, facts.UninstallableLibraries)
		assert.Contains(t, strings.Join(facts.UnpackagedLibraries, " "), "libXtst")
		require.Len(t, facts.AptRepositories, 1)
		assert.Equal(t, capture.AptRepository{
			Source: source, SourcesFile: new(m.path("etc/apt/sources.list.d/all.list")), URI: new(m.url + "/vendor"), Suite: new("stable"),
			Components: []string{"main"}, Architectures: []string{"amd64", "arm64"}, Release: new("stable"), Supplies: []string{"libxdo3", "planner"},
			SigningKey: &capture.SigningKey{
				Path: m.path("vendor.asc"), SHA256: facts.AptRepositories[0].SigningKey.SHA256, Format: "armored", Fingerprint: s.fingerprint(t),
			},
		}, facts.AptRepositories[0])
		assert.Equal(t, armored, string(m.kept))
		assert.Equal(t, []string{"planner-desktop/stable", "planner", "libc6", "libxdo3"}, m.aptArguments(facts))
	})

	for _, suite := range []string{"./", "/"} {
		t.Run("a flat repository takes only its own key from a shared keyring", func(t *testing.T) {
			m := newMachine(t, s)
			m.publish("flat_one", "Planner Inc", "", "planner")
			m.write("etc/apt/trusted.gpg.d/both.gpg", s.gpg(t, "", "--export"))
			m.update("flat.list", "deb URL/flat_one/ "+suite+"\n")
			repository := m.repository()
			require.NotNil(t, repository.SigningKey, repository.SigningKeyReason)
			assert.Equal(t, suite, *repository.Suite)
			assert.Empty(t, repository.Components)
			assert.Equal(t, binary, string(m.kept))
			assert.Equal(t, []string{"planner"}, m.aptArguments(m.describe("")))
		})
	}

	t.Run("a key inside a deb822 entry", func(t *testing.T) {
		m := newMachine(t, s)
		m.publish("ppa", "LP-PPA-planner", "noble", "planner")
		embedded := " " + strings.ReplaceAll(strings.ReplaceAll(strings.TrimSpace(armored), "\n\n", "\n.\n"), "\n", "\n ")
		m.update("ppa.sources", "# alone\n\nTypes: deb\nEnabled: no\nURIs: URL/off\nSuites: x\nComponents: y\n\n"+
			"Types: deb\n# within\nURIs: URL/ppa\nSuites: noble\nComponents: main\nSigned-By:\n"+embedded+"\n")
		repository := m.repository()
		require.NotNil(t, repository.SigningKey, repository.SigningKeyReason)
		assert.Equal(t, []string{"main"}, repository.Components)
		assert.Equal(t, armored, string(m.kept))
	})

	t.Run("credentials and a key that no longer verifies", func(t *testing.T) {
		m := newMachine(t, s)
		m.publish("vendor", "Planner Inc", "stable", "planner")
		m.write("key.gpg", binary)
		m.update("vendor.list", "deb [signed-by=DIR/key.gpg] "+strings.Replace(m.url, "//", "//ada:hunter2@", 1)+"/vendor stable main\n")
		encoded, err := json.Marshal(m.describe(""))
		require.NoError(t, err)
		assert.NotRegexp(t, "hunter2|ada:", string(encoded))
		assert.True(t, m.repository().URICredentialsRemoved)

		m.write("key.gpg", s.gpg(t, "", "--export", "other@"))
		assert.Nil(t, m.repository().SigningKey)
		assert.Contains(t, m.repository().SigningKeyReason, "no key")
	})

	for origin, reason := range map[string]string{"Debian": "archive of Debian", "UbuntuESMApps": "Ubuntu Pro", "Ubuntu": ""} {
		t.Run(origin+" is no vendor", func(t *testing.T) {
			m := newMachine(t, s)
			m.publish("archive", origin, "noble", "planner")
			m.write("etc/apt/trusted.gpg.d/key.gpg", binary)
			m.update("archive.list", "deb URL/archive noble main\n")
			if reason == "" {
				facts := m.describe("")
				assert.Equal(t, []*string{new("Ubuntu")}, facts.SourceOrigins)
				assert.Empty(t, facts.AptRepositories)
				assert.Empty(t, facts.LibraryPackagesReason)
				assert.Equal(t, []string{"planner"}, m.aptArguments(facts))
			} else {
				assert.Contains(t, m.repository().SigningKeyReason, reason)
			}
			assert.Nil(t, m.kept)
		})
	}

	t.Run("a local install and its file", func(t *testing.T) {
		m := newMachine(t, s)
		facts := m.describe("")
		assert.Empty(t, facts.Sources)
		assert.False(t, *facts.PackageListsPresent)
		assert.Contains(t, facts.LibraryPackagesReason, "not an ELF")

		m.write("tree/DEBIAN/control", m.control("planner")+"Pre-Depends: libc6\nDepends: libgtk-3-0 (>= 3.10) | libgtk-4-1, xdg-utils\n")
		testkit.Run(t, exec.Command("dpkg-deb", "--build", m.path("tree"), m.path("planner.deb")))
		file, err := PackageFile(m.path("planner.deb"), facts)
		require.NoError(t, err)
		assert.Equal(t, "planner.deb", file.Name)
		assert.Equal(t, []string{"libgtk-3-0 (>= 3.10) | libgtk-4-1", "xdg-utils"}, file.Depends)
		assert.Equal(t, []string{"libc6"}, file.PreDepends)
		assert.Equal(t, testkit.Run(t, exec.Command("sha256sum", m.path("planner.deb"))).Stdout[:64], file.SHA256)

		facts.Version = new("2.1")
		_, err = PackageFile(m.path("planner.deb"), facts)
		assert.ErrorContains(t, err, "planner 2.1")
	})

	t.Run("links and programs without an owner", func(t *testing.T) {
		m := newMachine(t, s)
		owned := m.program
		m.program = m.path("alternative [1]")
		require.NoError(t, os.Symlink(owned, m.program))
		assert.Equal(t, "planner", *m.describe("").Name)

		m.write("opt/planner/plan*", "")
		facts, notes := Describe(t.Context(), Query{Program: m.path("opt/planner/plan*")})
		assert.Equal(t, "unknown", facts.Kind)
		assert.Len(t, notes, 1)
	})
}

func TestSelfContainedInstallations(t *testing.T) {
	for command, want := range map[string]string{
		"/snap/bin/libreoffice.writer":                                               "snap libreoffice",
		"/snap/gimp/current/usr/bin/gimp-2.1":                                        "snap gimp",
		"/usr/bin/flatpak run --branch stable --command=a.b.c org.gimp.GIMP//stable": "flatpak org.gimp.GIMP",
		"/var/lib/flatpak/exports/bin/org.gimp.GIMP":                                 "flatpak org.gimp.GIMP",
		"/opt/Krita-5.2.appimage":                                                    "appimage Krita-5.2.appimage",
		"/usr/bin/snapshot":                                                          " ",
	} {
		words := strings.Fields(command)
		kind, name := selfContained(words[0], words[1:])
		assert.Equal(t, want, kind+" "+name, command)
	}
}

func TestElectronMarkers(t *testing.T) {
	dir := t.TempDir()
	// The marker straddles two reads.
	testkit.WriteFiles(t, dir, map[string]string{"a/app": strings.Repeat("x", 128<<10-5) + electronFuses, "a/resources/app.asar": "", "b/app": "x"})
	assert.Equal(t, []string{"fuse-sentinel", "app-asar"}, Executable(filepath.Join(dir, "a/app")).ElectronMarkers)
	assert.Empty(t, Executable(filepath.Join(dir, "b/app")).ElectronMarkers)
}

func FuzzParsers(f *testing.F) {
	f.Add("a:\n *** 1 500\n        500 http://u:p@example.com s/main amd64 Packages\n")
	f.Add("deb [arch=a] http://example.com ./\nA: b\n c\n\n" + armorStart + "\n\nmQ==\n=abcd\n-----END")
	f.Add("\x99\x00\x01a\xc6\xc0\x00\xcd\xff\x00\x00\x00\x01a")
	f.Fuzz(func(t *testing.T, input string) {
		parsePolicy(input)
		_, _ = deb.ParseStanzas(input)
		parseListLine(input)
		ring := dearmor([]byte(input))
		total := 0
		for _, key := range splitKeys(ring) {
			total += len(key)
		}
		assert.LessOrEqual(t, total, len(ring))
	})
}
