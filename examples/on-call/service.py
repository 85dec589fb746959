"""A checkout service whose latest release is broken. Run it as `python service.py PORT`."""

import json
import sys
from collections import deque
from http.server import BaseHTTPRequestHandler, HTTPServer

RELEASES = {41: "tax rates by country", 42: "new price cache"}
running = {"version": 42}
log: deque[str] = deque(maxlen=20)


def total(version: int) -> int:
    prices = {"book": 12} if version < 42 else {}  # the new cache starts empty
    return prices["book"]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        if self.path == "/releases":
            return self.answer(200, {"running": running["version"], "releases": RELEASES})
        if self.path == "/log":
            return self.answer(200, list(log))
        try:
            self.answer(200, {"total": total(running["version"])})
        except KeyError as error:
            log.append(f"v{running['version']} /checkout: KeyError {error} in the price cache")
            self.answer(500, {"error": "internal"})

    def do_POST(self) -> None:
        version = int(self.path.removeprefix("/deploy/"))
        if version not in RELEASES:
            return self.answer(404, {"error": f"there is no release {version}"})
        running["version"] = version
        log.append(f"deployed v{version}")
        self.answer(200, running)

    def answer(self, status: int, body: object) -> None:
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())


if __name__ == "__main__":
    HTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
