package testkit

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"
	"github.com/stretchr/testify/require"
)

// Python prepares a run of the interpreter that has agentenv, and that can
// import agentenv_double, with this home.
func Python(t testing.TB, home string, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.Command(Peer(t, "venv/bin/python"), args...)
	// agentenv is installed without bytecode, and takes seconds to compile.
	cmd.Env = append(ScratchEnviron(home), "PYTHONDONTWRITEBYTECODE=", "PYTHONPATH="+Path("internal", "testkit", "python"), "AGENTPACK="+Engine(t))
	return cmd
}

// BundleClass finds the one environment of a bundle, and its class's file and name.
func BundleClass(t testing.TB, bundle string) (folder, file, class string) {
	t.Helper()
	envs, err := os.ReadDir(filepath.Join(bundle, "envs"))
	require.NoError(t, err)
	require.Len(t, envs, 1)
	folder = filepath.Join(bundle, "envs", envs[0].Name())
	var config struct{ Module string }
	_, err = toml.DecodeFile(filepath.Join(folder, "env.toml"), &config)
	require.NoError(t, err)
	file, class, _ = strings.Cut(config.Module, ":")
	return folder, file, class
}

// ServedApp is a bundle's application behind a loopback address, as on a computer.
type ServedApp struct {
	EnvURL string // what a verifier gets: its card lists the application as a child
	AppURL string // the application's own card and data plane
	Home   string
	Folder string // the copy of envs/<name> in which the server runs
	t      testing.TB
}

const cardPath = "/.well-known/agent-env.json"

// ServeBundle serves a built bundle with a scratch home until the test ends:
// by agentenv's serve_app, or by agentenv_double where the installed release
// has none. With a nil display, the program is not launched.
func ServeBundle(t testing.TB, bundle string, display *Display) *ServedApp {
	t.Helper()
	source, file, class := BundleClass(t, bundle)
	// Not t.TempDir: a socket's path may have about 100 bytes.
	scratch, err := os.MkdirTemp("", "app")
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(scratch) })
	// agentenv marks a launch by the folder's name, and launches nothing in a later folder of that name.
	app := &ServedApp{Home: filepath.Join(scratch, "home"), Folder: filepath.Join(scratch, filepath.Base(scratch)), t: t}
	require.NoError(t, os.CopyFS(app.Folder, os.DirFS(source)))
	require.NoError(t, os.Mkdir(filepath.Join(app.Folder, ".agentenv"), 0o700))
	require.NoError(t, os.Mkdir(app.Home, 0o700))

	name := filepath.Base(source)
	server := Python(t, app.Home, "-m", "agentenv_double", "serve_app", file+":"+class)
	server.Dir, server.Env = app.Folder, append(server.Env, "ENVIRONMENT_NAME="+name)
	if display != nil {
		server.Env = append(server.Env, "DISPLAY="+display.Name, "DBUS_SESSION_BUS_ADDRESS="+startSessionBus(t, display, app.Home))
	} else {
		// agentenv's server exits without DISPLAY, and waits while the display has no socket.
		server.Env = append(server.Env, "DISPLAY=:59999")
	}
	log, err := os.Create(filepath.Join(scratch, "log"))
	require.NoError(t, err)
	t.Cleanup(func() {
		if _ = log.Close(); t.Failed() {
			t.Logf("the server of %s said:\n%s", name, ReadFile(t, log.Name()))
		}
	})
	server.Stdout, server.Stderr = log, log
	Start(t, server)

	front := httptest.NewServer(computerFront(name, filepath.Join(app.Folder, ".agentenv", "server.sock")))
	t.Cleanup(front.Close)
	app.EnvURL, app.AppURL = front.URL, front.URL+"/svc/"+name
	WaitFor(t, "the server of "+name, func() bool {
		require.NotContains(t, ReadFile(t, log.Name()), "Traceback")
		return app.get(cardPath, new(any))
	})
	return app
}

