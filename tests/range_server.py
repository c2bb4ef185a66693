"""Serves a folder on the loopback interface, with range requests: `python range_server.py FOLDER`.

It is a process of its own because rasterio holds the GIL during some requests. It prints its port,
and appends a line to FOLDER/requests for each request. If FOLDER/fault holds `KIND OFFSET`, then
a response that includes that byte is cut short (`cut`), not sent (`drop`) or refused (`403`).
"""

import json
import re
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote

FOLDER = Path(sys.argv[1])


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        file = FOLDER / unquote(self.path.partition("?")[0]).lstrip("/")
        content = file.read_bytes() if file.is_file() else b""
        start, end, status = 0, len(content), 200 if content else 404
        if content and (match := re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers["Range"] or "")):
            start, end, status = int(match[1]), min(int(match[2]) + 1, end), 206
        body = content[start:end] if self.command == "GET" else b""
        with (FOLDER / "requests").open("a") as log:
            entry = dict(path=self.path, size=len(body), login=self.headers["Authorization"])
            print(json.dumps(entry), file=log)

        if body and (FOLDER / "fault").exists():
            kind, offset = (FOLDER / "fault").read_text().split()
            if start <= int(offset) < end:
                if kind != "cut":
                    return self.send_error(403) if kind == "403" else None
                body = body[: int(offset) - start]
        self.send_response(status)
        self.send_header("Content-Length", end - start)
        if status == 206:
            self.send_header("Content-Range", f"bytes {start}-{end - 1}/{len(content)}")
        self.end_headers()
        return self.wfile.write(body)

    def do_HEAD(self):
        self.do_GET()

    def log_message(self, *_):
        pass


if __name__ == "__main__":
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        print(server.server_port, flush=True)
        server.serve_forever()
