package dpkg

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/desktop/apt/deb"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/capture"
)

const armorStart = "-----BEGIN PGP PUBLIC KEY BLOCK-----"

type keyring struct {
	path    string
	content []byte
}

// findSigningKey returns only the key that verifies the repository's release. Its
// keyring may hold other keys, which the computer has no reason to trust.
func findSigningKey(ctx context.Context, index deb.Stanza, signedBy string, keep func([]byte) (string, error)) (*capture.SigningKey, error) {
	if _, err := exec.LookPath("gpgv"); err != nil {
		return nil, errors.New("gpgv is not installed (apt install gpgv)")
	}
	signed := signedRelease(index)
	if signed == nil {
		return nil, errors.New("apt holds no signed release of it")
	}
	scratch, err := os.MkdirTemp("", "agentpack-keys-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	for _, ring := range candidateKeyrings(ctx, index, signedBy) {
		keys := splitKeys(dearmor(ring.content))
		for _, key := range keys {
			fingerprint := verify(ctx, scratch, key, signed)
			if fingerprint == "" {
				continue
			}
			found := &capture.SigningKey{Path: ring.path, Format: "binary", Fingerprint: fingerprint}
			if len(keys) == 1 && strings.HasPrefix(strings.TrimSpace(string(ring.content)), armorStart) {
				key, found.Format = ring.content, "armored"
			}
			if found.SHA256, err = keep(key); err != nil {
				return nil, fmt.Errorf("its key could not be kept: %w", err)
			}
			return found, nil
		}
	}
	return nil, errors.New("no key that apt trusts for it verifies its release")
}

// signedRelease finds the release files beside an index, as gpgv takes them.
func signedRelease(index deb.Stanza) []string {
	// apt names a list after its URI, with "_" for each "/".
	parts := strings.Split(index["filename"], "_")
	prefix := strings.Join(parts[:max(len(parts)-1-strings.Count(index["metakey"], "/"), 0)], "_") + "_"
	for _, files := range [][]string{{prefix + "InRelease"}, {prefix + "Release.gpg", prefix + "Release"}} {
		if _, err := os.Stat(files[0]); err == nil {
			return files
		}
	}
	return nil
}

func candidateKeyrings(ctx context.Context, index deb.Stanza, signedBy string) []keyring {
	if start := strings.Index(signedBy, armorStart); start >= 0 {
		// Within a stanza, an empty line is written as a full stop.
		embedded := strings.ReplaceAll(signedBy[start:], "\n.\n", "\n\n") + "\n"
		return []keyring{{index["sourcesentry"], []byte(embedded)}}
	}
	// Signed-By may also list fingerprints, which choose among the trusted keys.
	paths := slices.DeleteFunc(strings.Fields(strings.ReplaceAll(signedBy, ",", " ")), func(word string) bool { return !filepath.IsAbs(word) })
	if len(paths) == 0 {
		folder := aptPath(ctx, "Dir::Etc::TrustedParts/d")
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			if extension := filepath.Ext(entry.Name()); extension == ".gpg" || extension == ".asc" {
				paths = append(paths, filepath.Join(folder, entry.Name()))
			}
		}
		paths = append(paths, aptPath(ctx, "Dir::Etc::Trusted/f"))
	}
	var rings []keyring
	for _, path := range paths {
		if content, err := os.ReadFile(path); err == nil {
			rings = append(rings, keyring{path, content})
		}
	}
	return rings
}

func aptPath(ctx context.Context, setting string) string {
	printed, _ := output(ctx, "apt-config", "shell", "P", setting)
	return strings.ReplaceAll(strings.TrimSuffix(strings.TrimPrefix(printed, "P='"), "'\n"), `'\''`, "'")
}

// dearmor decodes every key block of an armored file, and passes a binary one through.
func dearmor(content []byte) (binary []byte) {
	blocks := strings.Split(string(content), armorStart)
	if len(blocks) == 1 {
		return content
	}
	for _, block := range blocks[1:] {
		block, _, _ = strings.Cut(block, "-----END")
		var encoded strings.Builder
		for line := range strings.Lines(block) {
			// Headers hold a colon, and the checksum is "=" and four characters.
			if line = strings.TrimSpace(line); !strings.Contains(line, ":") && (len(line) != 5 || line[0] != '=') {
				encoded.WriteString(line)
			}
		}
		decoded, _ := base64.StdEncoding.DecodeString(encoded.String())
		binary = append(binary, decoded...)
	}
	return binary
}

// splitKeys cuts a keyring before each primary key (RFC 9580, 4.2 and 10.1).
func splitKeys(ring []byte) [][]byte {
	const publicKey, trust = 6, 12
	var keys [][]byte
	for {
		tag, size := packetAt(ring)
		if size == 0 {
			return keys
		}
		if tag == publicKey {
			keys = append(keys, nil)
		}
		if len(keys) > 0 && tag != trust {
			keys[len(keys)-1] = append(keys[len(keys)-1], ring[:size]...)
		}
		ring = ring[size:]
	}
}

// packetAt returns the first packet's type and whole size, or a size of 0.
func packetAt(data []byte) (tag byte, size int64) {
	var head [6]byte
	copy(head[:], data)
	number := func(digits []byte) (n int64) {
		for _, digit := range digits {
			n = n<<8 | int64(digit)
		}
		return n
	}
	switch tag = head[0] & 0x3f; {
	case head[0]&0xc0 == 0x80 && tag&3 != 3:
		width := 1 << (tag & 3)
		tag, size = tag>>2, 1+int64(width)+number(head[1:1+width])
	case head[0]&0xc0 != 0xc0:
	case head[1] < 192:
		size = 2 + int64(head[1])
	case head[1] < 224:
		size = 3 + number(head[1:3]) - 192<<8 + 192
	case head[1] == 255:
		size = 6 + number(head[2:6])
	}
	if size > int64(len(data)) {
		return 0, 0
	}
	return tag, size
}

// verify returns the key's fingerprint if it made a good signature of the release.
func verify(ctx context.Context, scratch string, key []byte, signed []string) string {
	ring := filepath.Join(scratch, "key.gpg")
	if os.WriteFile(ring, key, 0o600) != nil {
		return ""
	}
	// The exit status is ignored, because gpgv fails when another key signed the release too.
	status, _ := output(ctx, "gpgv", append([]string{"--homedir", scratch, "--keyring", ring, "--status-fd", "1"}, signed...)...)
	fingerprint := ""
	for line := range strings.Lines(status) {
		switch words := append(strings.Fields(line), "", ""); words[1] {
		case "VALIDSIG":
			fingerprint = words[len(words)-3]
		case "BADSIG", "EXPSIG", "EXPKEYSIG", "REVKEYSIG":
			return ""
		}
	}
	return fingerprint
}
