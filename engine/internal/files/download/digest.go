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

// Digest pins a file's content. Only parsing and hashing make one, so it is safe as a file's name.
type Digest struct {
	algorithm, hex string
	measure        *Measure // measure is nil for a hash of the file's own bytes.
}

// Measure is a way to pin an archive by a hash of what it holds, and not of its own bytes.
type Measure struct {
	Name string // Name stands for the algorithm.
	Of   func(path string) ([]byte, error)
}

// Parse checks a value of the measure that a lock file gives in hexadecimal.
func (m *Measure) Parse(value string) (Digest, error) {
	sum, err := hex.DecodeString(value)
	if err != nil || len(sum) < sha256.Size {
		return Digest{}, fmt.Errorf("has %q, which is not a checksum of %s", value, m.Name)
	}
	return Digest{m.Name, hex.EncodeToString(sum), m}, nil
}

// ParseDigest checks a digest that a lock file gives in hexadecimal.
func ParseDigest(algorithm, value string) (Digest, error) {
	sum, err := hex.DecodeString(value)
	if newHash := hashes[algorithm]; newHash == nil || err != nil || len(sum) != newHash().Size() {
		return Digest{}, fmt.Errorf("%q is not a digest of one of %s", algorithm+":"+value, strings.Join(Algorithms, ", "))
	}
	return Digest{algorithm: algorithm, hex: hex.EncodeToString(sum)}, nil
}

// Algorithm is one of Algorithms, or the name of a Measure.
func (d Digest) Algorithm() string { return d.algorithm }

// Hex is the value, in lower case.
func (d Digest) Hex() string { return d.hex }

func (d Digest) String() string { return d.algorithm + "-" + d.hex }

// DigestOf hashes content with one of Algorithms.
func DigestOf(algorithm string, content tree.Source) (Digest, error) {
	hash := hashes[algorithm]()
	err := content.Copy(hash)
	return Digest{algorithm: algorithm, hex: hex.EncodeToString(hash.Sum(nil))}, err
}

// likeOf gives a file a digest of the same kind. A file that a measure cannot read gets one that matches nothing.
func (d Digest) likeOf(path string) (Digest, error) {
	if d.measure == nil {
		return DigestOf(d.algorithm, tree.File(path))
	}
	sum, err := d.measure.Of(path)
	if err != nil {
		return Digest{algorithm: d.algorithm, hex: "unreadable"}, nil
	}
	return Digest{d.algorithm, hex.EncodeToString(sum), d.measure}, nil
}

func (d Digest) matchesFile(path string) bool {
	found, err := d.likeOf(path)
	return err == nil && found == d
}
