package document_test

import (
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/document"
	"github.com/agentpack/rules_agentpack/internal/testkit"
)

func TestADamagedMediaFileGivesATreeOrAReason(t *testing.T) {
	t.Parallel()
	names, err := filepath.Glob("../match/testdata/media/*/*")
	require.NoError(t, err)
	require.NotEmpty(t, names)
	rounds := 10
	if testkit.IsLongRun() {
		rounds = 200
	}
	random := rand.New(rand.NewPCG(1, 2))
	for _, name := range names {
		sound := []byte(testkit.ReadFile(t, name))
		format := document.Detect(name, sound, nil)[0]
		// PDFium parses a PDF in its sandbox, and takes too long to start for this many.
		for round := 0; round < rounds && format != "pdf"; round++ {
			data := slices.Clone(sound)
			for range 1 + random.IntN(3) {
				// Most of a file's structure is near its start.
				data[random.IntN(1+random.IntN(len(data)))] = []byte{0, 1, 0x7f, 0xff, byte(random.Uint32())}[random.IntN(5)]
			}
			if round%5 == 0 {
				data = data[:random.IntN(1+random.IntN(len(data)))]
			}
			assert.NotPanics(t, func() {
				document.Detect(name, data, nil)
				_, _ = document.Read(format, data, document.Options{MaxPlaces: 5000})
			}, "%s, round %d", name, round)
		}
	}
}
