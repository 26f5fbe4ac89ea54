"""The prefixes that a lab has stored, as its page lists them."""

from bisect import bisect_left
from collections.abc import Container
from dataclasses import dataclass, replace
from math import inf

from .record import Record
from .store import Chain, Key

MAX_KEYS = 50_000


@dataclass(frozen=True)
class StoredPrefix:
    number: int  # of the request that wrote it
    tokens: int
    expires: float
    keys: tuple[Key, ...]


class Listing:
    def __init__(self) -> None:
        self._prefixes: dict[tuple[str, Key], StoredPrefix] = {}  # oldest first

    def add(self, record: Record, chain: Chain, expiries: dict[int, float]) -> None:
        """Each marker's prefix gets a line. Of the prefixes that an automatic cache stores, only the longest does."""
        for length in sorted(expiries)[None if record.rules.uses_markers else -1 :]:
            keys = tuple(block.key for block in chain.upto(length))
            old = self._prefixes.pop((record.rules.scope, keys[-1]), None)
            number = old.number if old and length <= record.plan.read else record.number
            self._prefixes[record.rules.scope, keys[-1]] = StoredPrefix(number, length, expiries[length], keys)
        while len(self._prefixes) > 100 or sum(len(prefix.keys) for prefix in self._prefixes.values()) > MAX_KEYS:
            del self._prefixes[next(iter(self._prefixes))]

    def readable(self, held: Container[Key], now: float, block_size: int) -> list[StoredPrefix]:
        """Newest first, each cut to what eviction has left of it."""
        found: dict[tuple[Key, float], StoredPrefix] = {}
        for prefix in reversed(self._prefixes.values()):
            count = bisect_left(prefix.keys, True, key=lambda key: key not in held)
            whole = count == len(prefix.keys)
            if prefix.expires > now and (whole or (count and prefix.expires == inf)):
                tokens = prefix.tokens if whole else count * block_size
                found.setdefault((prefix.keys[count - 1], prefix.expires), replace(prefix, tokens=tokens))
        return list(found.values())
