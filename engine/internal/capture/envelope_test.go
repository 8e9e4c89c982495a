package capture

import (
	"testing"

	"github.com/stretchr/testify/require"
)

const sampleFolder = "testdata/mousepad-capture"

func TestSealedRecordReadsBack(t *testing.T) {
	sample, err := Open(sampleFolder)
	require.NoError(t, err)
	require.Equal(t, "ev_e640bc614b75813a81feb3a8beafcd5a24f7edc7211969cde876bb22a87974f7", sample.ID)

	result := sample.Result
	result.State.OmittedContent = nil
	sealed, err := Seal(result, nil)
	require.NoError(t, err)
	record, err := Parse(sealed)
	require.NoError(t, err)
	require.Equal(t, sample.Result, record.Result)
	require.Equal(t, "agentpack-desktop", record.Provider.ID)
}
