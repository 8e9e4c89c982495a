package apt

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/files/secret"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// Source is a vendor's apt repository.
type Source struct {
	URI        string
	Suite      string
	Components []string
	Release    string // empty when the package is asked for by name alone
	Key        Key
}

func (s *Source) check() error {
	if err := CheckAddress(s.URI); err != nil {
		return fmt.Errorf("its URI %w", err)
	}
	for _, word := range append([]string{s.Suite}, s.Components...) {
		if !isWord(word) {
			return fmt.Errorf("its suite or component %q is empty or holds white space", word)
		}
	}
	if flat := strings.HasSuffix(s.Suite, "/"); flat != (len(s.Components) == 0) {
		return fmt.Errorf(`its suite %q has %d components, and apt wants some exactly when a suite does not end in "/"`,
			s.Suite, len(s.Components))
	}
	return nil
}

// Line is the entry of a sources.list, for a key that is stored at keyPath.
func (s *Source) Line(keyPath string) string {
	return strings.Join(append([]string{"deb", "[signed-by=" + keyPath + "]", s.URI, s.Suite}, s.Components...), " ") + "\n"
}

// isRelease reports whether apt can read s after "<package>/".
func isRelease(s string) bool { return isWord(s) && !strings.ContainsAny(s, "/=") }

var errOtherKey = errors.New("it repeats another source's URI and suite with a different key, and apt takes only one")

// addSource merges sources that share a URI and suite.
func (in *Install) addSource(source Source) error {
	at := slices.IndexFunc(in.Sources, func(other Source) bool {
		return strings.TrimRight(other.URI, "/") == strings.TrimRight(source.URI, "/") && other.Suite == source.Suite
	})
	if at < 0 {
		in.Sources = append(in.Sources, source)
		return nil
	}
	first := &in.Sources[at]
	if !bytes.Equal(first.Key, source.Key) {
		return errOtherKey
	}
	first.Components = text.Unique(slices.Concat(first.Components, source.Components))
	first.Release = cmp.Or(first.Release, source.Release)
	return nil
}

// Key is a repository's public signing key.
type Key []byte

const (
	armorHeader = "-----BEGIN PGP PUBLIC KEY BLOCK-----"
	maxKeySize  = 16 << 20
)

// Extension is ".asc" for an armored key and ".gpg" for a binary one.
func (k Key) Extension() string {
	if bytes.HasPrefix(bytes.TrimSpace(k), []byte(armorHeader)) {
		return ".asc"
	}
	return ".gpg"
}

// readKey removes the byte order mark and CRLFs that an editor may add to an armored
// key. With the mark, agentenv would take the key for a binary one.
func readKey(source tree.Source) (Key, error) {
	data, err := source.Read(maxKeySize)
	if err != nil {
		return nil, err
	}
	if decoded, err := text.Decode(data); err == nil && Key(decoded).Extension() == ".asc" {
		return Key(text.Newlines(string(decoded))), nil
	}
	return data, nil
}

// check looks at the first packet's tag, which tells a public key from the
// secret key or the web page that people also save under such a name.
func (k Key) check() error {
	publicKeyTags := []byte{0x98, 0x99, 0x9a, 0xc6}
	if k.Extension() == ".gpg" && (len(k) == 0 || !slices.Contains(publicKeyTags, k[0])) || secret.Find(k).Kind != "" {
		return errors.New("is not an OpenPGP public key alone; use what `gpg --export` writes, with or without --armor")
	}
	return nil
}
