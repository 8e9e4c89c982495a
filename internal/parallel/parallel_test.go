package parallel

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEachIndexIsWorkedOnOnce(t *testing.T) {
	for _, n := range []int{0, 1, 1000} {
		calls := make([]int, n)
		Each(n, 4, func(i int) { calls[i]++ })
		assert.Equal(t, slices.Repeat([]int{1}, n), calls)
	}
}

func TestTheLowestFailureIsReturned(t *testing.T) {
	assert.EqualError(t, Try(1000, 4, func(i int) error {
		if i < 500 {
			return nil
		}
		return fmt.Errorf("%d", i)
	}), "500")
}

func TestAPanicReachesTheCaller(t *testing.T) {
	assert.Panics(t, func() { Each(100, 4, func(int) { panic("a fault") }) })
}

func TestAheadKeepsAPanicForWhoeverWaits(t *testing.T) {
	assert.Equal(t, 3, Ahead(func() int { return 3 })())
	started := make(chan struct{})
	wait := Ahead(func() int { close(started); panic("oops") })
	<-started
	assert.PanicsWithValue(t, "oops", func() { wait() })
}
