package document

import (
	"bytes"
	"errors"
	"image"
	"math"
	"strconv"
	"strings"

	"github.com/klippa-app/go-pdfium/enums"
	pdferrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
)

const (
	pdfRefusal = "it is not a PDF file, or is damaged"
	// A page is drawn at 96 dpi, at which a changed digit of a scan shows, unless a side would then be too long.
	pixelsPerPoint, longestPageSide = 96.0 / 72, 2000
	// placesOfAnEntry is the cost of an annotation or a bookmark, each of which takes a dozen calls.
	placesOfAnEntry = 100
)

// pdfFile is a PDF that PDFium has open.
type pdfFile struct {
	*reading
	*pdfSession
	document references.FPDF_DOCUMENT
}

// answer takes the result of a call of PDFium.
func answer[T any](result *T, err error) *T {
	if errors.Is(err, pdferrors.ErrPassword) {
		fail("it needs a password")
	} else if err != nil || result == nil {
		fail(pdfRefusal)
	}
	return result
}

func (r *reading) pdf(data []byte) (nodes []*Node) {
	// PDFium would mend a file that is cut short, and show what is left.
	if !bytes.HasPrefix(data, []byte("%PDF-")) || !bytes.Contains(data[max(len(data)-1024, 0):], []byte("%%EOF")) {
		fail(pdfRefusal)
	}
	before := *r
	// A second try draws the first pages again, and a caller is shown each only once.
	shown := 0
	withPDFium(func(s *pdfSession) {
		*r = before
		if drawn := 0; before.show != nil {
			r.show = func(page image.Image) {
				if drawn++; drawn > shown {
					shown = drawn
					before.show(page)
				}
			}
		}
		p := &pdfFile{r, s, answer(s.OpenDocument(&requests.OpenDocument{File: &data})).Document}
		nodes = append(p.pages(), p.parts()...)
	})
	return nodes
}

func (p *pdfFile) pages() (pages []*Node) {
	count := answer(p.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: p.document})).PageCount
	// All pages are counted first, so that a file which is too long is refused before any is drawn.
	var sizes []image.Point
	for i := range count {
		p.spend(minPlacesOfAPage)
		size := answer(p.FPDF_GetPageSizeByIndex(&requests.FPDF_GetPageSizeByIndex{Document: p.document, Index: i}))
		scale := min(pixelsPerPoint, longestPageSide/max(size.Width, size.Height, 1))
		// Programs round the size of a paper in their own ways, so the picture's sides are multiples of 8.
		side := func(points float64) int { return 8 * max(int(math.Round(points*scale/8)), 1) }
		sizes = append(sizes, image.Pt(side(size.Width), side(size.Height)))
		p.spendPixels(sizes[i].X, sizes[i].Y)
		pages = append(pages, &Node{Kind: "page", Format: Properties{"page width": millimetres(size.Width), "page height": millimetres(size.Height)}.Pack()})
	}
	p.expect(count)
	for i, node := range pages {
		page := requests.Page{ByIndex: &requests.PageByIndex{Document: p.document, Index: i}}
		node.Children = append(p.lines(page), p.picture(p.draw(page, sizes[i], enums.FPDF_RENDER_FLAG_ANNOT)))
		node.Children = append(node.Children, present(p.imagesAlone(page, sizes[i]))...)
		node.Children = append(node.Children, p.annotations(page)...)
		// Most pages have no label, which the library reports as an error.
		if label, err := p.FPDF_GetPageLabel(&requests.FPDF_GetPageLabel{Document: p.document, Page: i}); err == nil {
			node.Children = append(node.Children, present(fact("label", unless(label.Label, strconv.Itoa(i+1))))...)
		}
		p.finishPage()
	}
	return pages
}

