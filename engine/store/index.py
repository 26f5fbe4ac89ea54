"""Which blocks are stored, for whom, and in which slots.

A request takes a lease, which pins what it reads and reserves slots for what it writes. Once the
model has filled those it publishes the lease, and in any case it releases it.
"""

from collections import OrderedDict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import takewhile

from .blocks import Block, Chain, Key
from .slots import FreeSlots


@dataclass(eq=False)
class Copy:
    """One block's K and V in the pool. Its slots are freed when nothing refers to it."""

    key: Key
    slots: list[int]
    public: bool
    references: int = 1


@dataclass
class Hold:
    """An owner's claim on a block."""

    copy: Copy
    until: float


@dataclass
class Shelf:
    """The blocks of one owner, least recently used first. An owner can hit no others."""

    holds: OrderedDict[Key, Hold] = field(default_factory=OrderedDict)
    tokens: int = 0
    private_tokens: int = 0

    def count(self, copy: Copy, sign: int) -> None:
        self.tokens += sign * len(copy.slots)
        self.private_tokens += 0 if copy.public else sign * len(copy.slots)


@dataclass(eq=False)
class Lease:
    owner: str
    blocks: list[Block]  # what the owner holds after publishing
    copies: dict[Key, Copy]  # pinned until release
    read_slots: list[int]
    write_start: int = 0  # the position of the token that goes to the first write slot
    write_slots: list[int] = field(default_factory=list)


class BlockIndex:
    """Not thread-safe: the caller holds a lock."""

    def __init__(self, slots: int) -> None:
        self.slots = slots
        self.free = FreeSlots(slots)
        self._shelves: dict[str, Shelf] = {}
        self._public: dict[Key, Copy] = {}
        self._leases: set[Lease] = set()

    def shelf(self, owner: str) -> Shelf:
        return self._shelves.get(owner) or Shelf()

    def covers(self, owner: str, chain: Chain, length: int) -> bool:
        """Whether the owner has the first `length` tokens. A held block's parents are held too."""
        holds, last = self.shelf(owner).holds, (length - 1) // chain.block_size
        if last < len(chain.whole) and chain.whole[last].key in holds:
            return True
        return length % chain.block_size > 0 and chain.upto(length)[-1].key in holds

    def lease(self, owner: str, chain: Chain, read: int, keep: int, capacity: int, public: int = 0) -> Lease:
        """Pins the first `read` tokens, and makes room to keep the first `keep`, or as many as fit.

        Blocks within the first `public` tokens are kept once for all owners. Others are not, since
        sharing memory changes timing, and timing would tell one visitor what another had typed.
        """
        shelf = self._shelves.setdefault(owner, Shelf())
        sources = self._covering(shelf, chain, read)
        blocks = self._covering(shelf, chain, max(read, keep))
        held = list(takewhile(lambda block: block.key in shelf.holds, blocks))
        copies = {block.key: shelf.holds[block.key].copy for block in sources + held}
        for copy in copies.values():
            copy.references += 1
        read_slots = [slot for block in sources for slot in copies[block.key].slots][:read]
        lease = Lease(owner, held, copies, read_slots, write_start=held[-1].end if held else 0)
        self._leases.add(lease)

        wanted = [block for block in blocks[len(held) :] if block.end <= capacity]
        room = self._make_room(owner, sum(block.size for block in wanted), capacity)
        new = [block for block in wanted if block.end - lease.write_start <= room]
        lease.write_slots = self.free.take(sum(block.size for block in new))
        for block in new:
            slots = lease.write_slots[block.start - lease.write_start : block.end - lease.write_start]
            lease.copies[block.key] = Copy(block.key, slots, public=block.end <= public)
        lease.blocks += new
        return lease

    def publish(self, lease: Lease, expiries: Mapping[int, float]) -> None:
        """Makes the leased blocks the owner's newest. `expiries` maps prefix lengths to times."""
        shelf = self._shelves.setdefault(lease.owner, Shelf())
        lengths, until = sorted(expiries), float("-inf")
        for block in reversed(lease.blocks):  # so that tails are evicted before heads
            while lengths and lengths[-1] > block.start:
                until = max(until, expiries[lengths.pop()])
            if block.key not in shelf.holds:
                copy = lease.copies[block.key]
                copy = self._public.setdefault(block.key, copy) if copy.public else copy
                copy.references += 1
                shelf.holds[block.key] = Hold(copy, until)
                shelf.count(copy, +1)
            hold = shelf.holds[block.key]
            hold.until = max(hold.until, until)
            shelf.holds.move_to_end(block.key)

    def release(self, lease: Lease) -> None:
        self._leases.remove(lease)
        for copy in lease.copies.values():
            self._unreference(copy)

    def expire(self, owner: str, now: float) -> None:
        shelf = self.shelf(owner)
        self._drop(shelf, [key for key, hold in shelf.holds.items() if hold.until <= now])

    def clear(self, owner: str) -> None:
        shelf = self._shelves.pop(owner, Shelf())
        self._drop(shelf, list(shelf.holds))

    def shrink(self, owner: str, capacity: int) -> None:
        while self.shelf(owner).tokens > capacity and self._evict([owner]):
            pass

    @staticmethod
    def _covering(shelf: Shelf, chain: Chain, length: int) -> list[Block]:
        """The blocks up to `length`, with a held whole block in place of a short one."""
        blocks = chain.upto(length)
        whole = chain.whole[: len(blocks)]
        return whole if blocks and len(whole) == len(blocks) and whole[-1].key in shelf.holds else blocks

    def _make_room(self, owner: str, tokens: int, capacity: int) -> int:
        self.shrink(owner, capacity - tokens)
        while self.free.count < tokens:
            # Whoever takes the most memory gives way, so nobody can flush everyone else.
            shelves = self._shelves
            if not self._evict(sorted(shelves, key=lambda name: -shelves[name].private_tokens)):
                break
        return self.free.count

    def _evict(self, owners: Iterable[str]) -> bool:
        """Drops the least recently used unpinned block of the first owner that has one."""
        for owner in owners:
            shelf = self._shelves[owner]
            pinned = [lease.copies for lease in self._leases if lease.owner == owner]
            for key in shelf.holds:
                if not any(key in copies for copies in pinned):
                    self._drop(shelf, [key])
                    return True
        return False

    def _drop(self, shelf: Shelf, keys: list[Key]) -> None:
        for key in keys:
            copy = shelf.holds.pop(key).copy
            shelf.count(copy, -1)
            self._unreference(copy)

    def _unreference(self, copy: Copy) -> None:
        copy.references -= 1
        if copy.references == 0:
            self.free.give_back(copy.slots)
            if self._public.get(copy.key) is copy:
                del self._public[copy.key]
