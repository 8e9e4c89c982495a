package document

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
)

// annotations reads the comments, links and the like of a page, and the fields of its form.
func (p *pdfFile) annotations(page requests.Page) (nodes []*Node) {
	kinds := strings.Fields(`unknown note link text line square circle polygon polyline highlight underline squiggly strikeout stamp caret ink popup
		attachment sound movie field screen mark trap watermark 3D media field redaction`)
	hasFields := false
	for i := range answer(p.FPDFPage_GetAnnotCount(&requests.FPDFPage_GetAnnotCount{Page: page})).Count {
		p.spend(placesOfAnEntry)
		annotation := answer(p.FPDFPage_GetAnnot(&requests.FPDFPage_GetAnnot{Page: page, Index: i})).Annotation
		kind := pick(kinds, int(answer(p.FPDFAnnot_GetSubtype(&requests.FPDFAnnot_GetSubtype{Annotation: annotation})).Subtype))
		hasFields = hasFields || kind == "field"
		// A popup is only the window in which another annotation's text shows.
		if kind != "popup" {
			nodes = append(nodes, p.annotation(annotation, kind))
		}
		answer(p.FPDFPage_CloseAnnot(&requests.FPDFPage_CloseAnnot{Annotation: annotation}))
	}
	if !hasFields {
		return nodes
	}
	form := facts{}
	for _, field := range answer(p.GetForm(&requests.GetForm{Page: page})).Fields {
		name := "field " + field.Name
		form.add(name, words(deref(field.Value), strings.Join(field.Values, ", "), when(deref(field.IsChecked), "checked")))
		form.add(name+", kind", words(strconv.Itoa(int(field.Type)), when(field.Flags.ReadOnly, "read-only"), when(field.Flags.Required, "required")))
		form.add(name+", choices", strings.Join(field.Options, "\n"))
		form.add(name+", tip", field.ToolTip)
	}
	return append(nodes, form.nodes()...)
}

func deref[T any](pointer *T) (value T) {
	if pointer != nil {
		value = *pointer
	}
	return value
}

func (p *pdfFile) annotation(annotation references.FPDF_ANNOTATION, kind string) *Node {
	entry := func(key string) string {
		value := answer(p.FPDFAnnot_GetStringValue(&requests.FPDFAnnot_GetStringValue{Annotation: annotation, Key: key})).Value
		p.spendBytes(uint64(len(value)))
		return withLF(value)
	}
	own := facts{}
	// A tagged PDF repeats a link's text there.
	own.add("text", when(kind != "link", entry("Contents")))
	own.add("author", when(kind != "field" && p.requires("metadata"), entry("T")))
	const hidden, notShown = 2, 32
	own.add("hidden", flag(answer(p.FPDFAnnot_GetFlags(&requests.FPDFAnnot_GetFlags{Annotation: annotation})).Flags&(hidden|notShown) != 0))
	switch kind {
	case "link":
		link := answer(p.FPDFAnnot_GetLink(&requests.FPDFAnnot_GetLink{Annotation: annotation})).Link
		own.add("target", p.target(answer(p.FPDFLink_GetAction(&requests.FPDFLink_GetAction{Link: link})).Action,
			answer(p.FPDFLink_GetDest(&requests.FPDFLink_GetDest{Document: p.document, Link: link})).Dest))
	case "attachment":
		file := answer(p.FPDFAnnot_GetFileAttachment(&requests.FPDFAnnot_GetFileAttachment{Document: p.document, Annotation: annotation})).Attachment
		content := answer(p.FPDFAttachment_GetFile(&requests.FPDFAttachment_GetFile{Attachment: file})).Contents
		p.spendBytes(uint64(len(content)))
		own.addResidue("file", content)
	}
	node := &Node{Kind: "annotation", Value: kind, Children: own.nodes()}
	// An annotation without a rectangle is an error to the library.
	if box, err := p.FPDFAnnot_GetRect(&requests.FPDFAnnot_GetRect{Annotation: annotation}); err == nil {
		left, top := float64(box.Rect.Left), float64(box.Rect.Top)
		node.Children = append(node.Children, &Node{Kind: "part", Name: "box", Format: Properties{
			"left": millimetres(left), "top": millimetres(top),
			"width": millimetres(float64(box.Rect.Right) - left), "height": millimetres(top - float64(box.Rect.Bottom)),
		}.Pack()})
	}
	return node
}

