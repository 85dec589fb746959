"""The checkout service's parts: releases, flags, a database, a disk and a payment provider."""

import errno
import sqlite3
import time
from collections import Counter
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import httpx2

QUOTA = 500_000  # bytes, for all the folders of the shop's disk
KEPT_ORDERS = 50
DAY = 86400


class RequestError(Exception):
    """A step of a request failed."""


@dataclass
class Release:
    """A version of the shop's code."""

    title: str
    deployed: float = field(default_factory=time.time)
    prices: dict[str, int] = field(default_factory=lambda: {"book": 12})
    greeting: str = "Thank you"


@dataclass
class Flag:
    """A feature that is switched with no release."""

    on: bool
    changed: float = field(default_factory=time.time)


class Shop:
    """A healthy shop that keeps its files in `folder`. One thread at a time may use it."""

    def __init__(self, folder: Path, provider_url: str) -> None:
        now = time.time()
        self.releases = {
            41: Release("tax rates by country", now - 9 * DAY),
            42: Release("gift wrapping", now - 3 * DAY),
        }
        self.version = 42
        self.flags = {
            "charge_cards": Flag(True, now - 200 * DAY),
            "loyalty_points": Flag(False, now - 30 * DAY),
        }
        self.price_of_a_point = 0  # nobody has set it yet
        self.log: Counter[str] = Counter()  # how often each line came, the latest last
        self.orders = 0
        self.folders = {name: folder / name for name in ("exports", "orders")}
        for each in self.folders.values():
            each.mkdir()
        self._provider = httpx2.Client(base_url=provider_url, trust_env=False)
        self._database = folder / "shop.db"
        self.rollup = sqlite3.connect(self._database, check_same_thread=False)
        self.rollup.executescript("CREATE TABLE items (name); INSERT INTO items VALUES ('book')")

    def note(self, line: str) -> None:
        """Adds a line to the log."""
        self.log[line] = self.log.pop(line, 0) + 1

    def browse(self) -> str:
        """Reads the item on sale, as every page does."""
        with self._step("the database"), closing(sqlite3.connect(self._database, timeout=0)) as db:
            return db.execute("SELECT name FROM items").fetchone()[0]

    def check_out(self) -> dict[str, object]:
        """Sells one item, and returns the order."""
        release, item = self.releases[self.version], self.browse()
        with self._step("the price cache"):
            total = release.prices[item]
        order = {"total": total, "greeting": release.greeting, "paid": False}
        if self.flags["loyalty_points"].on:
            with self._step("loyalty_points"):
                order["points"] = total // self.price_of_a_point
        with self._step("saving the order"):
            if sum(self.disk().values()) >= QUOTA:
                raise OSError(errno.EDQUOT, "Disk quota exceeded")
        if self.flags["charge_cards"].on:
            with self._step("the call to PayWell, the outside payment provider"):
                if (answer := self._provider.post("/charges", content=str(total))).is_error:
                    raise ConnectionError(f"{answer.status_code} {answer.reason_phrase}")
            order["paid"] = True
        self.orders += 1
        (self.folders["orders"] / f"{self.orders % KEPT_ORDERS}.txt").write_text(str(order))
        return order

    def disk(self) -> dict[str, int]:
        """The bytes in each folder."""
        folders = self.folders.items()
        return {name: sum(f.stat().st_size for f in each.iterdir()) for name, each in folders}

    def deploy(self, version: int) -> str:
        """Runs another release."""
        self.releases[version].deployed = time.time()
        self.version = version
        return f"deployed v{version}"

    def set_flag(self, name: str, on: bool) -> str:
        """Switches a feature."""
        flag = self.flags[name]
        flag.on, flag.changed = on, time.time()
        return f"turned {name} {'on' if on else 'off'}"

    def delete_files(self, folder: str) -> str:
        """Empties a folder."""
        files = list(self.folders[folder].iterdir())
        for file in files:
            file.unlink()
        return f"deleted {len(files)} files in {folder}"

    def restart(self, process: str) -> str:
        """Drops what a process holds: the web server's log, or the job's transaction."""
        {"web": self.log.clear, "sales_rollup": self.rollup.rollback}[process]()
        return f"restarted {process}"

    @contextmanager
    def _step(self, name: str):
        try:
            yield
        except (ArithmeticError, KeyError, OSError, sqlite3.Error, httpx2.HTTPError) as error:
            self.note(f"v{self.version} {type(error).__name__} {error} in {name}")
            raise RequestError from error
