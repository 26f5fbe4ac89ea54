"""Lets one real run serve every student who asks for it at the same time. Only shipped text comes here."""

from collections.abc import Callable, Generator, Hashable
from contextlib import closing
from dataclasses import dataclass, field
from math import inf
from time import perf_counter
from typing import Any

from .model.job import Event, Prefilled, Token

SAME_TIME_SECONDS = 1  # after a run has ended


@dataclass
class SharedRun:
    served: set[str]  # the owners
    results: list[Any] = field(default_factory=list)
    complete: bool = False
    ended: float = inf


class SharedRuns:
    """Used on the model's thread only."""

    def __init__(self) -> None:
        self._runs: dict[Hashable, SharedRun] = {}

    def find(self, key: Hashable, owner: str, arrived: float) -> SharedRun | None:
        """Someone who asks twice gets a new run."""
        run = self._runs.get(key)
        return (
            run if run and run.results and owner not in run.served and arrived < run.ended + SAME_TIME_SECONDS else None
        )

    def keep(self, key: Hashable, owner: str, result: Any) -> None:
        self._runs[key] = SharedRun({owner}, [result], True, perf_counter())

    def lead(self, key: Hashable, owner: str, events: Generator[Event, None, None]) -> Generator[Event, None, None]:
        run = self._runs[key] = SharedRun({owner})
        try:
            with closing(events):
                for event in events:
                    run.results += [event] if isinstance(event, Prefilled | Token) else []
                    yield event
            run.complete = True
        finally:
            run.ended = perf_counter()


def follow(
    run: SharedRun, owner: str, own_run: Callable[[], Generator[Event, None, None]]
) -> Generator[Event, None, None]:
    run.served.add(owner)
    yield run.results[0]
    if run.complete:
        yield from run.results[1:]
    else:  # the first student stopped their answer
        with closing(own_run()) as events:
            yield from (event for event in events if isinstance(event, Token))
