package x11

import (
	"errors"
	"io"
	"log"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
	"golang.org/x/text/encoding/charmap"
)

// window is a top-level window as the window manager lists it.
type window struct {
	id                           xproto.Window
	instance, class, title, kind string
	pid                          int // 0 when the window does not say
	inTaskbar                    bool
}

// display reads windows from an X server.
type display struct {
	conn  *xgb.Conn
	root  xproto.Window
	atoms map[string]xproto.Atom
}

func newDisplay(connect func() (*xgb.Conn, error)) (*display, error) {
	xgb.Logger = log.New(io.Discard, "", 0)
	conn, err := connect()
	if err != nil {
		return nil, err
	}
	screens := xproto.Setup(conn).Roots
	if conn.DefaultScreen >= len(screens) {
		conn.Close()
		return nil, errors.New("it has no such screen")
	}
	// Events that nobody takes would fill the connection's queue and block every reply.
	go func() {
		for {
			if event, err := conn.WaitForEvent(); event == nil && err == nil {
				return
			}
		}
	}()
	return &display{conn: conn, root: screens[conn.DefaultScreen].Root, atoms: map[string]xproto.Atom{}}, nil
}

func (d *display) atom(name string) xproto.Atom {
	if _, known := d.atoms[name]; !known {
		if reply, err := xproto.InternAtom(d.conn, false, uint16(len(name)), name).Reply(); err == nil && reply != nil {
			d.atoms[name] = reply.Atom
		}
	}
	return d.atoms[name]
}

func (d *display) property(of xproto.Window, name string) ([]byte, error) {
	reply, err := xproto.GetProperty(d.conn, false, of, d.atom(name), xproto.GetPropertyTypeAny, 0, 1<<16).Reply()
	if err != nil {
		return nil, err
	}
	if reply == nil {
		return nil, io.ErrClosedPipe
	}
	return reply.Value, nil
}

func numbers(value []byte) []uint32 {
	var all []uint32
	for ; len(value) >= 4; value = value[4:] {
		all = append(all, xgb.Get32(value))
	}
	return all
}

// number is the first number of a property, or 0.
func (d *display) number(of xproto.Window, name string) uint32 {
	value, _ := d.property(of, name)
	return append(numbers(value), 0)[0]
}

func (d *display) text(of xproto.Window, name string) string {
	value, _ := d.property(of, name)
	if !utf8.Valid(value) {
		value, _ = charmap.ISO8859_1.NewDecoder().Bytes(value)
	}
	return string(value)
}

// listsWindows reports whether a window manager keeps the list that windows reads.
func (d *display) listsWindows() bool {
	supported, _ := d.property(d.root, "_NET_SUPPORTED")
	return slices.Contains(numbers(supported), uint32(d.atom("_NET_CLIENT_LIST")))
}

func (d *display) windows() ([]window, error) {
	list, err := d.property(d.root, "_NET_CLIENT_LIST")
	var all []window
	for _, id := range numbers(list) {
		w := window{id: xproto.Window(id)}
		w.instance, w.class, _ = strings.Cut(strings.TrimSuffix(d.text(w.id, "WM_CLASS"), "\x00"), "\x00")
		if w.title = d.text(w.id, "_NET_WM_NAME"); w.title == "" {
			w.title = d.text(w.id, "WM_NAME")
		}
		w.pid, w.kind = int(d.number(w.id, "_NET_WM_PID")), d.kind(w.id)
		flags, _ := d.property(w.id, "_NET_WM_STATE")
		w.inTaskbar = !slices.Contains(numbers(flags), uint32(d.atom("_NET_WM_STATE_SKIP_TASKBAR")))
		// A window that closed meanwhile would otherwise be recorded half read.
		if _, gone := d.property(w.id, "WM_CLASS"); gone == nil {
			all = append(all, w)
		}
	}
	return all, err
}

// kind is the window's first standard type, such as "normal" or "splash".
func (d *display) kind(of xproto.Window) string {
	types, _ := d.property(of, "_NET_WM_WINDOW_TYPE")
	for _, atom := range numbers(types) {
		if reply, err := xproto.GetAtomName(d.conn, xproto.Atom(atom)).Reply(); err == nil && reply != nil {
			if kind, ok := strings.CutPrefix(reply.Name, "_NET_WM_WINDOW_TYPE_"); ok {
				return strings.ToLower(kind)
			}
		}
	}
	return ""
}

// focus reports whether the window has the keyboard, and asks for that if not.
func (d *display) focus(id xproto.Window) bool {
	if xproto.Window(d.number(d.root, "_NET_ACTIVE_WINDOW")) == id {
		return true
	}
	// Source 2 is a pager, which window managers obey without focus-stealing prevention.
	request := xproto.ClientMessageEvent{
		Format: 32, Window: id, Type: d.atom("_NET_ACTIVE_WINDOW"),
		Data: xproto.ClientMessageDataUnionData32New([]uint32{2, 0, 0, 0, 0}),
	}
	const toManager = xproto.EventMaskSubstructureRedirect | xproto.EventMaskSubstructureNotify
	xproto.SendEvent(d.conn, false, d.root, toManager, string(request.Bytes()))
	return false
}
