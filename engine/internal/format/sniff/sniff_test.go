package sniff

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

func TestDetectStreamsLargeFiles(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		head, body, tail string
		want             Kind
	}{
		{"a", "😀é", "", Kind{Format: Text, Encoding: text.UTF8}},
		{"a", "😀é", "\xf0\x9f", Kind{Format: Binary}},
		{"\xff\xfe", "\x3d\xd8\x00\xde", "", Kind{Format: Text, Encoding: text.UTF16LE}},
		{"\xfe\xff", "\x00a", "\x00\x00", Kind{Format: Binary}},
		{"SQLite format 3\x00", "a", "", Kind{Format: SQLite}},
	} {
		kind, err := OfStream(tree.Stream(func(w io.Writer) error {
			_, err := io.WriteString(w, c.head)
			block := []byte(strings.Repeat(c.body, 50_001))
			for n := 0; err == nil && n <= MaxBytes; n += len(block) {
				_, err = w.Write(block)
			}
			if err == nil {
				_, err = io.WriteString(w, c.tail)
			}
			return err
		}), MaxBytes)
		require.NoError(t, err)
		assert.Equal(t, c.want, kind, "%q", c)
	}
}
