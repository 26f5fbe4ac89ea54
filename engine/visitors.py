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
from .lab import Arrival, Lab
from .lessons.walkthrough import Walkthrough
from .model.job import Sampling
from .prompt import Request
from .record import Record
from .remote.backend import new_lab
from .rules import Rules
from .scheduler import Call, ParallelScheduler, Scheduler

MAX_VISITORS = 400  # a student in the walkthrough counts twice
IDLE_SECONDS = 2 * 3600
LESSON_TOKENS = 1500  # about the largest prompt that a lesson sends


class Visitor:
    def __init__(self, lab: Lab, scheduler: Scheduler) -> None:
        self._lab, self.scheduler = lab, scheduler
        self.walkthrough: Walkthrough | None = None
        self.finished_lessons: set[int] = set()
        self.draft: Draft | None = None  # the page's unsent text, kept here to survive a refresh
        self.call: Call | None = None  # the latest
        self.page_call: Call | None = None  # the latest that the page sent
        self.calls, self.has_page = 0, False
        self.seen = time.monotonic()
        self.version = 0
        self._listeners: set[Callable[[], object]] = set()

    @property
    def lab(self) -> Lab:
        return self.walkthrough.lab if self.walkthrough else self._lab

    @property
    def busy(self) -> bool:
        return bool(self.call and not self.call.done and not self.call.stopped)

    def remember(self, draft: Draft) -> None:
        (self.walkthrough or self).draft = draft

    def begin(self, walkthrough: Walkthrough) -> None:
        if self.call:
            self.call.stop()
        self.lab.clear()
        self.walkthrough, self.call = walkthrough, None
        self.notify()

    def send(self, request: Request, rules: Rules, sampling: Sampling) -> Call:
        start = time.perf_counter()
        prompt = self.lab.render(request)
        expected, tokenised = self.lab.preview(prompt, rules), time.perf_counter() - start
        return self.submit(
            lambda waited: self.lab.run(prompt, rules, sampling, Arrival(waited, tokenised)), expected, sampling
        )

    def submit(
        self,
        start: Callable[[float], Generator[Record, None, None]],
        expected: Record | None = None,
        sampling: Sampling = Sampling(),  # noqa: B008
    ) -> Call:
        """The preview tells the scheduler how much work to expect."""
        total, read = (expected.plan.total, expected.plan.read) if expected else (LESSON_TOKENS, 0)
        call = Call(start, self.notify, self, total - read, total + sampling.max_tokens)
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
        self.backend = backend
        kind = ParallelScheduler if backend.remote else Scheduler
        self.scheduler = kind(lambda: backend.runner.working_tokens if backend.runner else 0)
        self._by_key: dict[bytes, Visitor] = {}
        self._lock = threading.Lock()

    def start(self) -> None:
        """Loads the model, if that has not been done, and starts taking requests."""
        self.scheduler.start(
            self.backend.load if self.backend.status.stage == "loading" else lambda: None, self.drop_idle
        )

    def knows(self, key: str) -> bool:
        """Whether the key is one that a page has."""
        return (visitor := self._by_key.get(_hashed(key))) is not None and visitor.has_page

    def get(self, key: str, from_page: bool = False) -> Visitor:
        """The visitor with this secret key, who is new if the key is."""
        name = _hashed(key)
        with self._lock:
            if name not in self._by_key:
                if len(self._by_key) >= MAX_VISITORS:
                    # Labs without a page go first, so that a script with many keys cannot push out a class.
                    self._drop(min(self._by_key, key=lambda old: (self._by_key[old].has_page, self._by_key[old].seen)))
                self._by_key[name] = Visitor(new_lab(self.backend), self.scheduler)
            visitor = self._by_key[name]
            visitor.seen, visitor.has_page = time.monotonic(), visitor.has_page or from_page
            return visitor

    def drop_idle(self, seconds: float = IDLE_SECONDS) -> None:
        """Also frees the expired blocks of those who stay."""
        with self._lock:
            for name, visitor in list(self._by_key.items()):
                if visitor.seen <= time.monotonic() - seconds:
                    self._drop(name)
                elif not visitor.busy:
                    visitor.lab.expire()

    def _drop(self, name: bytes) -> None:
        visitor = self._by_key.pop(name)
        if visitor.call:
            visitor.call.stop()
        visitor.lab.clear()


def _hashed(key: str) -> bytes:
    return sha256(key.encode()).digest()  # someone may send a real provider's key, which must not be kept
