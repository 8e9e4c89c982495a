package unpack

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestANameThatIsNotUTF8IsReadAsCodePage437(t *testing.T) {
	assert.Equal(t, "café/\x01Ç░\u00a0", ZipName([]byte("caf\x82/\x01\x80\xb0\xff")))
	assert.Equal(t, "café", ZipName([]byte("café")))
}
