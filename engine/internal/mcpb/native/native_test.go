package native

import (
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestIdentify(t *testing.T) {
	for head, want := range map[string]Binary{
		"\x7fELF\x02\x01" + strings.Repeat("\x00", 12) + "\xb7":                                              {"linux", "arm64"},
		"\xcf\xfa\xed\xfe\x07\x00\x00\x01":                                                                   {"darwin", "x64"},
		"\xca\xfe\xba\xbe\x00\x00\x00\x02\x01\x00\x00\x07" + strings.Repeat("\x00", 16) + "\x01\x00\x00\x0c": {"darwin", "x64+arm64"},
		"MZ" + strings.Repeat("\x00", 58) + "\x40\x00\x00\x00PE\x00\x00\x64\x86":                             {"win32", "x64"},
		"\xca\xfe\xba\xbe\x00\x00\x00\x34":                                                                   {}, // a Java class
		"MZ is how this text starts":                                                                         {},
	} {
		assert.Equal(t, want, Identify(append([]byte(head), make([]byte, 100)...)), "%q", head)
	}
	self, err := os.ReadFile(os.Args[0])
	require.NoError(t, err)
	assert.Equal(t, strings.Replace(runtime.GOOS, "windows", "win32", 1), Identify(self[:HeadSize]).Platform)
}

func FuzzIdentify(f *testing.F) {
	f.Add([]byte("MZ" + strings.Repeat("\xff", 70)))
	f.Add([]byte("\xca\xfe\xba\xbe\x00\x00\x00\x08" + strings.Repeat("\x00", 70)))
	f.Fuzz(func(t *testing.T, head []byte) {
		binary := Identify(head)
		require.Equal(t, binary.Platform == "", binary.Architecture == "")
	})
}
