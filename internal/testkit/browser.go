package testkit

import (
	"bufio"
	"encoding/base64"
	"encoding/json"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"
)

// Browser is a headless Chromium with no network, driven over its debugging pipe.
type Browser struct {
	t        testing.TB
	requests *os.File
	replies  *bufio.Reader
	session  string
	calls    int
	// Errors has what pages have logged as errors, such as an exception or a load that failed or was refused.
	Errors []string
}

// StartBrowser opens an empty page.
func StartBrowser(t testing.TB) *Browser {
	t.Helper()
	home := t.TempDir()
	arguments := []string{"--net", "--pid", "--fork", "--kill-child", "--map-current-user", Program(t, "chromium"), "--headless", "--remote-debugging-pipe",
		"--user-data-dir=" + home, "--window-size=1200,800", "--hide-scrollbars", "--disable-gpu", "--no-first-run", "--disable-background-networking", "--disable-component-update"}
	if os.Geteuid() == 0 {
		arguments = append(arguments, "--no-sandbox")
	}
	theirRequests, requests, err := os.Pipe()
	require.NoError(t, err)
	replies, theirReplies, err := os.Pipe()
	require.NoError(t, err)
	cmd := exec.Command(Program(t, "unshare"), append([]string{"--mount-proc"}, arguments...)...)
	cmd.Env, cmd.ExtraFiles = ScratchEnviron(home), []*os.File{theirRequests, theirReplies}
	require.NoError(t, cmd.Start())
	theirRequests.Close()
	theirReplies.Close()
	t.Cleanup(func() {
		// Chromium ends when its pipe does.
		requests.Close()
		_ = cmd.Wait()
		replies.Close()
	})
	b := &Browser{t: t, requests: requests, replies: bufio.NewReader(replies)}
	var made struct{ TargetID, SessionID string }
	b.call("Target.createTarget", map[string]any{"url": "about:blank"}, &made)
	b.call("Target.attachToTarget", map[string]any{"targetId": made.TargetID, "flatten": true}, &made)
	b.session = made.SessionID
	for _, domain := range []string{"Page", "Log", "Runtime"} {
		b.call(domain+".enable", map[string]any{}, new(any))
	}
	return b
}

type browserMessage struct {
	ID            int
	Method        string
	Params        json.RawMessage
	Result, Error json.RawMessage
}

// await reads messages until one fits, and notes the errors among them.
func (b *Browser) await(fits func(browserMessage) bool) browserMessage {
	for {
		data, err := b.replies.ReadBytes(0)
		require.NoError(b.t, err, "Chromium has ended")
		var message browserMessage
		require.NoError(b.t, json.Unmarshal(data[:len(data)-1], &message))
		var logged struct {
			Type  string
			Entry struct{ Level string }
		}
		_ = json.Unmarshal(message.Params, &logged) // Most messages have neither member.
		if message.Method == "Runtime.exceptionThrown" || logged.Type == "error" || logged.Entry.Level == "error" {
			b.Errors = append(b.Errors, string(message.Params))
		}
		if fits(message) {
			return message
		}
	}
}

func (b *Browser) send(method string, params map[string]any) {
	b.calls++
	request := map[string]any{"id": b.calls, "method": method, "params": params}
	if b.session != "" {
		request["sessionId"] = b.session
	}
	encoded, err := json.Marshal(request)
	require.NoError(b.t, err)
	_, err = b.requests.Write(append(encoded, 0))
	require.NoError(b.t, err)
}

func (b *Browser) call(method string, params map[string]any, result any) {
	b.send(method, params)
	reply := b.await(func(m browserMessage) bool { return m.ID == b.calls })
	require.Empty(b.t, string(reply.Error), method)
	require.NoError(b.t, json.Unmarshal(reply.Result, result))
}

// Open loads a file or an address, and waits for it.
func (b *Browser) Open(address string) {
	b.send("Page.navigate", map[string]any{"url": address})
	b.await(func(m browserMessage) bool { return m.Method == "Page.loadEventFired" })
}

// Eval gives the value of a JavaScript expression as text.
func (b *Browser) Eval(expression string) string {
	var evaluated struct {
		Result           struct{ Value string }
		ExceptionDetails json.RawMessage
	}
	b.call("Runtime.evaluate", map[string]any{"expression": "String(" + expression + ")"}, &evaluated)
	require.Empty(b.t, string(evaluated.ExceptionDetails), expression)
	return evaluated.Result.Value
}

func asScript(text string) string {
	encoded, _ := json.Marshal(text) // A text can always be encoded.
	return string(encoded)
}

// Text joins the text of the visible elements that a selector finds, with a bar between two.
func (b *Browser) Text(selector string) string {
	return b.Eval("[...document.querySelectorAll(" + asScript(selector) + ")].filter(e => e.checkVisibility()).map(e => e.innerText).join('|')")
}

// Enter gives a field or a list a value, as typing or choosing does.
func (b *Browser) Enter(selector, value string) {
	b.Eval("(e => { e.value = " + asScript(value) + "; e.dispatchEvent(new Event('input', {bubbles: true})) })(document.querySelector(" + asScript(selector) + "))")
}

// Follow opens the first visible link that a selector finds.
func (b *Browser) Follow(selector string) {
	b.Open(b.Eval("[...document.querySelectorAll(" + asScript(selector) + ")].find(e => e.checkVisibility()).href"))
}

// Shoot writes a PNG of the window to the folder that $AGENTPACK_SCREENSHOTS names, if that is set.
func (b *Browser) Shoot(name string) {
	folder := os.Getenv("AGENTPACK_SCREENSHOTS")
	if folder == "" {
		return
	}
	var shot struct{ Data string }
	b.call("Page.captureScreenshot", map[string]any{}, &shot)
	picture, err := base64.StdEncoding.DecodeString(shot.Data)
	require.NoError(b.t, err)
	WriteFiles(b.t, folder, map[string]string{name + ".png": string(picture)})
}
