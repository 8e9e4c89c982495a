package dpkg

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/desktop/apt"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/capture"
	"github.com/agentpack/rules_agentpack/engine/internal/format/hint"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/internal/testkit"
)

// signer is a real GnuPG home with the keys "vendor" and "other".
type signer struct{ home string }

func newSigner(t *testing.T) signer {
	// The agent's socket needs a shorter path than t.TempDir gives.
	home, err := os.MkdirTemp("", "gpg")
	require.NoError(t, err)
	s := signer{home}
	gpgconf := testkit.Program(t, "gpgconf")
	t.Cleanup(func() {
		_ = exec.Command(gpgconf, "--homedir", home, "--kill", "all").Run()
		os.RemoveAll(home)
	})
	for _, name := range []string{"other", "vendor"} {
		s.gpg(t, "", "--passphrase", "", "--quick-generate-key", name+"@example.com", "ed25519", "sign", "never")
	}
	return s
}

func (s signer) gpg(t *testing.T, stdin string, args ...string) string {
	cmd := exec.Command(testkit.Program(t, "gpg"), append([]string{"--homedir", s.home, "--batch"}, args...)...)
	cmd.Stdin = strings.NewReader(stdin)
	return testkit.Run(t, cmd).Stdout
}

func (s signer) fingerprint(t *testing.T) string {
	_, rest, _ := strings.Cut(s.gpg(t, "", "--with-colons", "--fingerprint", "vendor@"), "fpr:::::::::")
	return rest[:40]
}

// machine is a dpkg database and an apt configuration in a scratch folder, and
// a local server for its repositories. The real dpkg, apt and gpgv read them.
type machine struct {
	t            *testing.T
	signer       signer
	dir, url     string
	architecture string
	program      string
	kept         []byte
}

func newMachine(t *testing.T, s signer) *machine {
	testkit.Program(t, "apt-get")
	testkit.Program(t, "gpgv")
	m := &machine{t: t, signer: s, dir: t.TempDir()}
	server := httptest.NewServer(http.FileServer(http.Dir(m.path("served"))))
	t.Cleanup(server.Close)
	m.url, m.program = server.URL, m.path("opt/planner/planner")
	m.architecture = strings.TrimSpace(testkit.Run(t, exec.Command(testkit.Program(t, "dpkg"), "--print-architecture")).Stdout)
	m.write("apt.conf", fmt.Sprintf(`Dir %q; Dir::State::status %q; APT::Sandbox::User "root"; Acquire::http::Proxy "DIRECT"; Acquire::Languages "none";`,
		m.dir, m.path("dpkg/status")))
	for _, folder := range []string{"etc/apt/apt.conf.d", "etc/apt/preferences.d", "var/lib/apt/lists/partial", "var/cache/apt/archives/partial"} {
		require.NoError(t, os.MkdirAll(m.path(folder), 0o755))
	}
	m.write("dpkg/status", "")
	m.write("opt/planner/planner", "#!/bin/sh\n")
	t.Setenv("APT_CONFIG", m.path("apt.conf"))
	t.Setenv("DPKG_ADMINDIR", m.path("dpkg"))
	m.install("planner", m.program)
	return m
}

func (m *machine) path(name string) string { return filepath.Join(m.dir, name) }

func (m *machine) write(name, content string) {
	testkit.WriteFiles(m.t, m.dir, map[string]string{name: content})
}

func (m *machine) control(name string) string {
	return fmt.Sprintf("Package: %s\nVersion: 2.0\nArchitecture: %s\nMaintainer: A <a@example.com>\nDescription: a package\n", name, m.architecture)
}

func (m *machine) install(name string, files ...string) {
	m.write("dpkg/status", testkit.ReadFile(m.t, m.path("dpkg/status"))+m.control(name)+"Status: install ok installed\n\n")
	m.write("dpkg/info/"+name+".list", strings.Join(files, "\n")+"\n")
}

// publish serves a repository that "vendor" signed. An empty suite makes it flat, with a detached signature.
func (m *machine) publish(folder, origin, suite string, packages ...string) {
	var index bytes.Buffer
	for _, name := range packages {
		fmt.Fprintf(&index, "%sFilename: %s.deb\nSize: 1\n\n", m.control(name), name)
	}
	base, list := "served/"+folder+"/", "Packages"
	release := fmt.Sprintf("Origin: %s\nDate: Mon, 01 Jan 2024 00:00:00 UTC\nArchitectures: %s\n", origin, m.architecture)
	if suite != "" {
		base, list = base+"dists/"+suite+"/", "main/binary-"+m.architecture+"/Packages"
		release += fmt.Sprintf("Suite: %s\nCodename: %[1]s\nComponents: main\n", suite)
	}
	release += fmt.Sprintf("SHA256:\n %s %d %s\n", tree.SumOf(index.Bytes()).Hex(), index.Len(), list)
	m.write(base+list, index.String())
	if suite != "" {
		m.write(base+"InRelease", m.signer.gpg(m.t, release, "-u", "vendor@", "--clearsign"))
		return
	}
	m.write(base+"Release", release)
	m.write(base+"Release.gpg", m.signer.gpg(m.t, release, "-u", "vendor@", "--armor", "--detach-sign"))
}

// update configures apt with one file, in which URL and DIR are filled in.
func (m *machine) update(name, sources string) {
	m.write("etc/apt/sources.list.d/"+name, strings.NewReplacer("URL", m.url, "DIR", m.dir).Replace(sources))
	testkit.Run(m.t, exec.Command("apt-get", "update", "--error-on=any"))
}

func (m *machine) describe(entry string) capture.Package {
	facts, notes := Describe(m.t.Context(), Query{Program: m.program, Entry: entry, KeepKey: func(key []byte) (string, error) {
		m.kept = key
		return tree.SumOf(key).Hex(), nil
	}})
	require.Empty(m.t, notes)
	return facts
}

func (m *machine) repository() capture.AptRepository {
	repositories := m.describe("").AptRepositories
	require.Len(m.t, repositories, 1)
	return repositories[0]
}

// aptArguments is what a computer would ask apt for, given a capture with these facts.
func (m *machine) aptArguments(facts capture.Package) []string {
	sealed, err := capture.Seal(capture.Result{
		Host:        capture.Host{Platform: "linux", Architecture: "x64", Home: "/home/ada"},
		Application: capture.Application{Argv: []string{"planner"}, Executable: Executable(m.program), Package: facts},
		State:       capture.State{Roots: []string{"/home/ada"}, Checkpoints: []capture.Checkpoint{{Name: "baseline"}}},
	}, map[string]any{})
	require.NoError(m.t, err)
	m.write("capture/capture.json", string(sealed))
	m.write("capture/content/"+tree.SumOf(m.kept).Hex(), string(m.kept))
	recorded, err := capture.Open(m.path("capture"))
	require.NoError(m.t, err)
	plan, _, err := apt.FromCapture(recorded, "", hint.Flags)
	require.NoError(m.t, err)
	return plan.Apt()
}
