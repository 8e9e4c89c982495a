package secret

import (
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// Tokens are put together here, so that this file trips no scanner.
func token(prefix string, length int) string {
	return prefix + strings.Repeat("q7Zk2LmP9xWv4RtY", 16)[:length]
}

func armor(label string, body []byte, fields map[string]string) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: label, Bytes: body, Headers: fields}))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestKeysAreFoundHoweverTheyAreWritten(t *testing.T) {
	rsaKey := x509.MarshalPKCS1PrivateKey(must(rsa.GenerateKey(rand.Reader, 1024)))
	ecKey := must(x509.MarshalECPrivateKey(must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))))
	edKey := must(x509.MarshalPKCS8PrivateKey(ed25519.NewKeyFromSeed([]byte(rand.Text() + "123456"))))
	for name, key := range map[string]string{
		"rsa":       armor("RSA PRIVATE KEY", rsaKey, nil),
		"ec":        armor("EC PRIVATE KEY", ecKey, nil),
		"ed25519":   armor("PRIVATE KEY", edKey, nil),
		"openssh":   armor("OPENSSH PRIVATE KEY", append([]byte("openssh-key-v1\x00"), rsaKey...), nil),
		"pgp":       armor("PGP PRIVATE KEY BLOCK", append([]byte{0x95}, rsaKey...), map[string]string{"Comment": "a b"}),
		"encrypted": armor("RSA PRIVATE KEY", rsaKey[9:], map[string]string{"Proc-Type": "4,ENCRYPTED", "DEK-Info": "AES-128-CBC,AB"}),
	} {
		for form, content := range map[string]string{
			"plain":    key,
			"crlf":     "\ufeff" + strings.ReplaceAll(key, "\n", "\r\n"),
			"json":     `{"private_key": ` + strings.ReplaceAll(strconv.Quote(key), "/", `\/`) + `}`,
			"literals": `"` + strings.ReplaceAll(key, "\n", "\\n\" +\n  \"") + `"`,
			"indented": "key: |\n  " + strings.ReplaceAll(key, "\n", "\n  "),
			"utf-16":   must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(key)),
		} {
			assert.Equal(t, privateKey, Find([]byte(content)).Kind, "%s as %s", name, form)
		}
	}
	for _, der := range [][]byte{rsaKey, ecKey, edKey} {
		assert.Equal(t, Match{Kind: privateKey}, Find(der))
	}

	lines := strings.Split(armor("RSA PRIVATE KEY", rsaKey, nil), "\n")
	header, footer := lines[0], lines[len(lines)-2]
	for _, harmless := range []string{
		armor("CERTIFICATE", rsaKey, nil),
		armor("PUBLIC KEY", rsaKey, nil),
		header + "\n...\n" + footer,
		header + "\n" + lines[1] + "\n" + lines[2] + "\n" + footer,
		"if (pem.startsWith('" + header + "')) return parse(pem)",
		header + strings.Repeat(" is the line that starts such a key in a file", 20),
	} {
		assert.Zero(t, Find([]byte(harmless)), harmless)
	}
}

func TestTokens(t *testing.T) {
	for _, format := range tokenFormats {
		issued := token(format.prefix, format.min)
		for _, content := range []string{issued, "T=" + issued + "\r\n", `"a\n` + issued + `"`, "https://" + issued + "@example.com"} {
			assert.Equal(t, Match{format.kind, 1}, Find([]byte(content)), content)
		}
		for _, content := range []string{issued[:len(issued)-1], "x" + issued, format.prefix + strings.Repeat("x", format.min)} {
			assert.Zero(t, Find([]byte(content)), content)
		}
	}
	assert.Equal(t, Match{"an AWS secret key", 2}, Find([]byte("[default]\n"+token(awsSetting+" = ", 40))))
	assert.Zero(t, Find([]byte(awsSetting+" = "+token("", 30)+"EXAMPLEKEY")))
}

func TestASecretIsFoundAcrossEveryWindowEdge(t *testing.T) {
	issued := token("npm_", 36)
	for _, edge := range []int{windowSize - overlap, windowSize, 2*windowSize - overlap} {
		for lines := edge - len(issued) - 2; lines <= edge+2; lines++ {
			padding := strings.Repeat("\n", lines)
			require.Equal(t, Match{"an npm token", lines + 1}, Find([]byte(padding+issued+" "+padding)))
			require.Zero(t, Find([]byte(padding+"x"+issued+" "+issued+"x "+padding)))
		}
	}
}

func TestPlan(t *testing.T) {
	issued := token("ghp_", 36)
	key := armor("PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(ed25519.NewKeyFromSeed([]byte(token("", 32))))), nil)
	flagged := map[string]string{
		"index.js": key, "node_modules/a/key.pem": key,
		".aws/credentials": "", ".mcpregistry_github_token": "", ".netrc": "", ".pypirc": "", ".ssh/id_rsa": "",
		"credentials.json": "", "prod.env": "", ".env.local": "", "test/a.js": issued, "node_modules/a/index.js": issued,
	}
	plan := new(tree.Plan)
	for _, files := range []map[string]string{flagged, {
		".env.example": "", ".ssh/id_rsa.pub": "", "cacert.pem": "", "allowed/a.txt": issued, "node_modules/a/probe.js": key,
		"node_modules/a/.env": "", "node_modules/a/README.md": issued, "node_modules/a/test/a.js": issued,
	}} {
		for path, content := range files {
			require.NoError(t, plan.Add(path, tree.Text(content), path))
		}
	}
	findings, _, err := Search(t.Context(), plan, tree.Patterns{"allowed"})
	require.NoError(t, err)
	require.Len(t, findings, len(flagged))
	for _, finding := range findings {
		assert.Contains(t, flagged, finding.Path)
	}
	refusal := Refusal(findings, "allow_secrets")
	assert.ErrorContains(t, refusal, "test/a.js holds a GitHub token on line 1")
	assert.NotContains(t, refusal.Error(), issued[4:12])
	assert.NoError(t, Refusal(nil, "allow_secrets"))
}

func FuzzHowContentArrivesDoesNotMatter(f *testing.F) {
	f.Add([]byte(token("ghp_", 36)), 7)
	f.Add([]byte(armor("PRIVATE KEY", []byte(token("", 200)), nil)), 30)
	f.Fuzz(func(t *testing.T, content []byte, cut int) {
		cut = min(max(cut, 0), len(content))
		var scanner Scanner
		_, _ = scanner.Write(content[:cut])
		_, _ = scanner.Write(content[cut:])
		require.Equal(t, Find(content), scanner.Match())
	})
}
