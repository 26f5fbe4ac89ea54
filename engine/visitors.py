"""Who has a lab, and how they hear that something happened in it."""

import asyncio
import threading
import time
from collections.abc import Callable, Generator
from contextlib import suppress
from functools import partial
from hashlib import sha256

from .backend import Backend
from .draft import Draft
from .lab import Lab
from .lessons.walkthrough import Walkthrough
from .model.job import Sampling
from .prompt import Request
from .record import Record
from .rules import Rules
from .scheduler import Call, Scheduler

MAX_VISITORS = 500
IDLE_SECONDS = 2 * 3600


class Visitor:
    def __init__(self, lab: Lab, scheduler: Scheduler) -> None:
        self._lab, self.scheduler = lab, scheduler
        self.walkthrough: Walkthrough | None = None
        self.finished_lessons: set[int] = set()
        self.draft: Draft | None = None  # the page's unsent text, kept here to survive a refresh
        self.call: Call | None = None  # the latest
        self.page_call: Call | None = None  # the latest that the page sent
        self.calls = 0
        self.seen = time.monotonic()
        self.version = 0
        self._listeners: set[Callable[[], object]] = set()

    @property
    def lab(self) -> Lab:
        return self.walkthrough.lab if self.walkthrough else self._lab

    @property
    def busy(self) -> bool:
        return bool(self.call and not self.call.done)

    def remember(self, draft: Draft) -> None:
        (self.walkthrough or self).draft = draft

    def begin(self, walkthrough: Walkthrough) -> None:
        if self.call:
            self.call.stop()
        self.lab.clear()
        self.walkthrough, self.call = walkthrough, None
        self.notify()

    def send(self, request: Request, rules: Rules, sampling: Sampling) -> Call:
        arrived = time.perf_counter()
        prompt = self.lab.backend.render(request)
        rules.check(prompt)

        return self.submit(lambda waited: self.lab.run(prompt, rules, sampling, waited, time.perf_counter() - arrived))

    def submit(self, start: Callable[[float], Generator[Record, None, None]]) -> Call:
        call = Call(start, self.notify)
        self.scheduler.submit(call)
        self.call, self.calls = call, self.calls + 1
        self.notify()
        return call

    def notify(self) -> None:
        self.version += 1
        for listener in list(self._listeners):
            listener()

    async def changed(self, version: int, timeout: float) -> None:
        """Returns once the lab has moved past `version`, or the time is up."""
        event = asyncio.Event()
        listener = partial(asyncio.get_running_loop().call_soon_threadsafe, event.set)
        self._listeners.add(listener)
        try:
            if version == self.version:
                with suppress(TimeoutError):
                    await asyncio.wait_for(event.wait(), timeout)
        finally:
            self._listeners.discard(listener)


class Visitors:
    def __init__(self, backend: Backend) -> None:
        self.backend, self.scheduler = backend, Scheduler()
        self._by_key: dict[bytes, Visitor] = {}  # least recently seen first
        self._lock = threading.Lock()

    def get(self, key: str) -> Visitor:
        """The visitor with this secret key, who is new if the key is."""
        name = sha256(key.encode()).digest()  # someone may send a real provider's key, which must not be kept
        with self._lock:
            visitor = self._by_key.pop(name, None) or Visitor(Lab(self.backend), self.scheduler)
            visitor.seen = time.monotonic()
            self._by_key[name] = visitor
            for old_key, old in list(self._by_key.items()):
                if len(self._by_key) <= MAX_VISITORS and old.seen > visitor.seen - IDLE_SECONDS:
                    break
                self._by_key.pop(old_key).lab.clear()
            return visitor
