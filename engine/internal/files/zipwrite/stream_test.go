package zipwrite

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

func TestAStreamOfKnownSizeGivesTheBytesOfAFile(t *testing.T) {
	var content []byte
	for i := 0; len(content) < 3*chunkSize+5; i++ {
		content = fmt.Appendln(content, i*7919)
	}
	pack := func(member Member, store bool) ([]byte, error) {
		var out bytes.Buffer
		_, _, err := Write(t.Context(), &out, []Member{member}, Options{Store: store, Workers: 4, NewInspector: newSizeInspector})
		return out.Bytes(), err
	}
	streamed := func(length int, ending error) Member {
		return Member{Path: "a", StreamSize: int64(len(content)), Source: tree.Stream(func(out io.Writer) error {
			_, err := out.Write(content[:length])
			return errors.Join(err, ending)
		})}
	}
	for _, store := range []bool{false, true} {
		want, err := pack(Member{Path: "a", Source: tree.Bytes(content)}, store)
		require.NoError(t, err)
		got, err := pack(streamed(len(content), nil), store)
		require.NoError(t, err)
		assert.True(t, bytes.Equal(want, got))
		for _, length := range []int{chunkSize + 1, len(content)} {
			_, err = pack(streamed(length, errors.New("damaged")), store)
			assert.ErrorContains(t, err, "damaged")
		}
	}
}
