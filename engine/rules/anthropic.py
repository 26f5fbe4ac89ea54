"""Anthropic's Messages API: entries exist only where a request put a marker."""

from collections import Counter
from typing import Any

from ..prompt import Prompt
from .base import Rules
from .ledger import Lookup, Plan

FIVE_MINUTES, ONE_HOUR = 300, 3600


class Anthropic(Rules):
    uses_markers = True

    def plan(self, lookup: Lookup) -> Plan:
        prompt = lookup.prompt
        markers = {end: lifetime for end, lifetime in _markers(prompt).items() if end >= self.minimum}
        live = lookup.live(markers)
        read = max(live, default=0)
        writes: Counter[float] = Counter()
        keeps, done = {end: entry.lifetime for end, entry in live.items()}, read
        for end, lifetime in markers.items():
            if end > read:
                writes[lifetime] += end - done
                keeps[end], done = lifetime, end
        return Plan(len(prompt), read, dict(writes), keeps)

    def write_points(self, prompt: Prompt) -> list[int]:
        return list(_markers(prompt))

    def usage(self, plan: Plan, output_tokens: int) -> dict[str, Any]:
        hour = plan.writes.get(ONE_HOUR, 0)
        return {
            "input_tokens": plan.uncached,  # unlike other providers', this leaves out the cached tokens
            "cache_creation_input_tokens": plan.written,
            "cache_read_input_tokens": plan.read,
            "cache_creation": {"ephemeral_5m_input_tokens": plan.written - hour, "ephemeral_1h_input_tokens": hour},
            "output_tokens": output_tokens,
        }


def _markers(prompt: Prompt) -> dict[int, int]:
    return {end: part.marker for part, end in zip(prompt.request.parts, prompt.part_ends, strict=True) if part.marker}