// lines gives all the text of a page, also what is covered, invisible or off the page.
func (p *pdfFile) lines(page requests.Page) (lines []*Node) {
	loaded := answer(p.FPDFText_LoadPage(&requests.FPDFText_LoadPage{Page: page})).TextPage
	count := answer(p.FPDFText_CountChars(&requests.FPDFText_CountChars{TextPage: loaded})).Count
	p.spendBytes(uint64(count))
	content := answer(p.FPDFText_GetText(&requests.FPDFText_GetText{TextPage: loaded, Count: count})).Text
	answer(p.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: loaded}))
	// PDFium has its own characters for a hyphen at the end of a line.
	content = strings.NewReplacer("\ufffe", "-\n", "\x02", "-\n", "\x00", "").Replace(content)
	for line := range strings.Lines(content) {
		if line = strings.Join(strings.Fields(line), " "); line != "" {
			p.spend(1)
			lines = append(lines, &Node{Kind: Line, Value: line})
		}
	}
	return lines
}

func (p *pdfFile) draw(page requests.Page, size image.Point, flags enums.FPDF_RENDER_FLAG) *image.RGBA {
	const white = 0xffffffff
	bitmap := answer(p.FPDFBitmap_Create(&requests.FPDFBitmap_Create{Width: size.X, Height: size.Y, Alpha: 1})).Bitmap
	answer(p.FPDFBitmap_FillRect(&requests.FPDFBitmap_FillRect{Bitmap: bitmap, Width: size.X, Height: size.Y, Color: white}))
	answer(p.FPDF_RenderPageBitmap(&requests.FPDF_RenderPageBitmap{
		Bitmap: bitmap, Page: page, SizeX: size.X, SizeY: size.Y, Flags: flags | enums.FPDF_RENDER_FLAG_REVERSE_BYTE_ORDER,
	}))
	pixels := image.NewRGBA(image.Rectangle{Max: size})
	copy(pixels.Pix, answer(p.FPDFBitmap_GetBuffer(&requests.FPDFBitmap_GetBuffer{Bitmap: bitmap})).Buffer)
	answer(p.FPDFBitmap_Destroy(&requests.FPDFBitmap_Destroy{Bitmap: bitmap}))
	return pixels
}

// imagesAlone draws a page without its text and its shapes, and so shows what a black box covers in a scan or a photo.
// It is nil for a page that has no image.
func (p *pdfFile) imagesAlone(page requests.Page, size image.Point) *Node {
	// Each object takes several calls, and a map or a plot may have hundreds of thousands.
	const maxObjects = 5000
	var waiting, others []references.FPDF_PAGEOBJECT
	count := answer(p.FPDFPage_CountObjects(&requests.FPDFPage_CountObjects{Page: page})).Count
	for i := 0; i < count && count <= maxObjects; i++ {
		waiting = append(waiting, answer(p.FPDFPage_GetObject(&requests.FPDFPage_GetObject{Page: page, Index: i})).PageObject)
	}
	hasImage := false
	for ; len(waiting) > 0 && count <= maxObjects; waiting = waiting[1:] {
		switch answer(p.FPDFPageObj_GetType(&requests.FPDFPageObj_GetType{PageObject: waiting[0]})).Type {
		case enums.FPDF_PAGEOBJ_IMAGE:
			hasImage = true
		case enums.FPDF_PAGEOBJ_FORM:
			inner := answer(p.FPDFFormObj_CountObjects(&requests.FPDFFormObj_CountObjects{PageObject: waiting[0]})).Count
			count += inner
			for i := 0; i < inner && count <= maxObjects; i++ {
				waiting = append(waiting, answer(p.FPDFFormObj_GetObject(&requests.FPDFFormObj_GetObject{PageObject: waiting[0], Index: uint64(i)})).PageObject)
			}
		default:
			others = append(others, waiting[0])
		}
	}
	if count > maxObjects {
		return fact("images alone", "too many objects to tell")
	} else if !hasImage {
		return nil
	}
	for _, other := range others {
		answer(p.FPDFPageObj_SetIsActive(&requests.FPDFPageObj_SetIsActive{PageObject: other, Active: false}))
	}
	p.spendPixels(size.X, size.Y)
	return p.pixelsNode("images alone", p.draw(page, size, 0))
}