// startSessionBus lets a program save its settings through dconf, in this home.
func startSessionBus(t testing.TB, display *Display, home string) (address string) {
	t.Helper()
	address = "unix:path=" + filepath.Join(filepath.Dir(home), "bus")
	bus := exec.Command(Program(t, "dbus-daemon"), "--session", "--nofork", "--address="+address)
	bus.Env = display.Environ(home)
	Start(t, bus)
	WaitFor(t, "the session bus", func() bool {
		_, err := os.Stat(strings.TrimPrefix(address, "unix:path="))
		return err == nil
	})
	return address
}

// computerFront plays the computer, which lists its apps and passes calls on to them.
func computerFront(name, socket string) http.Handler {
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: "localhost"})
	proxy.Transport = &http.Transport{DisableKeepAlives: true, DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", socket)
	}}
	proxy.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, err error) {
		http.Error(w, err.Error(), http.StatusBadGateway)
	}
	prefix := "/svc/" + name
	routes := http.NewServeMux()
	routes.Handle(prefix+"/", http.StripPrefix(prefix, proxy))
	routes.HandleFunc(cardPath, func(w http.ResponseWriter, _ *http.Request) {
		child := map[string]string{"name": name, "url": prefix + "/agentenv"}
		_ = json.NewEncoder(w).Encode(map[string]any{"name": "computer", "children_environments": []any{child}})
	})
	return routes
}

func (a *ServedApp) get(path string, into any) bool {
	response, err := http.Get(a.AppURL + path)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	return response.StatusCode == http.StatusOK && json.NewDecoder(response.Body).Decode(into) == nil
}

// Ready asks once whether the application is ready, by the route that its card gives.
func (a *ServedApp) Ready() bool {
	a.t.Helper()
	var card struct {
		Capabilities struct {
			Extensions []struct {
				URI    string
				Params struct {
					Methods struct{ Ready struct{ Endpoint string } }
				}
			}
		}
	}
	require.True(a.t, a.get(cardPath, &card))
	var status struct{ Ready bool }
	for _, extension := range card.Capabilities.Extensions {
		if extension.URI == "urn:agentenv:computer-app/v1" {
			require.True(a.t, a.get(extension.Params.Methods.Ready.Endpoint, &status))
		}
	}
	return status.Ready
}

// WaitReady waits for the application's main window.
func (a *ServedApp) WaitReady() {
	a.t.Helper()
	WaitFor(a.t, "the application to be ready", a.Ready)
}

// Call makes a data call that must succeed, such as data/reset, and returns its result.
func (a *ServedApp) Call(method string, params map[string]any) json.RawMessage {
	a.t.Helper()
	if params == nil {
		params = map[string]any{}
	}
	request, err := json.Marshal(map[string]any{"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
	require.NoError(a.t, err)
	response, err := http.Post(a.AppURL+"/agentenv", "application/json", bytes.NewReader(request))
	require.NoError(a.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(a.t, err)
	var answer struct{ Result json.RawMessage }
	require.NoError(a.t, json.Unmarshal(body, &answer), "%s", body)
	require.NotNil(a.t, answer.Result, "%s", body)
	return answer.Result
}

// Declaration is what agentenv reads from a bundle's class.
type Declaration struct {
	Supports []struct{ Arch []string }
	Data     []string
	OS       struct {
		Linux struct {
			Paths  []string
			Launch struct {
				Command []string
				Window  map[string]string
			}
			Install struct {
				Packages struct{ Apt []string }
				Sources  []struct {
					Apt, Suite, Key string
					Components      []string
				}
				Downloads []map[string]string
				Run       []struct{ Script string }
			}
		}
	}
}

// Declare runs `_declare` on a bundle, which it must accept: agentenv's own, or
// that of agentenv_double where the installed release has no computer apps.
func Declare(t testing.TB, bundle string) Declaration {
	t.Helper()
	folder, file, class := BundleClass(t, bundle)
	printed := Run(t, Python(t, t.TempDir(), "-m", "agentenv_double", "_declare", folder, file, class)).Stdout
	var declaration Declaration
	require.NoError(t, json.Unmarshal([]byte(printed), &declaration))
	return declaration
}
