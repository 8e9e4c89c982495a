package signature

import (
	"archive/zip"
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func issue(t testing.TB, name string, by *Identity, change func(*x509.Certificate)) *Identity {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
		IsCA: true, BasicConstraintsValid: true,
	}
	if change != nil {
		change(template)
	}
	issuer, chain := &Identity{key, []*x509.Certificate{template}}, []*x509.Certificate(nil)
	if by != nil {
		issuer, chain = by, by.chain
	}
	der, err := x509.CreateCertificate(rand.Reader, template, issuer.chain[0], key.Public(), issuer.key)
	require.NoError(t, err)
	certificate, err := x509.ParseCertificate(der)
	require.NoError(t, err)
	return &Identity{key, append([]*x509.Certificate{certificate}, chain...)}
}

// plainZip has members named after the markers, which must not be taken for a signature.
func plainZip(t testing.TB, comment string) []byte {
	var out bytes.Buffer
	writer := zip.NewWriter(&out)
	for _, name := range []string{blockStart, blockEnd} {
		_, err := writer.Create(name)
		require.NoError(t, err)
	}
	require.NoError(t, writer.SetComment(comment))
	require.NoError(t, writer.Close())
	return out.Bytes()
}

type scratch struct {
	t    *testing.T
	path string
}

func newScratch(t *testing.T) scratch { return scratch{t, filepath.Join(t.TempDir(), "a.mcpb")} }

func (s scratch) write(content []byte) { require.NoError(s.t, os.WriteFile(s.path, content, 0o640)) }

func (s scratch) read() []byte {
	content, err := os.ReadFile(s.path)
	require.NoError(s.t, err)
	return content
}

func (s scratch) sign(content []byte, identity *Identity) []byte {
	s.write(content)
	_, err := Sign(s.t.Context(), s.path, s.path, identity)
	require.NoError(s.t, err)
	return s.read()
}

func (s scratch) verify(content []byte, roots []*x509.Certificate) Verdict {
	s.write(content)
	verdict, err := Verify(s.path, roots)
	require.NoError(s.t, err)
	return verdict
}

func TestAbsentTamperedAndUntrustedAreThreeAnswers(t *testing.T) {
	s, plain := newScratch(t), plainZip(t, "")
	root := issue(t, "root", nil, nil)
	signed := s.sign(plain, issue(t, "leaf", issue(t, "intermediate", root, nil), nil))
	assert.Equal(t, Unsigned, s.verify(plain, nil).Status)
	assert.Equal(t, Signed, s.verify(signed, root.chain).Status)
	assert.Equal(t, Untrusted, s.verify(signed, nil).Status)
	assert.Equal(t, Untrusted, s.verify(signed, issue(t, "root", nil, nil).chain).Status)

	own := s.sign(plain, issue(t, "own", nil, nil))
	assert.Equal(t, SelfSigned, s.verify(own, nil).Status)
	assert.Equal(t, Untrusted, s.verify(own, root.chain).Status)
	for reason, change := range map[string]func(*x509.Certificate){
		"expired":   func(c *x509.Certificate) { c.NotAfter = time.Now().Add(-time.Minute) },
		"key usage": func(c *x509.Certificate) { c.ExtKeyUsage = []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth} },
	} {
		verdict := s.verify(s.sign(plain, issue(t, "leaf", root, change)), root.chain)
		assert.Equal(t, Untrusted, verdict.Status)
		assert.Contains(t, verdict.Reason, reason)
	}

	// Every byte of the zip and of the block's frame counts, and so does the signature's last.
	signatureStart := len(plain) + len(blockStart) + 4
	signatureEnd := signatureStart + int(binary.LittleEndian.Uint32(signed[signatureStart-4:]))
	for at := range signed {
		if at < signatureStart || at >= signatureEnd-1 {
			changed := bytes.Clone(signed)
			changed[at] ^= 1
			require.Equal(t, Tampered, s.verify(changed, root.chain).Status, "byte %d", at)
		}
	}
	assert.Equal(t, Tampered, s.verify(append(bytes.Clone(signed), "more"...), root.chain).Status)
	assert.Equal(t, Tampered, s.verify(signed[:len(signed)-100], root.chain).Status)
}

func TestSigningAgainReplacesAndRemovingRestores(t *testing.T) {
	for _, comment := range []string{"", "a comment"} {
		s, plain := newScratch(t), plainZip(t, comment)
		twice := s.sign(s.sign(plain, issue(t, "first", nil, nil)), issue(t, "second", nil, nil))
		assert.NotContains(t, string(twice), "first")
		verdict := s.verify(twice, nil)
		assert.Equal(t, "CN=second", verdict.Signer.Subject)
		assert.False(t, verdict.Loose)
		for _, want := range []bool{true, false} {
			removed, err := Remove(t.Context(), s.path)
			require.NoError(t, err)
			assert.Equal(t, want, removed)
			assert.Equal(t, plain, s.read())
		}
	}
}

func TestACommentLengthSetAfterHashingStillVerifies(t *testing.T) {
	s, plain := newScratch(t), plainZip(t, "")
	digest := sha256.Sum256(plain)
	signature, err := issue(t, "own", nil, nil).signDigest(digest[:], time.Now())
	require.NoError(t, err)
	signed := slices.Concat(plain, frame(signature, frameSize+len(signature)))
	for _, length := range []int{0, frameSize + len(signature)} {
		binary.LittleEndian.PutUint16(signed[len(plain)-2:], uint16(length))
		verdict := s.verify(signed, nil)
		assert.Equal(t, SelfSigned, verdict.Status)
		assert.Equal(t, length == 0, verdict.Loose)
	}
}

func FuzzBlock(f *testing.F) {
	digest := sha256.Sum256(nil)
	signature, err := issue(f, "own", nil, nil).signDigest(digest[:], time.Now())
	require.NoError(f, err)
	f.Add(frame(signature, frameSize+len(signature)+3)[len(blockStart):])
	f.Fuzz(func(t *testing.T, rest []byte) {
		if signature, ok := unframe(append([]byte(blockStart), rest...)); ok {
			if said, err := readStatement(signature); err == nil {
				require.Equal(t, digest[:], said.digest)
			}
		}
	})
}
