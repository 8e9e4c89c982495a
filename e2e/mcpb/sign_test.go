package mcpb_test

import (
	"encoding/binary"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

func openssl(t *testing.T, dir, words string) *exec.Cmd {
	return in(dir, exec.Command(testkit.Program(t, "openssl"), strings.Fields(words)...))
}

// signingFolder has a.mcpb, a root, two intermediates below it, and an RSA and an ECDSA certificate below those.
func signingFolder(t *testing.T) (dir, unsigned string) {
	bundle := pack(t, notes(t, variedFiles()))
	dir = filepath.Dir(bundle.Path)
	const ec, request = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 ", "req -x509 -nodes -days 2 "
	const leaf = " -CA lower.pem -CAkey lower.key -addext basicConstraints=CA:FALSE -addext extendedKeyUsage=codeSigning"
	for _, words := range []string{
		ec + "-subj /CN=root -out root.pem -keyout root.key",
		ec + "-subj /CN=upper -out upper.pem -keyout upper.key -CA root.pem -CAkey root.key",
		ec + "-subj /CN=lower -out lower.pem -keyout lower.key -CA upper.pem -CAkey upper.key",
		ec + "-subj /CN=ec -out ec.pem -keyout ec.key" + leaf,
		"-newkey rsa:2048 -subj /CN=rsa -out cert.pem -keyout key.pem" + leaf,
		"-key key.pem -subj /CN=own -out own.pem",
	} {
		testkit.Run(t, openssl(t, dir, request+words))
	}
	return dir, bundle.Digest
}

func requireStatus(t *testing.T, dir, want string, exit int, args ...string) {
	t.Helper()
	result := testkit.Try(t, in(dir, ours(t, append([]string{"verify", "--json"}, args...)...)))
	require.Equal(t, want, decode[struct{ Signature struct{ Status string } }](t, result.Stdout).Signature.Status)
	require.Equal(t, exit, result.Status)
}

func requireOpenSSLAccepts(t *testing.T, dir, bundle, root string) {
	t.Helper()
	signed := testkit.ReadFile(t, dir, bundle)
	at := strings.LastIndex(signed, "MCPB_SIG_V1")
	block := signed[at+len("MCPB_SIG_V1"):]
	testkit.WriteFiles(t, dir, files{"content": signed[:at], "signature": block[4:][:binary.LittleEndian.Uint32([]byte(block))]})
	testkit.Run(t, openssl(t, dir, "cms -verify -binary -inform DER -in signature -content content -purpose any -out verified -CAfile "+root))
}

func TestASignedBundleIsAStrictZipThatVerifies(t *testing.T) {
	t.Parallel()
	dir, unsigned := signingFolder(t)
	bundle := filepath.Join(dir, "a.mcpb")
	requireStatus(t, dir, "unsigned", 1, "a.mcpb")
	refused(t, in(dir, ours(t, "sign", "a.mcpb", "-k", "ec.key")), "the key ec.key does not belong to the certificate cert.pem")

	for _, pair := range [][]string{{"-c", "ec.pem", "-k", "ec.key"}, nil} {
		testkit.Run(t, in(dir, ours(t, append([]string{"sign", "a.mcpb", "-i", "lower.pem", "upper.pem"}, pair...)...)))
		requireOpenSSLAccepts(t, dir, "a.mcpb", "root.pem")
		requireStatus(t, dir, "signed", 0, "a.mcpb", "--ca", "root.pem")
	}
	requireEveryReaderAccepts(t, bundle)
	requireStatus(t, dir, "untrusted", 1, "a.mcpb")
	assert.Contains(t, testkit.Run(t, ours(t, "info", bundle)).Stdout, `signer     "CN=rsa"`)

	testkit.WriteFiles(t, dir, files{"b.mcpb": strings.Replace(testkit.ReadFile(t, bundle), "#!/bin/sh", "#!/bin/sx", 1)})
	requireStatus(t, dir, "tampered", 1, "b.mcpb", "--ca", "root.pem")
	testkit.Run(t, ours(t, "unsign", bundle))
	assert.Equal(t, unsigned, digest(t, bundle))

	t.Run("signed by the official tool", func(t *testing.T) {
		testkit.Run(t, in(dir, official(t, "sign", "a.mcpb", "-c", "own.pem")))
		requireStatus(t, dir, "self-signed", 0, "a.mcpb")
		requireStatus(t, dir, "signed", 0, "a.mcpb", "--ca", "own.pem")
		assert.Regexp(t, `(?s)anyone can make .*\[self-signed\].*strict installers refuse.*\[signature-not-declared\]`, testkit.Run(t, ours(t, "verify", bundle)).Stderr)
		refused(t, script(t, "strict_read.cjs", bundle), "comment length")
		testkit.Run(t, ours(t, "unsign", bundle))
		assert.Equal(t, unsigned, digest(t, bundle))
	})
}

func TestASelfSignedKeyIsPrivateAndKept(t *testing.T) {
	t.Parallel()
	bundle, home := pack(t, notes(t, nil)), t.TempDir()
	dir := filepath.Dir(bundle.Path)
	require.NoError(t, os.Chmod(bundle.Path, 0o444))
	sign := func(args ...string) *exec.Cmd {
		cmd := in(dir, ours(t, append([]string{"sign", "--self-signed", "a.mcpb"}, args...)...))
		cmd.Env = append(os.Environ(), "HOME="+home, "XDG_CONFIG_HOME="+home)
		return cmd
	}
	assert.Contains(t, testkit.Try(t, sign("--out", "b.txt")).Stderr, "--out b.txt must end in .mcpb")
	made, err := os.ReadDir(home)
	require.NoError(t, err)
	assert.Empty(t, made, "a mistyped command must make no key")

	refused(t, sign(), "sign with --out")
	_, keyFile, _ := strings.Cut(strings.TrimSpace(testkit.Run(t, sign("--out", "b.mcpb")).Stderr), " are in ")
	testkit.Run(t, sign("--out", "c.mcpb"))
	for _, name := range []string{"b.mcpb", "c.mcpb"} {
		requireStatus(t, dir, "self-signed", 0, name)
		requireOpenSSLAccepts(t, dir, name, keyFile)
	}
	info, err := os.Stat(keyFile)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode())
	assert.Equal(t, bundle.Digest, digest(t, bundle.Path))
}
