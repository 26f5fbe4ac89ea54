"""One visitor's lab. It plans a request by the rules, runs exactly that plan, and records the result."""

import secrets
import time
from bisect import bisect_left
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from math import inf

from tokenizers.decoders import DecodeStream

from .backend import Backend
from .causes import Attempt, diagnose
from .errors import Refusal
from .model.job import Job, Prefilled, Progress, Sampling, Token
from .prompt import Prompt
from .record import Record, Timing
from .rules import Cost, Ledger, Lookup, Rules
from .store import Chain, Key

MAX_RECORDS = 100
MAX_RECORDED_TOKENS = 200_000


@dataclass(frozen=True)
class StoredPrefix:
    number: int  # of the request that wrote it
    tokens: int
    expires: float
    keys: tuple[Key, ...]


class Lab:
    def __init__(self, backend: Backend, clock: Callable[[], float] = time.time) -> None:
        self.backend, self.clock = backend, clock
        self.owner = secrets.token_hex(8)
        self.skipped = 0.0
        self.block_size = 16
        self.capacity: int | None = None  # in tokens; None is the whole store
        self.history: list[Record] = []
        self._totals: dict[str, Cost] = {}
        self._clearings = 0
        self.clear()

    def now(self) -> float:
        return self.clock() + self.skipped

    def preview(self, prompt: Prompt, rules: Rules) -> Record:
        """What `run` would read, write and cost. It calls no model and changes nothing."""
        chain = self.backend.chain(prompt, self.block_size)
        with self.backend.lock:
            return self._plan(rules, self._lookup(prompt, rules, chain, self.now()))

    def run(
        self,
        prompt: Prompt,
        rules: Rules,
        sampling: Sampling,
        waited: float = 0,
        elapsed: float = 0,
        observe: Callable[[Prefilled], None] = lambda event: None,
    ) -> Generator[Record, None, None]:
        """Yields the record as it grows. The request arrived `elapsed` seconds ago, and queued for `waited`."""
        backend, start = self.backend, time.perf_counter()
        if not (backend.runner and backend.template and backend.checkpoint):
            raise Refusal(backend.status.message)
        sampling = replace(sampling, max_tokens=min(sampling.max_tokens, backend.checkpoint.context - len(prompt)))
        with backend.lock:
            chain = backend.chain(prompt, self.block_size)
            lookup = self._lookup(prompt, rules, chain, self.now() - elapsed)
            record = self._plan(rules, lookup)
            backend.index.expire(self.owner, lookup.now)
            plan, public = record.plan, backend.public_length(prompt)
            lease = backend.index.lease(self.owner, chain, plan.read, plan.keeps, self._room(), public)
        try:
            job = Job(prompt.tokens.tolist(), lease.read_slots, lease.write_positions, lease.write_slots, sampling)
            looking_up, text = time.perf_counter() - start, DecodeStream(skip_special_tokens=True)
            yield (record := replace(record, stage="prefill", computed=record.plan.read))
            with closing(backend.runner.run(job)) as events:
                for event in events:
                    match event:
                        case Progress(done):
                            record = replace(record, computed=done)
                        case Prefilled(_, seconds, copying):
                            observe(event)
                            timing = Timing(waited, looking_up + seconds, looking_up + copying)
                            with backend.lock:
                                if lookup.ledger is self.ledger:  # or else the visitor cleared it meanwhile
                                    expiries = lookup.commit(plan, rules.visible_from(self.now()))
                                    backend.index.publish(lease, expiries)
                                    self._list(record, chain, expiries)
                                record = self._add(replace(record, computed=len(prompt), timing=timing))
                        case Token(token, seconds):
                            if record.output_tokens:
                                timing = replace(timing, decode=timing.decode + seconds)
                            else:
                                timing = replace(timing, first_token=elapsed + time.perf_counter() - start)
                            answer = record.answer + (text.step(backend.template.tokenizer, token) or "")
                            record = replace(record, timing=timing, output_tokens=record.output_tokens + 1)
                            record = self._update(record.answering(answer, sampling.stop))
                    if record.stop_sequence:
                        break
                    yield record
            cut_off = record.output_tokens == sampling.max_tokens and not record.stop_sequence
            record = replace(record, stage="length" if cut_off else "ended")
        finally:
            with backend.lock:
                backend.index.release(lease)
            if record.timing:
                self._update(replace(record, stage="stopped") if record.stage == "decode" else record)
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

    def stored(self) -> list[StoredPrefix]:
        """The prefixes that can still be read, newest first, each cut to what eviction has left."""
        with self.backend.lock:
            holds, now = self.backend.index.shelf(self.owner).holds, self.now()
            found: dict[tuple[Key, float], StoredPrefix] = {}
            for prefix in reversed(self._prefixes.values()):
                count = bisect_left(prefix.keys, True, key=lambda key: key not in holds)
                whole = count == len(prefix.keys)
                if prefix.expires > now and (whole or (count and prefix.expires == inf)):
                    tokens = prefix.tokens if whole else count * self.block_size
                    found.setdefault((prefix.keys[count - 1], prefix.expires), replace(prefix, tokens=tokens))
            return list(found.values())

    def skip(self, seconds: float) -> None:
        self.skipped += seconds

    def expire(self) -> None:
        """Frees the blocks whose time is up."""
        with self.backend.lock:
            self.backend.index.expire(self.owner, self.now())

    def clear(self) -> None:
        """Empties the cache, and keeps the history."""
        with self.backend.lock:
            self.ledger = Ledger()
            self._prefixes: dict[tuple[str, Key], StoredPrefix] = {}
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
        number, plan = self._next_number(), rules.plan(lookup)
        earlier = [record for record in self.history if record.clearings == self._clearings]
        cause = diagnose(Attempt(number, lookup.prompt, rules, plan), lookup, earlier)
        running = self._total(rules) + rules.cost(plan)
        return Record(number, lookup.prompt, rules, plan, cause, lookup.now, self._clearings, self.block_size, running)

    def _total(self, rules: Rules) -> Cost:
        return self._totals.get(rules.name, Cost())

    def _next_number(self) -> int:
        return self.history[-1].number + 1 if self.history else 1

    def _list(self, record: Record, chain: Chain, expiries: dict[int, float]) -> None:
        for length in sorted(expiries)[None if record.rules.uses_markers else -1 :]:
            keys = tuple(block.key for block in chain.upto(length))
            old = self._prefixes.pop((record.rules.scope, keys[-1]), None)
            number = old.number if old and length <= record.plan.read else record.number
            self._prefixes[record.rules.scope, keys[-1]] = StoredPrefix(number, length, expiries[length], keys)
        self._prefixes = dict(list(self._prefixes.items())[-MAX_RECORDS:])

    def _add(self, record: Record) -> Record:
        running = self._totals[record.rules.name] = self._total(record.rules) + record.cost
        history = [*self.history, replace(record, number=self._next_number(), stage="decode", running=running)]
        while len(history) > MAX_RECORDS or sum(len(old.prompt) for old in history) > MAX_RECORDED_TOKENS:
            del history[0]
        self.history = history
        return history[-1]

    def _update(self, record: Record) -> Record:
        self.history = [record if old.number == record.number else old for old in self.history]
        return record
