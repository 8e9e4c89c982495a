package signature

import (
	"bytes"
	"context"
	"crypto"
	"crypto/ecdsa"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/agentpack/rules_agentpack/engine/internal/files/disk"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// Identity is a key with its certificate, and the certificates that vouch for that.
type Identity struct {
	key   crypto.Signer
	chain []*x509.Certificate
}

// LoadIdentity reads PEM files. The first may hold a whole chain.
func LoadIdentity(certificatePath, keyPath string, intermediatePaths []string) (*Identity, error) {
	chain, err := LoadCertificates(append([]string{certificatePath}, intermediatePaths...))
	if err != nil {
		return nil, err
	}
	key, err := loadKey(keyPath)
	if err != nil {
		return nil, err
	}
	public := key.Public().(interface{ Equal(crypto.PublicKey) bool })
	at := slices.IndexFunc(chain, func(c *x509.Certificate) bool { return public.Equal(c.PublicKey) })
	if at < 0 {
		return nil, fmt.Errorf("the key %s does not belong to the certificate %s; name the pair that was made together", keyPath, certificatePath)
	}
	chain[0], chain[at] = chain[at], chain[0]
	if now := time.Now(); now.Before(chain[0].NotBefore) || now.After(chain[0].NotAfter) {
		return nil, fmt.Errorf("the certificate %s is valid from %s to %s only; renew it", certificatePath,
			chain[0].NotBefore.Format(time.DateOnly), chain[0].NotAfter.Format(time.DateOnly))
	}
	return &Identity{key, chain}, nil
}

func readBlocks(path, labelSuffix string) ([]*pem.Block, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	content, _ = text.Decode(content) // what is not text has no blocks
	var blocks []*pem.Block
	for block, rest := pem.Decode(content); block != nil; block, rest = pem.Decode(rest) {
		if strings.HasSuffix(block.Type, labelSuffix) {
			blocks = append(blocks, block)
		}
	}
	if blocks == nil {
		return nil, fmt.Errorf("%s holds no %s in PEM form; convert it with openssl", path, strings.ToLower(labelSuffix))
	}
	return blocks, nil
}

// LoadCertificates reads every certificate of these PEM files.
func LoadCertificates(paths []string) ([]*x509.Certificate, error) {
	var certificates []*x509.Certificate
	for _, path := range paths {
		blocks, err := readBlocks(path, "CERTIFICATE")
		if err != nil {
			return nil, err
		}
		for _, block := range blocks {
			certificate, err := x509.ParseCertificate(block.Bytes)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", path, err)
			}
			certificates = append(certificates, certificate)
		}
	}
	return certificates, nil
}

func loadKey(path string) (crypto.Signer, error) {
	blocks, err := readBlocks(path, "PRIVATE KEY")
	if err != nil {
		return nil, err
	}
	var key any
	switch block := blocks[0]; {
	case block.Type == "ENCRYPTED PRIVATE KEY" || block.Headers["DEK-Info"] != "":
		return nil, fmt.Errorf("the key %s is encrypted; pass it decrypted, as with --key <(openssl pkey -in %s)", path, path)
	case block.Type == "RSA PRIVATE KEY":
		key, err = x509.ParsePKCS1PrivateKey(block.Bytes)
	case block.Type == "EC PRIVATE KEY":
		key, err = x509.ParseECPrivateKey(block.Bytes)
	default:
		key, err = x509.ParsePKCS8PrivateKey(block.Bytes)
	}
	switch key.(type) {
	case *rsa.PrivateKey, *ecdsa.PrivateKey:
		if err == nil {
			return key.(crypto.Signer), nil
		}
	}
	return nil, fmt.Errorf("%s is not a readable RSA or ECDSA key; use one of those", path)
}

// OwnIdentity returns the self-signed identity of the bundle with this name, and its file,
// which is made on first use. It lives among the user's settings: outside the
// project, where it could be packed, and apart from every other bundle's.
func OwnIdentity(ctx context.Context, bundleName string) (*Identity, string, error) {
	settings, err := os.UserConfigDir()
	if err != nil {
		return nil, "", fmt.Errorf("no place to keep a self-signed key (%w); pass --cert and --key", err)
	}
	path := filepath.Join(settings, "agentpack", "signing", tree.SumOf([]byte(bundleName)).Hex()[:16]+".pem")
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		content, err := newSelfSigned(bundleName)
		if err == nil {
			_, err = disk.Publish(ctx, tree.Artifact{File: tree.Bytes(content)}, path, disk.Options{Sync: true, Private: true})
		}
		// Another run may have got there first, and then its key is the one.
		if _, missing := os.Stat(path); missing != nil {
			return nil, "", err
		}
	}
	identity, err := LoadIdentity(path, path, nil)
	return identity, path, err
}

func newSelfSigned(name string) ([]byte, error) {
	key, err := rsa.GenerateKey(rand.Reader, 3072)
	if err != nil {
		return nil, err
	}
	now := time.Now()
	template := &x509.Certificate{
		Subject:               pkix.Name{CommonName: fmt.Sprintf("%.64s", name)},
		NotBefore:             now.Add(-24 * time.Hour), // other machines' clocks may be behind
		NotAfter:              now.AddDate(10, 0, 0),
		KeyUsage:              x509.KeyUsageDigitalSignature,
		ExtKeyUsage:           []x509.ExtKeyUsage{x509.ExtKeyUsageCodeSigning},
		BasicConstraintsValid: true,
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return nil, err
	}
	return bytes.Join([][]byte{
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}),
		pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}),
	}, nil), nil
}
