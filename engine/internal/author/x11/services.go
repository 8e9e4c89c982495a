package x11

import (
	"bufio"
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/jezek/xgb"
)

// screen is that of agentenv's computer, so that a script sees what an agent will.
const screen = "1280x800x24"

// need finds a program that a Desktop runs, or says which package has it.
func need(program, debianPackage, purpose string) error {
	if _, err := exec.LookPath(program); err != nil {
		return fmt.Errorf("%s needs %s, which is not on PATH; install it (apt install %s)", purpose, program, debianPackage)
	}
	return nil
}

// useOwnDisplay connects to the display that the user is looking at.
func (d *Desktop) useOwnDisplay() (err error) {
	if d.Display = os.Getenv("DISPLAY"); d.Display == "" {
		return errors.New("DISPLAY is not set; run this on an X11 desktop, or pass --headless (apt install xvfb openbox)")
	}
	if d.x, err = newDisplay(xgb.NewConn); err != nil {
		return fmt.Errorf("cannot open the display %s: %w; set DISPLAY to a running X server, or pass --headless", d.Display, err)
	}
	if !d.x.listsWindows() {
		return fmt.Errorf("the display %s has no window manager that lists its windows; start one (apt install openbox), or pass --headless", d.Display)
	}
	// X clients look for this file in the home, which may be a scratch one.
	if home, err := os.UserHomeDir(); err == nil && os.Getenv("XAUTHORITY") == "" {
		d.setenv("XAUTHORITY", filepath.Join(home, ".Xauthority"))
	}
	return nil
}

// startDisplay starts an X server that only this Desktop's processes can reach, and a window manager.
func (d *Desktop) startDisplay(ctx context.Context) error {
	cookie := make([]byte, 16)
	_, _ = rand.Read(cookie)
	d.Authority = filepath.Join(d.dir, "Xauthority")
	if err := os.WriteFile(d.Authority, authorityEntry(cookie), 0o600); err != nil {
		return err
	}
	number, lockFile, err := reserveDisplay("/tmp")
	if d.displayLock = lockFile; err != nil {
		return err
	}
	d.Display = fmt.Sprintf(":%d", number)
	// With -displayfd, Xvfb says when it is ready, and leaves the lock file to us.
	err = d.startServer(ctx, roleDisplay, "Xvfb", d.Display, "-displayfd", "3", "-auth", d.Authority, "-nolisten", "tcp", "-noreset", "-screen", "0", screen)
	if err != nil {
		return err
	}
	d.setenv("DISPLAY", d.Display)
	d.setenv("XAUTHORITY", d.Authority)
	d.x, err = newDisplay(func() (*xgb.Conn, error) {
		// xgb takes the cookie's file from the environment alone.
		defer os.Setenv("XAUTHORITY", os.Getenv("XAUTHORITY"))
		_ = os.Setenv("XAUTHORITY", d.Authority)
		return xgb.NewConnDisplay(d.Display)
	})
	if err != nil {
		return fmt.Errorf("cannot open the display of Xvfb: %w", err)
	}

	// Openbox never lists a window that opens while it is still starting. It runs
	// the startup command when it is ready, so we wait for that command's file.
	manager := exec.Command("openbox", "--sm-disable", "--startup", "touch managing")
	// A home of its own keeps the manager's files out of the recording.
	manager.Dir, manager.Env = d.dir, append(withoutEnv(d.env, "XDG_"), "HOME="+d.dir)
	started, err := d.family.start(roleDisplay, manager)
	if err != nil {
		return err
	}
	for deadline := time.Now().Add(patience); ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
		if _, err := os.Stat(filepath.Join(d.dir, "managing")); err == nil {
			break
		}
		if started.hasExited() || time.Now().After(deadline) {
			return fmt.Errorf("openbox did not start%s", started.stderrNote())
		}
	}
	return ctx.Err()
}

// authorityEntry is an Xauthority file whose cookie holds for any machine and display.
func authorityEntry(cookie []byte) []byte {
	entry := []byte{0xff, 0xff}
	for _, field := range [][]byte{nil, nil, []byte("MIT-MAGIC-COOKIE-1"), cookie} {
		entry = append(binary.BigEndian.AppendUint16(entry, uint16(len(field))), field...)
	}
	return entry
}

// startBus starts a D-Bus message bus, so that the application neither hands over to
// a running copy of itself nor writes its settings through the user's dconf.
// The address is the same each time, since a script outlives a rewind.
func (d *Desktop) startBus(ctx context.Context) error {
	_ = os.Remove(d.busSocket())
	return d.startServer(ctx, roleBus, "dbus-daemon", "--session", "--nofork", "--print-address=3", "--address="+d.busAddress())
}

func (d *Desktop) busSocket() string { return filepath.Join(d.dir, "bus") }

func (d *Desktop) busAddress() string {
	address := "unix:path="
	for _, b := range []byte(d.busSocket()) {
		address += fmt.Sprintf("%%%02x", b)
	}
	return address
}

// startServer starts a server that writes one line to descriptor 3 when it is ready.
func (d *Desktop) startServer(ctx context.Context, r role, program string, args ...string) error {
	reader, writer, err := os.Pipe()
	if err != nil {
		return err
	}
	defer reader.Close()
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env, cmd.ExtraFiles = d.dir, d.env, []*os.File{writer}
	server, err := d.family.start(r, cmd)
	writer.Close()
	if err != nil {
		return err
	}
	_ = reader.SetReadDeadline(time.Now().Add(patience))
	defer context.AfterFunc(ctx, func() { _ = reader.SetReadDeadline(time.Now()) })()
	if _, err := bufio.NewReader(reader).ReadString('\n'); err != nil {
		return fmt.Errorf("%s did not start%s", program, server.stderrNote())
	}
	return nil
}
