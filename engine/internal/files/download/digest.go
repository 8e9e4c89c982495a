package download

import (
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"fmt"
	"hash"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// Algorithms lists the hashes that can pin a file, the strongest first.
var Algorithms = []string{"sha512", "sha384", "sha256", "sha1"}

var hashes = map[string]func() hash.Hash{"sha512": sha512.New, "sha384": sha512.New384, "sha256": sha256.New, "sha1": sha1.New}

// Digest pins a file's content. Only ParseDigest makes one, so it is safe as a file's name.
type Digest struct{ algorithm, hex string }

// ParseDigest checks a digest that a lock file gives in hexadecimal.
func ParseDigest(algorithm, value string) (Digest, error) {
	sum, err := hex.DecodeString(value)
	if newHash := hashes[algorithm]; newHash == nil || err != nil || len(sum) != newHash().Size() {
		return Digest{}, fmt.Errorf("%q is not a digest of one of %s", algorithm+":"+value, strings.Join(Algorithms, ", "))
	}
	return Digest{algorithm, hex.EncodeToString(sum)}, nil
}

// Algorithm is one of Algorithms.
func (d Digest) Algorithm() string { return d.algorithm }

// Hex is the value, in lower case.
func (d Digest) Hex() string { return d.hex }

func (d Digest) String() string { return d.algorithm + "-" + d.hex }

// DigestOf hashes content with one of Algorithms.
func DigestOf(algorithm string, content tree.Source) (Digest, error) {
	hash := hashes[algorithm]()
	err := content.Copy(hash)
	return Digest{algorithm, hex.EncodeToString(hash.Sum(nil))}, err
}

func (d Digest) matchesFile(path string) bool {
	found, err := DigestOf(d.algorithm, tree.File(path))
	return err == nil && found == d
}
