"""Which prefixes one tenant has stored, and until when."""

import json
from collections import OrderedDict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Literal

from ..prompt import Prompt

State = Literal["live", "expired", "evicted", "parallel"]


@dataclass(frozen=True)
class Entry:
    lifetime: float
    expires: float
    visible: float  # requests that arrived before this time cannot read it


@dataclass(frozen=True)
class Plan:
    """What a request reads, writes and leaves uncached. The bill and the model both follow it."""

    total: int
    read: int = 0
    writes: dict[float, int] = field(default_factory=dict)  # lifetime -> tokens billed as written
    keeps: dict[int, float] = field(default_factory=dict)  # prefix length -> lifetime, to store or renew
    token_hours: float = 0  # of storage that is billed
    read_back: int = 0  # written tokens that the same request also pays to read

    @property
    def written(self) -> int:
        return sum(self.writes.values())

    @property
    def uncached(self) -> int:
        return self.total - self.read - self.written

    def contradicted_by(self, read: int, total: int) -> bool:
        """A server reports under half the planned share. It has its own tokenizer, so only shares compare."""
        return read / total < self.read / self.total / 2


class Ledger:
    """Expired entries stay until newer ones push them out, so that a miss can name its cause."""

    def __init__(self, max_entries: int = 33_000) -> None:
        self.entries: OrderedDict[bytes, Entry] = OrderedDict()
        self.max_entries = max_entries
        self.request_lengths: set[int] = set()


@dataclass(frozen=True)
class Lookup:
    """The ledger as one prompt finds it at one moment. Only `commit` changes anything."""

    ledger: Ledger
    prompt: Prompt
    scope: str
    now: float
    in_memory: Callable[[int], bool] = lambda length: True  # are this prefix's K and V still held?
    capacity: float = float("inf")  # how many tokens memory can hold

    def keys(self, lengths: Iterable[int]) -> dict[int, bytes]:
        """The key of each prefix, shortest first."""
        request = self.prompt.request
        digest = sha256(json.dumps([self.scope, request.salt]).encode())
        settings = [(self.prompt.tokens_before(request.first_part(s.level)), s) for s in request.settings]
        keys, done = {}, 0
        for length in sorted(set(lengths)):
            digest.update(self.prompt.tokens[done:length])
            # A setting belongs to the key of every prefix that reaches into its level.
            reached = "".join(f"{s.name}={s.value}\n" for start, s in settings if start < length)
            keys[length], done = digest.digest() + (sha256(reached.encode()).digest() if reached else b""), length
        return keys

    def known(self, lengths: Iterable[int]) -> dict[int, Entry]:
        entries = self.ledger.entries
        return {length: entries[key] for length, key in self.keys(lengths).items() if key in entries}

    def state(self, length: int, entry: Entry) -> State:
        if entry.expires <= self.now:
            return "expired"
        if entry.visible > self.now:
            return "parallel"
        return "live" if self.in_memory(length) else "evicted"

    def live(self, lengths: Iterable[int]) -> dict[int, Entry]:
        known = self.known(lengths).items()
        return {length: entry for length, entry in known if self.state(length, entry) == "live"}

    def commit(self, plan: Plan, visible: float) -> dict[int, float]:
        """Stores or renews the plan's entries, and returns the expiry of each."""
        entries, expiries = self.ledger.entries, {}
        for length, key in reversed(self.keys(plan.keeps).items()):
            entry = Entry(plan.keeps[length], self.now + plan.keeps[length], visible)
            old = entries.pop(key, None)
            if old and self.state(length, old) in ("live", "parallel"):
                entry = Entry(
                    max(old.lifetime, entry.lifetime), max(old.expires, entry.expires), min(old.visible, visible)
                )
            entries[key], expiries[length] = entry, entry.expires
        self.ledger.request_lengths.add(plan.total)
        while len(entries) > self.ledger.max_entries:
            entries.popitem(last=False)
        return expiries
