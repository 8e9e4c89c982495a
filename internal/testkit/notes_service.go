package testkit

// NotesService gives the files of a workspace with a tiny service, and a line for its BUILD file that declares
// it as :notes. It answers any request with its notes, and first adds the request's query to them, if there is one.
// It holds them in memory too, so a reset that left it running would bring old notes back.
func NotesService() (files map[string]string, target string) {
	files = map[string]string{"notes/state/notes.txt": "first\n", "notes/server.py": `#!/usr/bin/python3
import http.server, os, pathlib, time
file = pathlib.Path(os.environ["STATE"], "notes.txt")
notes = [file.read_text()]
class Notes(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        if query := self.path.partition("?")[2]:
            notes.append(query + "\n")
            file.write_text("".join(notes))
        self.send_response(200)
        self.end_headers()
        self.wfile.write("".join(notes).encode())
time.sleep(1)  # An application that did not wait for the port would find it closed.
http.server.HTTPServer(("127.0.0.1", int(os.environ["PORT"])), Notes).serve_forever()
`}
	return files, `desktop_service(name = "notes", command = ["./server.py"], port = 8311, packages = ["python3"],
    srcs = ["notes/server.py"], strip_prefix = "notes", state = ["notes/state/notes.txt"], state_strip_prefix = "notes/state")
`
}

// AskNotes is a command for sh that prints the answer of NotesService to a query.
func AskNotes(query string) string {
	return `python3 -c 'import urllib.request as r; print(r.urlopen("http://127.0.0.1:8311/?` + query + `").read().decode(), end="")'`
}
