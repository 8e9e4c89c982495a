package document

import (
	"bytes"
	"io"
	"regexp"
	"strings"

	"github.com/klauspost/compress/zlib"
)

// pdfObjects maps each object's number to its text, without its stream. A scan
// finds them, since the page tree is all that is wanted, and a later one replaces an earlier.
func (r *reading) pdfObjects(data []byte) map[string]string {
	objects := map[string]string{}
	start := regexp.MustCompile(`([0-9]{1,10})\s+[0-9]{1,5}\s+obj\b`)
	for {
		found := start.FindSubmatchIndex(data)
		if found == nil {
			return objects
		}
		r.spend(1)
		number := string(data[found[2]:found[3]])
		var body []byte
		body, data, _ = bytes.Cut(data[found[1]:], []byte("endobj"))
		head, stream, _ := bytes.Cut(body, []byte("stream"))
		objects[number] = string(head)
		if bytes.Contains(head, []byte("/ObjStm")) {
			r.unpackObjects(string(head), bytes.TrimLeft(stream, "\r\n"), objects)
		}
	}
}

func (r *reading) unpackObjects(head string, stream []byte, objects map[string]string) {
	if strings.Contains(head, "/FlateDecode") {
		inflater, err := zlib.NewReader(bytes.NewReader(stream))
		if err == nil {
			stream, err = io.ReadAll(io.LimitReader(inflater, MaxInflatedBytes+1))
		}
		if r.spendBytes(uint64(len(stream))); err != nil {
			fail("it is encrypted, or is damaged")
		}
	}
	first := min(whole(pdfEntry(head, `/First\s+([0-9]+)`)), len(stream))
	index, body := strings.Fields(string(stream[:first])), string(stream[first:])
	r.spend(len(index))
	for i := 0; i+1 < len(index); i += 2 {
		end := len(body)
		if i+3 < len(index) {
			end = min(whole(index[i+3]), end)
		}
		objects[index[i]] = body[min(whole(index[i+1]), end):end]
	}
}

func pdfEntry(object, pattern string) string {
	return pick(regexp.MustCompile(pattern).FindStringSubmatch(object), 1)
}

func (r *reading) pdf(data []byte) []*Node {
	const damaged = "it is not a PDF file, or is damaged"
	if !bytes.HasPrefix(data, []byte("%PDF-")) || !bytes.Contains(data[max(len(data)-1024, 0):], []byte("%%EOF")) {
		fail(damaged)
	}
	objects := r.pdfObjects(data)
	// array reads an entry that is an array or refers to one.
	array := func(object, name string) string {
		return pdfEntry(object, name+`\s*\[([^\]]*)\]`) + pdfEntry(objects[pdfEntry(object, name+`\s+([0-9]+)\s+[0-9]+\s+R`)], `\[([^\]]*)\]`)
	}
	var pages []*Node
	seen := map[string]bool{}
	var visit func(number, box, rotation string, depth int)
	visit = func(number, box, rotation string, depth int) {
		checkDepth(depth)
		object := objects[number]
		if object == "" || seen[number] {
			fail(damaged)
		}
		seen[number] = true
		if own := array(object, "/MediaBox"); own != "" {
			box = own
		}
		if own := pdfEntry(object, `/Rotate\s+-?([0-9]+)`); own != "" {
			rotation = own
		}
		if strings.Contains(object, "/Kids") {
			kids := strings.Fields(strings.ReplaceAll(array(object, "/Kids"), "R", " "))
			for i := 0; i < len(kids); i += 2 {
				visit(kids[i], box, rotation, depth+1)
			}
			return
		}
		corners := strings.Fields(box)
		side := func(i int) string { return millimetres(amount(pick(corners, i+2)) - amount(pick(corners, i))) }
		width, height := side(0), side(1)
		if whole(rotation)%180 == 90 {
			width, height = height, width
		}
		pages = append(pages, &Node{Kind: "page", Format: Properties{"page width": width, "page height": height}.Pack()})
	}
	root := pdfEntry(string(data[max(bytes.LastIndex(data, []byte("/Root")), 0):]), `/Root\s+([0-9]+)`)
	visit(pdfEntry(objects[root], `/Pages\s+([0-9]+)`), "", "", 0)
	return pages
}
