"""Runs a head in real time on a thread of its own."""

import logging
import queue
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from copy import copy

from ..profile import Profile
from .head import STEP_SECONDS, Head, News, Status

Order = Callable[[Head], object]


class HeadLoop:
    """Other threads give orders, and read `status` and `news`. None of that ever waits."""

    def __init__(self) -> None:
        self.status = Status()
        self.news: queue.SimpleQueue[News | Exception] = queue.SimpleQueue()
        self._orders: queue.SimpleQueue[Order | None] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._guarded, name="head", daemon=True)

    def order(self, order: Order) -> None:
        if self._thread.ident is None:
            self._thread.start()
        self._orders.put(order)

    def close(self) -> None:
        """Stops the motors and closes the devices."""
        self._orders.put(None)
        if self._thread.is_alive():
            self._thread.join(10)

    def _guarded(self) -> None:
        try:
            self._run()
        except Exception as error:
            logging.exception("The head could not run")
            self.news.put(error)

    def _run(self) -> None:
        head, due = Head(Profile()), 0.0

        def step(_: Head) -> None:
            nonlocal due
            now = time.monotonic()
            due = max(due + STEP_SECONDS, now + STEP_SECONDS / 4)
            head.step(now)

        while True:
            order: Order | None = step
            patience = max(0, due - time.monotonic()) if head.busy else None
            with suppress(queue.Empty):
                order = self._orders.get(timeout=patience)
            try:
                (order or Head.close)(head)
            except Exception as error:
                logging.exception("Unexpected failure")
                head.close()
                self.news.put(error)
            self.status = copy(head.status)
            while head.news:
                self.news.put(head.news.pop(0))
            if order is None:
                return
