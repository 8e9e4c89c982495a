package apt

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestJoinedPackagesKeepTheirOwnRepositories(t *testing.T) {
	vendor := func(name string) Install {
		return Install{Package: name, Architectures: []string{"amd64"}, Sources: []Source{{URI: "https://example.com/" + name, Suite: "stable", Release: name + "-release"}}}
	}
	fromArchive := Install{Package: "mousepad", Architectures: Architectures}
	require.NoError(t, fromArchive.Join(vendor("browser")))
	require.NoError(t, fromArchive.Join(vendor("mail")))
	assert.Equal(t, []string{"mousepad", "browser/browser-release", "mail/mail-release"}, fromArchive.Apt())
	assert.Len(t, fromArchive.Sources, 2)
	assert.Equal(t, []string{"amd64"}, fromArchive.Architectures)

	fromVendor := vendor("browser")
	require.NoError(t, fromVendor.Join(Install{Package: "mousepad", Architectures: Architectures}))
	assert.Equal(t, []string{"browser/browser-release", "mousepad"}, fromVendor.Apt())
}
