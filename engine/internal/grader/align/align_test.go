package align

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEqualPairsOnlyEqualMembersInOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	sequence := func() (members []string) {
		for range random.IntN(12) {
			members = append(members, fmt.Sprint(random.IntN(8)))
		}
		return members
	}
	for range 2000 {
		a, b, last := sequence(), sequence(), Pair{-1, -1}
		for _, p := range Equal(a, b) {
			require.True(t, p.Before > last.Before && p.After > last.After && a[p.Before] == b[p.After], "%v %v", a, b)
			last = p
		}
		require.Len(t, Equal(a, a), len(a))
	}
}
