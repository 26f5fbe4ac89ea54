"""Shares the model between visitors. One thread runs their requests a step at a time: a layer, or a token."""

import logging
import threading
import time
import traceback
from collections.abc import Callable, Generator
from contextvars import Context, copy_context
from dataclasses import dataclass, field
from enum import IntEnum

from .errors import Busy, Refusal
from .record import Record

MAX_CALLS, MAX_CALLS_EACH = 128, 8
SHORT_PREFILL, SHORT_ANSWER = 128, 32  # tokens
PATIENCE_SECONDS = 8  # a lane that has waited this long gets one step
TIDY_SECONDS = 60


class Lane(IntEnum):
    """The most urgent first."""

    HIT = 0
    ANSWER_START = 1
    MISS = 2
    LONG_ANSWER = 3


@dataclass(eq=False)
class Call:
    """A request on its way through the model. Any thread may read it, or stop it."""

    start: Callable[[float], Generator[Record, None, None]]  # takes the seconds spent waiting
    notify: Callable[[], None]
    owner: object
    work: int  # how many tokens it expects to compute
    room: int  # the most tokens that its working buffer can need
    queued: float = field(default_factory=time.perf_counter)
    context: Context = field(default_factory=copy_context)  # ZeroGPU finds the visitor's quota through it
    round: int = 0
    steps: Generator[Record, None, None] | None = None
    record: Record | None = None
    error: str = ""
    stopped: bool = False
    done: bool = False

    @property
    def age(self) -> float:
        return time.perf_counter() - self.queued

    @property
    def prefilled(self) -> bool:
        """Whether the meters' figures are in, or never will be."""
        return self.done or bool(self.record and self.record.timing)

    @property
    def answering(self) -> bool:
        """An outside server gives its figures only after its text."""
        return self.prefilled or bool(self.record and self.record.answer)

    @property
    def lane(self) -> Lane:
        record = self.record
        if record and record.timing:
            return Lane.ANSWER_START if record.output_tokens <= SHORT_ANSWER else Lane.LONG_ANSWER
        work = record.plan.total - record.plan.read if record else self.work
        return Lane.HIT if work <= SHORT_PREFILL else Lane.MISS

    def stop(self) -> None:
        self.stopped = self.stopped or not self.done
        self.notify()

    def step(self) -> None:
        try:
            self.steps = self.steps or self.start(self.age)
            record = None if self.stopped else self.context.run(next, self.steps, None)
            if record is None:
                self.context.run(self.steps.close)
            self.record, self.done = record or self.record, record is None
        except Refusal as refusal:
            self.error, self.done = str(refusal), True
        except Exception as error:
            # An exception's message could quote the prompt, so only its type and place are logged.
            kind, place = type(error).__name__, "".join(traceback.format_tb(error.__traceback__))
            logging.getLogger(__name__).error("A request failed with %s\n%s", kind, place)
            self.error, self.done = f"The model failed on this request ({kind}). Your text and cache are kept.", True
        self.notify()


class Scheduler:
    def __init__(self, room: Callable[[], int]) -> None:
        """`room` gives the tokens that all running calls' working buffers may hold together."""
        self._room = room
        self._calls: list[Call] = []
        self._round = 0
        self._served = dict.fromkeys(Lane, 0.0)
        self._changed = threading.Condition()

    def start(self, load: Callable[[], None], tidy: Callable[[], None]) -> None:
        """Calls that arrive while the model loads wait their turn."""

        def work() -> None:
            load()
            while True:
                tidy()
                until = time.monotonic() + TIDY_SECONDS
                while time.monotonic() < until:
                    with self._changed:
                        call = self._changed.wait_for(self.next_call, TIDY_SECONDS)
                    if call:
                        call.step()

        threading.Thread(target=work, name="model", daemon=True).start()

    @property
    def idle(self) -> bool:
        return all(call.done for call in self._calls)

    def submit(self, call: Call) -> None:
        with self._changed:
            self._calls = [other for other in self._calls if not other.done]
            own = [other.round for other in self._calls if other.owner is call.owner]
            if len(own) >= MAX_CALLS_EACH or len(self._calls) >= MAX_CALLS:
                whose = "of your requests" if len(own) >= MAX_CALLS_EACH else "requests"
                raise Busy(f"Too many {whose} are waiting for the model. Try again in a moment.")
            # A visitor's second call joins the next round, behind everyone's first.
            call.round = max(self._round, max(own, default=-1) + 1)
            self._calls.append(call)
            self._changed.notify()

    def place(self, call: Call) -> int:
        """1 if no other prefill is ahead of this call's."""
        waiting = sorted((other for other in self._calls if not other.prefilled), key=_urgency)
        return waiting.index(call) + 1 if call in waiting else 1

    def next_call(self) -> Call | None:
        self._calls = [call for call in self._calls if not call.done]
        # A stopped call gives its blocks back, and one that has ended has only its last step to take.
        for call in self._calls:
            if call.stopped or (call.record and call.record.stage in ("ended", "length")):
                return call
        used = sum(call.room for call in self._calls if call.steps)
        able = [call for call in self._calls if call.steps or not used or used + call.room <= self._room()]
        now = time.perf_counter()
        neglected = [call for call in able if now - max(self._served[call.lane], call.queued) > PATIENCE_SECONDS]
        chosen = min(neglected or able, key=_urgency, default=None)
        if chosen:
            self._served[chosen.lane], self._round = now, max(self._round, chosen.round)
        return chosen


class ParallelScheduler(Scheduler):
    """For an outside server, which batches and queues for itself: every call gets a thread."""

    def submit(self, call: Call) -> None:
        def work() -> None:
            while not call.done:
                call.step()

        super().submit(call)
        threading.Thread(target=work, daemon=True).start()

    def next_call(self) -> None:
        return None


def _urgency(call: Call) -> tuple[Lane, bool, int, float]:
    return call.lane, call.steps is None, call.round, call.queued
