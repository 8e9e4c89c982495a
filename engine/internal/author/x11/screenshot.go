package x11

import (
	"bytes"
	"errors"
	"image"
	"image/draw"
	"image/png"
	"math"
	"slices"

	"github.com/jezek/xgb/xproto"
)

// Screenshot is the screen as a PNG file. On the user's own display it shows only
// the application's windows, and the rest is black.
func (d *Desktop) Screenshot() ([]byte, error) {
	picture, err := d.x.pixels()
	if err != nil {
		return nil, err
	}
	if d.Authority == "" {
		picture = d.hideOtherPrograms(picture)
	}
	var encoded bytes.Buffer
	err = png.Encode(&encoded, picture)
	return encoded.Bytes(), err
}

func (d *Desktop) hideOtherPrograms(screen *image.RGBA) *image.RGBA {
	shown := image.NewRGBA(screen.Rect)
	draw.Draw(shown, shown.Rect, image.Black, image.Point{}, draw.Src)
	// The list runs from the bottom up, so each window paints over those that it covers.
	stack, _ := d.x.property(d.x.root, "_NET_CLIENT_LIST_STACKING")
	for _, id := range numbers(stack) {
		var source image.Image = image.Black
		if slices.ContainsFunc(d.open, func(w window) bool { return w.id == xproto.Window(id) }) {
			source = screen
		}
		area := d.x.area(xproto.Window(id))
		draw.Draw(shown, area, source, area.Min, draw.Src)
	}
	return shown
}

// area is where a window is on the screen. It is empty for one that is hidden or has closed.
func (d *display) area(id xproto.Window) image.Rectangle {
	attributes, _ := xproto.GetWindowAttributes(d.conn, id).Reply()
	size, _ := xproto.GetGeometry(d.conn, xproto.Drawable(id)).Reply()
	corner, _ := xproto.TranslateCoordinates(d.conn, id, d.root, 0, 0).Reply()
	if attributes == nil || size == nil || corner == nil || attributes.MapState != xproto.MapStateViewable {
		return image.Rectangle{}
	}
	return image.Rect(0, 0, int(size.Width), int(size.Height)).Add(image.Pt(int(corner.DstX), int(corner.DstY)))
}

func (d *display) pixels() (*image.RGBA, error) {
	size, _ := xproto.GetGeometry(d.conn, xproto.Drawable(d.root)).Reply()
	if size == nil {
		return nil, errors.New("the display has gone away")
	}
	reply, err := xproto.GetImage(d.conn, xproto.ImageFormatZPixmap, xproto.Drawable(d.root), 0, 0, size.Width, size.Height, math.MaxUint32).Reply()
	if err != nil {
		return nil, err
	}
	picture := image.NewRGBA(image.Rect(0, 0, int(size.Width), int(size.Height)))
	if reply == nil || reply.Depth != 24 || len(reply.Data) != len(picture.Pix) || xproto.Setup(d.conn).ImageByteOrder != xproto.ImageOrderLSBFirst {
		return nil, errors.New("the display does not have 24-bit colour in the usual byte order")
	}
	for i := 0; i < len(picture.Pix); i += 4 {
		blue, green, red := reply.Data[i], reply.Data[i+1], reply.Data[i+2]
		picture.Pix[i], picture.Pix[i+1], picture.Pix[i+2], picture.Pix[i+3] = red, green, blue, 0xff
	}
	return picture, nil
}
