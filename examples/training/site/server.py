"""A page on which to book the meeting room. Its only state is $STATE/bookings.json."""

import html
import json
import os
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl

BOOKINGS = Path(os.environ["STATE"], "bookings.json")
PAGE = """<!doctype html><meta charset="utf-8"><title>Meeting room</title>
<h1>Meeting room</h1><ul>{}</ul>
<form method="post"><label>Day <input name="day" required autofocus></label>
<label>For <input name="team" required></label> <button>Book</button></form>"""


class Rooms(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        bookings = json.loads(BOOKINGS.read_bytes())
        items = [f"<li>{html.escape(day)}: {html.escape(team)}" for day, team in bookings.items()]
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(PAGE.format("".join(items)).encode())

    def do_POST(self) -> None:
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        bookings = json.loads(BOOKINGS.read_bytes())
        bookings[form["day"].strip().title()] = form["team"].strip()
        BOOKINGS.write_text(json.dumps(bookings, indent=2) + "\n")
        self.send_response(303)
        self.send_header("Location", "/")
        self.end_headers()


ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Rooms).serve_forever()
