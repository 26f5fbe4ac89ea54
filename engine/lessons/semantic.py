"""A semantic cache: it stores answers, and returns one when a new question sounds like an old one."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from ..draft import SemanticSettings

MAX_ANSWERS = 200


@dataclass(frozen=True)
class StoredAnswer:
    vector: np.ndarray
    question: str
    answer: str
    tenant: str
    time: float


class SemanticCache:
    def __init__(self) -> None:
        self.answers: deque[StoredAnswer] = deque(maxlen=MAX_ANSWERS)

    def nearest(
        self, vector: np.ndarray, tenant: str, now: float, settings: SemanticSettings
    ) -> tuple[StoredAnswer | None, float]:
        """The most similar question that this tenant may see, and its cosine. The threshold is the caller's."""
        allowed = [
            stored
            for stored in self.answers
            if (stored.tenant == tenant or not settings.tenant_filter)
            and (settings.lifetime is None or now < stored.time + settings.lifetime)
        ]
        best = max(allowed, key=lambda stored: float(stored.vector @ vector), default=None)
        return best, float(best.vector @ vector) if best else 0
