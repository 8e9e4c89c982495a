package x11

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestReservingADisplayOnANewMachineMakesTheSocketFolder(t *testing.T) {
	tmp := t.TempDir()
	for range 2 {
		_, lockFile, err := reserveDisplay(tmp)
		require.NoError(t, err)
		assert.FileExists(t, lockFile)
		sockets, err := os.Stat(tmp + "/.X11-unix")
		require.NoError(t, err)
		assert.Equal(t, os.ModeDir|os.ModeSticky|0o777, sockets.Mode())
	}
}
