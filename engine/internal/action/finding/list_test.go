package finding

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAPolicyDecidesWhatAFindingIs(t *testing.T) {
	list, err := NewList(Policy{Allow: []string{"private-output"}})
	require.NoError(t, err)
	list.Add(PrivateOutput, "allowed")
	list.Add(CacheNotWritten, "disk %d is full", 1)
	list.Add(CacheNotWritten, "disk %d is full", 1)
	assert.Equal(t, []string{"disk 1 is full [cache-not-written]"}, list.Warnings())
	require.NoError(t, list.Err())

	strict, err := list.For("//:task", Policy{FailOnWarning: true})
	require.NoError(t, err)
	strict.Add(PrivateOutput, "allowed by the outer list")
	require.NoError(t, list.Err())
	strict.Add(CacheNotWritten, "full")
	require.ErrorContains(t, list.Err(), "//:task: full [cache-not-written]")
	assert.Len(t, list.Warnings(), 1)
}

func TestARefusalFailsUnlessItIsAllowed(t *testing.T) {
	kind := &Kind{Name: "broken", Refuses: true}
	allowing, plain := &List{policy: Policy{Allow: []string{"broken"}}}, new(List)
	allowing.Add(kind, "it is broken")
	plain.Add(kind, "it is broken")
	require.NoError(t, allowing.Err())
	require.ErrorContains(t, plain.Err(), "it is broken [broken]")
}

func TestAMisspeltNameIsAnError(t *testing.T) {
	_, err := NewList(Policy{Allow: []string{"private-ouput"}})
	require.ErrorContains(t, err, `cannot allow "private-ouput"`)
}
