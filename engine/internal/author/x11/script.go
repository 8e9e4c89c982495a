package x11

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/quote"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
)

// HelperCommand is the hidden agentpack command behind a script's commands.
const HelperCommand = "script-helper"

// socketVariable tells a helper where the Desktop listens for requests.
const socketVariable = "AGENTPACK_SCRIPT_SOCKET"

// Script is a program that drives the application.
type Script struct {
	name       string // as the user typed it
	argv       []string
	normalized []byte // the text to run, when the file has CRLF or a byte order mark
	program    string
}

// LoadScript checks a script before anything is started for it. A text file is
// run by its #! line, or else by sh, whatever its mode.
func LoadScript(name string) (*Script, error) {
	path, err := filepath.Abs(name)
	if err != nil {
		return nil, err
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the script: %w", err)
	}
	script := &Script{name: name, argv: []string{path}, program: path}
	if bytes.HasPrefix(content, []byte("\x7fELF")) {
		return script, nil
	}
	source := string(content)
	if decoded, err := text.Decode(content); err == nil {
		source = text.Newlines(string(decoded))
	}
	if source != string(content) {
		script.normalized = []byte(source)
	}
	interpreter := []string{"sh"}
	first, _, _ := strings.Cut(source, "\n")
	if line, ok := strings.CutPrefix(first, "#!"); ok && strings.TrimSpace(line) != "" {
		interpreter = strings.SplitN(strings.TrimSpace(line), " ", 2)
	}
	if script.program, err = exec.LookPath(interpreter[0]); err != nil {
		return nil, fmt.Errorf("the script %s needs %s; install it, or change the #! line", name, interpreter[0])
	}
	script.argv = append(interpreter, path)
	return script, nil
}

func (d *Desktop) startScript(ctx context.Context, driver Driver, requests chan<- request) (*child, error) {
	// Each run has its own folder, since a Desktop may run one script after another.
	folder, err := os.MkdirTemp(d.dir, "run")
	if err != nil {
		return nil, err
	}
	helpers, socket := filepath.Join(folder, "bin"), filepath.Join(folder, "control")
	if err := writeHelpers(helpers); err != nil {
		return nil, err
	}
	listener, err := net.Listen("unix", socket)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go relay(ctx, conn, requests)
		}
	}()

	argv := slices.Clone(driver.Script.argv)
	if driver.Script.normalized != nil {
		argv[len(argv)-1] = filepath.Join(helpers, "script")
		if err := os.WriteFile(argv[len(argv)-1], driver.Script.normalized, 0o600); err != nil {
			return nil, err
		}
	}
	if err := d.AwaitIdle(ctx); err != nil {
		return nil, err
	}
	cmd := &exec.Cmd{
		Path: driver.Script.program, Args: argv, Stdout: driver.Output, Stderr: driver.Output, WaitDelay: sampleEvery,
		Env: append(slices.Concat(d.Env(), driver.Variables), socketVariable+"="+socket, "PATH="+helpers+":"+lookupEnv(d.env, "PATH")),
	}
	script, err := d.family.start(roleScript, cmd)
	if err != nil {
		return nil, fmt.Errorf("cannot run the script %s: %w", driver.Script.name, err)
	}
	return script, nil
}

func writeHelpers(dir string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	for verb := range helperUsage {
		wrapper := fmt.Sprintf("#!/bin/sh\nexec %s %s %s \"$@\"\n", quote.Shell(self), HelperCommand, verb)
		if err := os.WriteFile(filepath.Join(dir, verb), []byte(wrapper), 0o700); err != nil {
			return err
		}
	}
	return nil
}

// relay hands one helper's request to the run, and its answer back.
func relay(ctx context.Context, conn net.Conn, requests chan<- request) {
	defer conn.Close()
	r := request{refusal: make(chan string, 1)}
	if json.NewDecoder(conn).Decode(&r) != nil {
		return
	}
	select {
	case requests <- r:
	case <-ctx.Done():
	}
	select {
	case refusal := <-r.refusal:
		_ = json.NewEncoder(conn).Encode(refusal)
	case <-ctx.Done():
	}
}
