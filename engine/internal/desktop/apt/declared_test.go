package apt

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

func vendorSpec() Spec {
	return Spec{Package: "sketch", Sources: []SourceSpec{
		{Label: "//:vendor", URI: vendor, Suite: "stable", Components: []string{"main"}, Release: "stable", Key: tree.Text(binaryKey)},
	}}
}

func TestDeclaredVendorPackage(t *testing.T) {
	spec := vendorSpec()
	spec.ExtraPackages = []string{"libstdc++6", "sketch", "libstdc++6"}
	spec.Sources[0].Key = tree.Text("\ufeff\r\n" + armorHeader + "\r\nabc\r\n")
	in, err := Declare(spec, nil)
	require.NoError(t, err)
	require.Equal(t, []string{"sketch/stable", "libstdc++6"}, in.Apt())
	require.Equal(t, []string{"amd64"}, in.Architectures)
	require.Equal(t, Key("\n"+armorHeader+"\nabc\n"), in.Sources[0].Key)
	require.Equal(t, ".asc", in.Sources[0].Key.Extension())

	spec.Architectures = []string{"arm64", "amd64", "arm64"}
	in, err = Declare(spec, nil)
	require.NoError(t, err)
	require.Equal(t, Architectures, in.Architectures)
}

func TestAVersionIsAskedForInPlaceOfTheRelease(t *testing.T) {
	spec := vendorSpec()
	spec.Package, spec.ExtraPackages = "sketch=1:2.0~rc1-3", []string{"liba", "sketch", "libb=2", "liba=1", "libb"}
	in, err := Declare(spec, nil)
	require.NoError(t, err)
	require.Equal(t, "sketch", in.Package)
	require.Equal(t, []string{"sketch=1:2.0~rc1-3", "liba=1", "libb=2"}, in.Apt())
	require.Contains(t, in.VersionNote(), "1:2.0~rc1-3")
}

func TestDependenciesAreRenamedAndReplaced(t *testing.T) {
	in, err := Declare(Spec{Package: "sketch", ExtraPackages: []string{"libnss3=2"}}, &URLSpec{
		URL: "https://files.example.com/a.deb", SHA256: strings.Repeat("ab", 32), Architecture: "all",
		Depends:        []string{"libasound2 (>= 1.0.17)", "libnss3", "gconf2", "libold1 |\n libappindicator1 (>= 1)"},
		ReplaceDepends: map[string]string{"gconf2": "", "libappindicator1": "libayatana-appindicator3-1"},
	})
	require.NoError(t, err)
	require.Equal(t, []string{"libasound2t64", "libnss3=2", "libayatana-appindicator3-1"}, in.Apt())
	require.Equal(t, []string{"?exact-name(libasound2t64)", "libnss3=2"}, in.AptWithFile())
	require.Equal(t, "libasound2 (>= 1.0.17), libnss3, libayatana-appindicator3-1", in.File.DependsField())
}

func TestDeclaredRefusals(t *testing.T) {
	for want, edit := range map[string]func(*Spec, *SourceSpec){
		"`package`: \"1.*\" is not a Debian version": func(s *Spec, _ *SourceSpec) { s.Package = "sketch=1.*" },
		"`package`: \"\" is not a Debian version":    func(s *Spec, _ *SourceSpec) { s.Package = "sketch=" },
		"sketch=2 contradicts sketch=1":              func(s *Spec, _ *SourceSpec) { s.Package, s.ExtraPackages = "sketch=1", []string{"sketch=2"} },
		"liba=2 contradicts liba=1":                  func(s *Spec, _ *SourceSpec) { s.ExtraPackages = []string{"liba=1", "liba", "liba=2"} },
		"`extra_packages`: \"a b\"":                  func(s *Spec, _ *SourceSpec) { s.ExtraPackages = []string{"a b"} },
		"`architectures` has \"x64\"":                func(s *Spec, _ *SourceSpec) { s.Architectures = []string{"x64"} },
		"//:vendor: its URI does not":                func(_ *Spec, s *SourceSpec) { s.URI = "apt.example.com" },
		`"main contrib" is empty or`:                 func(_ *Spec, s *SourceSpec) { s.Components = []string{"main contrib"} },
		`"stable" has 0 components`:                  func(_ *Spec, s *SourceSpec) { s.Components = nil },
		`"./" has 1 components`:                      func(_ *Spec, s *SourceSpec) { s.Suite = "./" },
		"`release` \"a/b\"":                          func(_ *Spec, s *SourceSpec) { s.Release = "a/b" },
		"`key` is not an OpenPGP public":             func(_ *Spec, s *SourceSpec) { s.Key = tree.Text("<html>404</html>") },
		"is not an OpenPGP public key al":            func(_ *Spec, s *SourceSpec) { s.Key = tree.Text("\x95secret") },
		"use one key for both": func(s *Spec, source *SourceSpec) {
			s.Sources = append(s.Sources, *source)
			s.Sources[1].Key = tree.Text("\x99other")
		},
	} {
		spec := vendorSpec()
		edit(&spec, &spec.Sources[0])
		_, err := Declare(spec, nil)
		assert.ErrorContains(t, err, want)
	}
}

func TestDeclaredDebFile(t *testing.T) {
	digest := strings.Repeat("ab", 32)
	download := func() *URLSpec {
		return &URLSpec{Label: "//:deb", URL: "https://files.example.com/get", SHA256: strings.ToUpper(digest), Architecture: "arm64", Depends: []string{"liba (>= 1) | libb"}}
	}
	in, err := Declare(Spec{Package: "sketch"}, download())
	require.NoError(t, err)
	require.Equal(t, &File{URL: download().URL, Name: "sketch.deb", SHA256: digest, Architecture: "arm64", Relations: []string{"liba (>= 1) | libb"}}, in.File)
	require.Equal(t, []string{"arm64"}, in.Architectures)

	for want, edit := range map[string]func(*Spec, *URLSpec){
		"//:deb: a desktop_app knows nothing": func(_ *Spec, u *URLSpec) { u.SHA256, u.Architecture, u.Depends = "", "", nil },
		"go together":                         func(_ *Spec, u *URLSpec) { u.SHA256 = "" },
		"not a SHA-256":                       func(_ *Spec, u *URLSpec) { u.SHA256 = "abc" },
		"remove it or them":                   func(_ *Spec, u *URLSpec) { u.Deb = new(tree.Source) },
		"`deb`: ":                             func(_ *Spec, u *URLSpec) { *u = URLSpec{Deb: new(tree.Text("<html>"))} },
		"--force":                             func(_ *Spec, u *URLSpec) { u.Depends = []string{"--force"} },
		"can run only on [\"arm64\"]":         func(s *Spec, _ *URLSpec) { s.Architectures = []string{"amd64"} },
		"pins its version already":            func(s *Spec, _ *URLSpec) { s.Package = "sketch=1" },
		`does not depend on "libc"`:           func(_ *Spec, u *URLSpec) { u.ReplaceDepends = map[string]string{"libc": ""} },
		`"a, b" is not a Debian package name`: func(_ *Spec, u *URLSpec) { u.ReplaceDepends = map[string]string{"liba": "a, b"} },
		"installs sketch already":             func(s *Spec, _ *URLSpec) { *s = vendorSpec() },
	} {
		spec, url := Spec{Package: "sketch"}, download()
		edit(&spec, url)
		_, err := Declare(spec, url)
		assert.ErrorContains(t, err, want)
	}
}
