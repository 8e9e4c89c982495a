package receipt

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// FirstPage is the one page whose name is known beforehand.
const FirstPage = "1"

// pageName is learnt only from the page before, and the end marker only from the last page. A
// confirmed end therefore shows that every page was fetched, with no need to record each.
// marker is empty for a delivery without a receipt. instructions/server/pages.mjs gives the same names.
func pageName(number int, ref, marker string) string {
	return fmt.Sprintf("%d-%s", number, tree.SumOf(fmt.Appendf(nil, "%d %s %s", number, ref, marker)).Hex()[:8])
}

// findPage returns the number of a later page, and the end marker of its delivery.
func (r *Receipt) findPage(name, ref string, pages int) (number int, marker string, err error) {
	digits, _, _ := strings.Cut(name, "-")
	number, _ = strconv.Atoi(digits)
	for _, marker := range []string{r.activeMarker(ref), ""} {
		if 1 < number && number <= pages && pageName(number, ref, marker) == name {
			return number, marker, nil
		}
	}
	return 0, "", fmt.Errorf("%q is not a page of this text; pass the next_page of the page before, with the same selection, or start again with --page %s",
		name, FirstPage)
}

// activeMarker is the end marker of the delivery that is in force, if that is of this text.
func (r *Receipt) activeMarker(ref string) string {
	if newest := r.newest(); *r.Enabled && newest.ContentRef == ref && newest.EndMarker != nil {
		return *newest.EndMarker
	}
	return ""
}
