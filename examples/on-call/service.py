"""A checkout service with a fault, steady traffic, metrics and runbooks."""

import argparse
import json
import signal
import tempfile
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import product
from pathlib import Path

from faults import FAULTS
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Counter, Gauge
from prometheus_client import generate_latest as metrics_of
from shop import QUOTA, RequestError, Shop

PAGES = ("checkout", "account", "cart", "product", "search")
REGIONS = ("africa", "americas", "asia", "europe", "oceania")
RUNBOOKS = {f"/runbooks/{f.stem}": f for f in (Path(__file__).parent / "runbooks").iterdir()}


class Handler(BaseHTTPRequestHandler):
    """Passes each request to its server."""

    def do_GET(self) -> None:
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, kind, body = self.server.answer(self.command, self.path)
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(body)

    def do_POST(self) -> None:
        self.do_GET()

    def log_message(self, *_: object) -> None:
        """Prints nothing: there are many requests a second."""


def as_json(status: int, body: object) -> tuple[int, str, bytes]:
    """An answer in JSON."""
    return status, "application/json", json.dumps(body).encode()


class Provider(HTTPServer):
    """The outside company that charges cards."""

    is_up = True

    def answer(self, method: str, path: str) -> tuple[int, str, bytes]:
        """Takes a charge, unless it is down."""
        return as_json(200 if self.is_up else 503, {"charged": self.is_up})


class Service(HTTPServer):
    """The shop's pages and metrics, and the routes that `ops.py` uses."""

    def __init__(self, port: int, shop: Shop) -> None:
        super().__init__(("127.0.0.1", port), Handler)
        self.shop, self.lock = shop, threading.Lock()
        self.registry = registry = CollectorRegistry()
        labels = ("page", "region")
        self.requests = Counter("shop_requests", "All requests", labels, registry=registry)
        self.errors = Counter("shop_errors", "Failed requests", labels, registry=registry)
        disk = Gauge("shop_disk_used_ratio", "Of the quota", registry=registry)
        disk.set_function(lambda: sum(shop.disk().values()) / QUOTA)
        Gauge("shop_database_up", "1 if it answers", registry=registry).set_function(self._probe)

    def visit(self, page: str, region: str) -> object:
        """Serves a customer's request, and counts it. None if it failed."""
        result = None
        with suppress(RequestError):
            result = self.shop.check_out() if page == "checkout" else self.shop.browse()
        self.requests.labels(page, region).inc()
        self.errors.labels(page, region).inc(result is None)
        return result

    def keep_visiting(self) -> None:
        """Each second, a customer in each region opens each page."""
        while True:
            with self.lock:
                for page, region in product(PAGES, REGIONS):
                    self.visit(page, region)
            time.sleep(1)

    def answer(self, method: str, path: str) -> tuple[int, str, bytes]:
        """The status, type and body of the answer to a request."""
        with self.lock:
            if path == "/metrics":
                return 200, CONTENT_TYPE_LATEST, metrics_of(self.registry)
            if path in RUNBOOKS:
                return 200, "text/plain; charset=utf-8", RUNBOOKS[path].read_bytes()
            try:
                body = self._read(path) if method == "GET" else self._change(path)
            except KeyError as error:
                return as_json(404, {"error": f"there is no {error.args[0]}"})
            return as_json(500, {"error": "internal"}) if body is None else as_json(200, body)

    def _read(self, path: str) -> object:
        shop, now = self.shop, time.time()
        match path.removeprefix("/"):
            case page if page in PAGES:
                return self.visit(page, "europe")
            case "releases":
                titles = {version: each.title for version, each in shop.releases.items()}
                ages = {version: now - each.deployed for version, each in shop.releases.items()}
                return {"running": shop.version, "releases": titles, "ages": ages}
            case "flags":
                return {name: [each.on, now - each.changed] for name, each in shop.flags.items()}
            case "resources":
                jobs = {"sales_rollup": shop.rollup.in_transaction}
                return {"quota": QUOTA, "disk": shop.disk(), "in_transaction": jobs}
            case "log":
                lines = list(shop.log.items())[-8:]
                return [f"{line} ({n} times)" if n > 1 else line for line, n in lines]
        raise KeyError(path)

    def _change(self, path: str) -> str:
        match path.split("/")[1:]:
            case ["deploy", version] if version.isdecimal():
                done = self.shop.deploy(int(version))
            case ["flags", name, "on" | "off" as state]:
                done = self.shop.set_flag(name, state == "on")
            case ["delete", folder]:
                done = self.shop.delete_files(folder)
            case ["restart", process]:
                done = self.shop.restart(process)
            case _:
                raise KeyError(path)
        self.shop.note(done)
        return done

    def _probe(self) -> bool:
        with suppress(RequestError):
            return bool(self.shop.browse())
        return False


def main() -> None:
    """Runs the service until it is interrupted, and then removes its files."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("port", type=int)
    parser.add_argument("fault", nargs="?", default="bad-release", choices=FAULTS)
    given = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    provider = Provider(("127.0.0.1", 0), Handler)
    threading.Thread(target=provider.serve_forever, daemon=True).start()
    with tempfile.TemporaryDirectory(prefix="shop-") as folder:
        shop = Shop(Path(folder), f"http://127.0.0.1:{provider.server_port}")
        for _ in range(20):  # the orders from before the fault
            shop.check_out()
        FAULTS[given.fault](shop, provider)
        service = Service(given.port, shop)
        threading.Thread(target=service.keep_visiting, daemon=True).start()
        with suppress(KeyboardInterrupt):
            service.serve_forever()
        service.lock.acquire()  # no customer writes a file while the folder is removed


if __name__ == "__main__":
    main()
