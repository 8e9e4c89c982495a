package document

import (
	"fmt"
	"path"
	"strings"
)

// embedded stands for a document within another. An Office file counts by its meaning, since
// LibreOffice saves it anew, with the time in it, whenever it saves the outer one.
func (a *archive) embedded(member string) string {
	read := map[string]func(*reading, []byte) []*Node{".xlsx": (*reading).xlsx, ".docx": (*reading).docx, ".pptx": (*reading).pptx}[path.Ext(member)]
	if read == nil || a.members[member] == nil || a.digests[member] != "" {
		return a.digest(member)
	}
	// This price ends a file that holds itself.
	const places = 1000
	a.spend(places)
	content := []byte(a.content(member))
	defer func() { a.archive = a }()
	var out strings.Builder
	if err := attempt(func() { writeTree(&out, &Node{Children: read(a.reading, content)}) }); err == nil {
		a.digests[member] = digest([]byte(out.String()))
	} else if IsPastLimit(err) {
		fail("%w", err)
	}
	return a.digest(member)
}

func writeTree(out *strings.Builder, n *Node) {
	fmt.Fprintf(out, "%q %q %q %q %q %d\n", n.Kind, n.Name, n.Value, n.Formula, n.Format, len(n.Children))
	for _, child := range n.Children {
		writeTree(out, child)
	}
}
