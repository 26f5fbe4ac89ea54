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

    @property
    def written(self) -> int:
        return sum(self.writes.values())

    @property
    def uncached(self) -> int:
        return self.total - self.read - self.written


class Ledger:
    """Expired entries stay until newer ones push them out, so that a miss can name its cause."""

    def __init__(self, max_entries: int = 50_000) -> None:
        self.entries: OrderedDict[bytes, Entry] = OrderedDict()
        self.max_entries = max_entries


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
        digest = sha256(json.dumps([self.scope, self.prompt.request.salt]).encode())
        keys, done = {}, 0
        for length in sorted(lengths):
            digest.update(self.prompt.tokens[done:length])
            keys[length], done = digest.digest(), length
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
        while len(entries) > self.ledger.max_entries:
            entries.popitem(last=False)
        return expiries
