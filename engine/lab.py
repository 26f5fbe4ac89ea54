"""One visitor's lab. It plans a request by the rules, runs exactly that plan, and records the result."""

import secrets
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import lru_cache, partial

from .backend import Backend
from .causes import Attempt, diagnose
from .errors import Refusal
from .history import History
from .listing import Listing, StoredPrefix
from .model.job import Job, Prefilled, Progress, Sampling, Token
from .prompt import Prompt
from .record import Record, Timing
from .rules import Ledger, Lookup, Rules
from .shared_runs import follow
from .store import Chain, Lease


@dataclass(frozen=True)
class Arrival:
    """How a request came to the model."""

    waited: float = 0  # seconds in the queue
    tokenised: float = 0  # seconds before that
    shipped: bool = False  # it has only the app's own text, so it may share a run with other visitors


class Lab:
    ledger: Ledger
    _listing: Listing

    def __init__(self, backend: Backend, clock: Callable[[], float] | None = time.time) -> None:
        """With no clock, time moves only when it is skipped."""
        self.backend, self.clock = backend, clock
        self.owner = secrets.token_hex(16)
        self.skipped = 0.0
        self.block_size = 16
        self.capacity: int | None = None  # in tokens; None is the whole store
        self._history, self._clearings = History(), 0
        # A request is usually the one just previewed. Each lab has its own memory of that, so timing tells nothing.
        self.render = lru_cache(1)(backend.render)
        self.clear()

    @property
    def history(self) -> list[Record]:
        return self._history.records

    def now(self, seconds_ago: float = 0) -> float:
        return self.skipped + (self.clock() - seconds_ago if self.clock else 0)

    def preview(self, prompt: Prompt, rules: Rules) -> Record:
        """What `run` would read, write and cost. It calls no model and changes nothing."""
        with self.backend.lock:
            return self._plan(
                rules, self._lookup(prompt, rules, self.backend.chain(prompt, self.block_size), self.now())
            )

    def run(
        self,
        prompt: Prompt,
        rules: Rules,
        sampling: Sampling,
        arrival: Arrival = Arrival(),
        observe: Callable[[Prefilled], None] = lambda event: None,
    ) -> Generator[Record, None, None]:
        """Yields the record as it grows."""
        backend, runner, start = self.backend, self.backend.loaded(), time.perf_counter()
        queued, sampling = start - arrival.waited, backend.fitted(sampling, prompt)
        age = min(arrival.waited + arrival.tokenised, start - backend.ready_since)  # a download is no lifetime
        with backend.lock:
            chain = backend.chain(prompt, self.block_size)
            lookup = self._lookup(prompt, rules, chain, self.now(age))
            record = self._plan(rules, lookup)
            same_work = (prompt.text, prompt.request.salt, record.plan.read, sampling)
            shared = backend.shared_runs.find(same_work, self.owner, queued) if arrival.shipped else None
            lease = self._lease(record, chain, lookup.now, arrival.shipped, adopt=shared is not None)
        try:
            job = Job(prompt.tokens.tolist(), lease.read_slots, lease.write_positions, lease.write_slots, sampling)
            if shared and not lease.write_slots:
                events, record = follow(shared, self.owner, partial(runner.run, job)), replace(record, shared=True)
            else:
                events = (
                    backend.shared_runs.lead(same_work, self.owner, runner.run(job))
                    if arrival.shipped
                    else runner.run(job)
                )
            looking_up, decode = 0 if record.shared else time.perf_counter() - start, backend.decoder()
            yield (record := replace(record, stage="prefill"))
            with closing(events):
                for event in events:
                    since_queued = time.perf_counter() - queued
                    match event:
                        case Progress():
                            record = replace(record, progress=event)
                        case Prefilled(_, seconds, copying, transfer):
                            observe(event)
                            wait = max(since_queued - looking_up - seconds - transfer, 0)
                            timing = Timing(wait, looking_up + seconds, looking_up + copying, transfer=transfer)
                            record = replace(record, stage="decode", progress=None, timing=timing)
                            record = self._commit(record, lookup, chain, lease)
                        case Token(token, seconds):
                            record = record.with_token(seconds, arrival.tokenised + since_queued)
                            record = self._history.update(
                                record.answering(record.answer + decode(token), sampling.stop)
                            )
                    if record.stop_sequence:
                        break
                    yield record
            cut_off = record.output_tokens == sampling.max_tokens and not record.stop_sequence
            record = replace(record, stage="length" if cut_off else "ended")
        finally:
            with backend.lock:
                backend.index.release(lease)
            if record.timing:
                self._history.update(replace(record, stage="stopped") if record.stage == "decode" else record)
        yield record

    @contextmanager
    def borrow(self, record: Record) -> Iterator[list[int]]:
        """Pins the longest prefix that a request stored, and gives its slots."""
        index, length = self.backend.index, max(record.plan.keeps, default=0)
        chain = self.backend.chain(record.prompt, record.block_size)
        with self.backend.lock:
            if not length or not index.covers(self.owner, chain, length):
                raise Refusal("The store has no room for this experiment.")
            lease = index.lease(self.owner, chain, length, [length], self._room())
        try:
            yield lease.read_slots
        finally:
            with self.backend.lock:
                index.release(lease)

    def checkpoint(self) -> Callable[[], None]:
        """Returns a function that makes the cache forget the requests sent from now on."""
        ledger, listing, first = deepcopy(self.ledger), deepcopy(self._listing), self._history.next_number

        def forget() -> None:
            with self.backend.lock:
                self.ledger, self._listing = ledger, listing
                for record in self.history:
                    if record.number >= first:
                        self._history.update(replace(record, clearings=-1))

        return forget

    def stored(self) -> list[StoredPrefix]:
        with self.backend.lock:
            return self._listing.readable(self.backend.index.shelf(self.owner).holds, self.now(), self.block_size)

    def skip(self, seconds: float) -> None:
        self.skipped += seconds

    def expire(self) -> None:
        """Frees the blocks whose time is up."""
        with self.backend.lock:
            self.backend.index.expire(self.owner, self.now())

    def clear(self) -> None:
        """Empties the cache, and keeps the history."""
        with self.backend.lock:
            self.ledger, self._listing = Ledger(), Listing()
            self._clearings += 1
            self.backend.index.clear(self.owner)

    def resize(self, block_size: int, capacity: int | None) -> None:
        with self.backend.lock:
            if block_size != self.block_size:
                self.clear()  # every key changes with the block size
            self.block_size, self.capacity = block_size, capacity
            self.backend.index.shrink(self.owner, self._room())

    def _room(self) -> int:
        return min(self.capacity or 2**31, self.backend.index.slots or 2**31)

    def _lookup(self, prompt: Prompt, rules: Rules, chain: Chain, now: float) -> Lookup:
        in_memory = partial(self.backend.index.covers, self.owner, chain)
        return Lookup(self.ledger, prompt, rules.scope, now, in_memory, self._room())

    def _plan(self, rules: Rules, lookup: Lookup) -> Record:
        rules = rules.on_blocks(self.block_size)
        rules.check(lookup.prompt)
        number, plan = self._history.next_number, rules.plan(lookup)
        earlier = [record for record in self.history if record.clearings == self._clearings]
        cause = diagnose(Attempt(number, lookup.prompt, rules, plan), lookup, earlier)
        running = self._history.total(rules) + rules.cost(plan)
        return Record(number, lookup.prompt, rules, plan, cause, lookup.now, self._clearings, self.block_size, running)

    def _lease(self, record: Record, chain: Chain, now: float, shipped: bool, adopt: bool) -> Lease:
        index, plan = self.backend.index, record.plan
        index.expire(self.owner, now)
        public = plan.total if shipped else self.backend.public_length(record.prompt)
        return index.lease(self.owner, chain, plan.read, plan.keeps, self._room(), public, adopt)

    def _commit(self, record: Record, lookup: Lookup, chain: Chain, lease: Lease) -> Record:
        with self.backend.lock:
            record = self._history.add(record)
            if lookup.ledger is self.ledger:  # or else the visitor cleared it meanwhile
                expiries = lookup.commit(record.plan, record.rules.visible_from(self.now()))
                self.backend.index.publish(lease, expiries)
                self._listing.add(record, chain, expiries)
            return record
