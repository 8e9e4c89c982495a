package starlark

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestArgsAreSplitAsAShellSplitsThem(t *testing.T) {
	for _, line := range []string{`a  b`, `--x='a b' c`, `"" ''`, `a\ b`, `"a\"b\\c\d"`, `'a\'b`, "\tä'ö'\"ü\" "} {
		printed, err := exec.Command("sh", "-c", `printf '%s\n' `+line).Output()
		require.NoError(t, err)
		words, err := splitWords(line)
		require.NoError(t, err)
		assert.Equal(t, string(printed), strings.Join(words, "\n")+"\n", line)
	}
	for _, line := range []string{`it's`, `a\`} {
		_, err := splitWords(line)
		assert.Error(t, err, line)
	}
}
