"""Runs requests on the model's own thread, one step at a time."""

import logging
import queue
import threading
import time
import traceback
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass, field

from .errors import Busy, Refusal
from .record import Record

MAX_WAITING = 128


@dataclass(eq=False)
class Call:
    """A request on its way through the model. Any thread may read it, or stop it."""

    start: Callable[[float], Generator[Record, None, None]]  # takes the seconds spent waiting
    notify: Callable[[], None]
    queued: float = field(default_factory=time.perf_counter)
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

    def stop(self) -> None:
        if self.done:
            return
        self.stopped = True
        self.done = self.record is None
        self.notify()


class Scheduler:
    """One thread does all the model's work, so that torch's thread pool is started once."""

    def __init__(self) -> None:
        self._waiting: queue.Queue[Call] = queue.Queue(MAX_WAITING)

    def start(self, load: Callable[[], None]) -> None:
        """Calls that arrive while the model loads wait their turn."""

        def work() -> None:
            load()
            while True:
                _run(self._waiting.get())

        threading.Thread(target=work, name="model", daemon=True).start()

    def submit(self, call: Call) -> None:
        try:
            self._waiting.put_nowait(call)
        except queue.Full:
            raise Busy("Too many requests are waiting for the model. Try again in a moment.") from None


def _run(call: Call) -> None:
    try:
        with closing(call.start(call.age)) as steps:
            while not call.stopped and (record := next(steps, None)):
                call.record = record
                call.notify()
    except Refusal as refusal:
        call.error = str(refusal)
    except Exception as error:
        # An exception's message could quote the prompt, so only its type and place are logged.
        place = "".join(traceback.format_tb(error.__traceback__))
        logging.getLogger(__name__).error("A request failed with %s\n%s", type(error).__name__, place)
        call.error = f"The model failed on this request ({type(error).__name__}). Your text and cache are kept."
    call.done = True
    call.notify()
