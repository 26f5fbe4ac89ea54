"""Free room in the pool. A slot holds one token's K and V, so blocks can have any size."""

import numpy as np


class FreeSlots:
    def __init__(self, count: int) -> None:
        self._flags = bytearray(b"\1" * count)
        self._free = np.frombuffer(self._flags, dtype=bool)  # the same memory, for bulk updates
        self.count = count

    def take(self, count: int) -> list[int]:
        """Takes neighbours if it can, since the model reads those without copying them."""
        start = self._flags.find(b"\1" * count)
        slots = np.arange(start, start + count) if start >= 0 else np.flatnonzero(self._free)[:count]
        self._free[slots] = False
        self.count -= count
        return [*slots.tolist()]

    def give_back(self, slots: list[int]) -> None:
        self._free[slots] = True
        self.count += len(slots)
