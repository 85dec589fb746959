"""The channel to Greenroom: one JSON object per line, on standard input and output."""

import asyncio
import itertools
import json
import os
import queue
import sys
import threading
from concurrent.futures import Future
from typing import Any


class ParentProcess:
    """Receives Greenroom's commands, and sends it results and requests for model calls."""

    def __init__(self) -> None:
        self.orders: queue.Queue[Any] = queue.Queue()
        self._out = os.fdopen(os.dup(1), "w")
        os.dup2(2, 1)  # a library's own output goes to standard error
        self._writing = threading.Lock()
        self._numbers = itertools.count()
        self._awaited: dict[int, Future[Any]] = {}
        threading.Thread(target=self._listen, daemon=True).start()

    def say(self, **message: object) -> None:
        """Send one message. Any thread may call this."""
        with self._writing:
            print(json.dumps(message), file=self._out, flush=True)

    def ask(self, kind: str, **request: object) -> Future[Any]:
        """Ask for a model call. If the call fails, Greenroom ends this process."""
        number, answer = next(self._numbers), Future[Any]()
        answer.set_running_or_notify_cancel()
        self._awaited[number] = answer
        self.say(ask=[number, kind, request])
        return answer

    async def complete(self, messages: list[Any], schema: object = None) -> str:
        """Return the chat model's reply."""
        answer = self.ask("complete", messages=messages, schema=schema)
        return str(await asyncio.wrap_future(answer))

    async def embed(self, texts: list[str]) -> list[list[float]]:
        """Return a vector for each text."""
        return list(await asyncio.wrap_future(self.ask("embed", texts=list(texts))))

    def _listen(self) -> None:
        try:
            for message in map(json.loads, sys.stdin):
                if "order" in message:
                    self.orders.put(message)
                else:
                    self._awaited.pop(message["reply"]).set_result(message["value"])
        finally:
            os._exit(0)  # Greenroom is gone