// target says where a link or a bookmark leads.
func (p *pdfFile) target(action *references.FPDF_ACTION, place *references.FPDF_DEST) string {
	var targets []string
	if action != nil {
		// The library fails on an action whose target is missing, as in a page that was taken out of its document.
		if info, err := p.GetActionInfo(&requests.GetActionInfo{Document: p.document, Action: *action}); err == nil {
			isScript := info.ActionInfo.Type == enums.FPDF_ACTION_ACTION_UNSUPPORTED
			targets = append(targets, deref(info.ActionInfo.URIPath), deref(info.ActionInfo.FilePath), when(isScript, "a script or the like"))
		}
	}
	if place != nil {
		if page, err := p.FPDFDest_GetDestPageIndex(&requests.FPDFDest_GetDestPageIndex{Document: p.document, Dest: *place}); err == nil {
			targets = append(targets, "page "+strconv.Itoa(page.Index+1))
		}
	}
	return words(targets...)
}

// parts reads what belongs to the file and not to a page.
func (p *pdfFile) parts() []*Node {
	own := facts{}
	tags := []string{"Title", "Subject", "Keywords"}
	if p.requires("metadata") {
		tags = append(tags, "Author")
	}
	for _, tag := range tags {
		// The library reports an error for a file that has no metadata.
		if found, err := p.FPDF_GetMetaText(&requests.FPDF_GetMetaText{Document: p.document, Tag: tag}); err == nil {
			own.add(strings.ToLower(tag), found.Value)
		}
	}
	if answer(p.FPDF_GetSecurityHandlerRevision(&requests.FPDF_GetSecurityHandlerRevision{Document: p.document})).SecurityHandlerRevision >= 0 {
		own.add("permissions", fmt.Sprintf("%#x", answer(p.FPDF_GetDocUserPermissions(&requests.FPDF_GetDocUserPermissions{Document: p.document})).DocUserPermissions))
	}
	own.add("signatures", unless(strconv.Itoa(answer(p.FPDF_GetSignatureCount(&requests.FPDF_GetSignatureCount{Document: p.document})).Count), "0"))
	for _, script := range answer(p.GetJavaScriptActions(&requests.GetJavaScriptActions{Document: p.document})).JavaScriptActions {
		own.add("script "+script.Name, script.Script)
	}
	nodes := append(own.nodes(), p.bookmarks(nil, 0)...)
	attached := map[string]*Node{}
	for i := range answer(p.FPDFDoc_GetAttachmentCount(&requests.FPDFDoc_GetAttachmentCount{Document: p.document})).AttachmentCount {
		file := answer(p.FPDFDoc_GetAttachment(&requests.FPDFDoc_GetAttachment{Document: p.document, Index: i})).Attachment
		name := answer(p.FPDFAttachment_GetName(&requests.FPDFAttachment_GetName{Attachment: file})).Name
		content := answer(p.FPDFAttachment_GetFile(&requests.FPDFAttachment_GetFile{Attachment: file})).Contents
		p.spendBytes(uint64(len(content)))
		addUnique(attached, "attachment "+name, p.embedded(name, content))
	}
	return append(nodes, named(attached)...)
}

// bookmarks walks the outline itself, since the library's own walk does not end on one that has a cycle.
func (p *pdfFile) bookmarks(parent *references.FPDF_BOOKMARK, depth int) (nodes []*Node) {
	checkDepth(depth)
	for at := answer(p.FPDFBookmark_GetFirstChild(&requests.FPDFBookmark_GetFirstChild{Document: p.document, Bookmark: parent})).Bookmark; at != nil; {
		p.spend(placesOfAnEntry)
		node := &Node{Kind: "bookmark", Value: answer(p.FPDFBookmark_GetTitle(&requests.FPDFBookmark_GetTitle{Bookmark: *at})).Title}
		p.spendBytes(uint64(len(node.Value)))
		target := p.target(answer(p.FPDFBookmark_GetAction(&requests.FPDFBookmark_GetAction{Bookmark: *at})).Action,
			answer(p.FPDFBookmark_GetDest(&requests.FPDFBookmark_GetDest{Document: p.document, Bookmark: *at})).Dest)
		node.Children = append(present(fact("target", target)), p.bookmarks(at, depth+1)...)
		nodes = append(nodes, node)
		at = answer(p.FPDFBookmark_GetNextSibling(&requests.FPDFBookmark_GetNextSibling{Document: p.document, Bookmark: *at})).Bookmark
	}
	return nodes
}
