package packages

import (
	"crypto/sha1"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/lock"
	"github.com/agentpack/rules_agentpack/internal/testkit"
)

// serve returns a folder with these files, and the address of a registry that has them.
func serve(t *testing.T, files map[string]string) (dir, address string) {
	dir = t.TempDir()
	t.Setenv("HOME", dir)
	testkit.WriteFiles(t, dir, files)
	server := httptest.NewServer(http.FileServer(http.Dir(dir)))
	t.Cleanup(server.Close)
	return dir, server.URL
}

func fetch(t *testing.T, dir, locked string, wanted Wanted, findings *finding.List) *Fetched {
	testkit.WriteFiles(t, dir, map[string]string{"lock": locked})
	wanted.Lock, wanted.files = filepath.Join(dir, "lock"), lock.Folder(dir)
	fetched, err := Fetch(t.Context(), wanted, findings)
	require.NoError(t, err)
	t.Cleanup(fetched.Close)
	return fetched
}

func TestWheelsThatOverlapOrLackAPromisedSystemAreNamed(t *testing.T) {
	const a, b = "a-1-py3-none-any.whl", "b-1-py3-none-any.whl"
	wheels := map[string]string{a: testkit.Zip(t, "same.py", "", "util.py", "a"), b: testkit.Zip(t, "same.py", "", "util.py", "b")}
	dir, address := serve(t, wheels)
	locked, findings := "", new(finding.List)
	for _, name := range []string{a, b} {
		locked += fmt.Sprintf("%s @ %s/%s --hash=sha256:%s\n", name[:1], address, name, tree.SumOf([]byte(wheels[name])).Hex())
	}
	fetched := fetch(t, dir, locked, Wanted{Registry: address, PythonVersion: "3.12", Platforms: []string{"linux-x64"}}, findings)
	_, err := fetched.Install(t.Context(), Target{Systems: []string{"linux", "win32"}, WheelFolder: "lib", MaxSize: 1 << 20, Findings: findings})
	require.NoError(t, err)
	assert.Equal(t, []string{"the package a and the package b both have util.py, and the first one's is packed [wheels-overlap]"}, findings.Warnings())
	assert.Regexp(t, `promises win32, but the packages were chosen for linux-x64.*\[package-wrong-platform\]`, findings.Err())
}

func TestAPackageThatOnlySHA1PinsIsWarnedOf(t *testing.T) {
	tarball := testkit.Gzip(t, "")
	dir, address := serve(t, map[string]string{"a-1.0.0.tgz": tarball})
	sum, findings := sha1.Sum([]byte(tarball)), new(finding.List)
	fetch(t, dir, fmt.Sprintf(`{"lockfileVersion": 3, "packages": {"": {"dependencies": {"a": "1.0.0"}},
		"node_modules/a": {"version": "1.0.0", "resolved": "%s/a-1.0.0.tgz", "integrity": "sha1-%s"}}}`, address, base64.StdEncoding.EncodeToString(sum[:])),
		Wanted{Registry: address}, findings)
	assert.Regexp(t, `only SHA-1 pins "a.*\[weak-hash\]`, findings.Warnings())
}
