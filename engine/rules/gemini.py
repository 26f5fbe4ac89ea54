"""Gemini's two caches: the implicit one at its best, and cache objects with a storage fee."""

from typing import Any

from ..errors import Refusal
from ..prompt import Prompt
from .automatic import Automatic
from .base import Rules
from .ledger import Lookup, Plan
from .usage import gemini_usage


class GeminiImplicit(Automatic):
    def plan(self, lookup: Lookup) -> Plan:
        total = len(lookup.prompt)
        ends = [end for end in self.write_points(lookup.prompt) if end >= self.minimum]
        requests = {length for length in lookup.ledger.request_lengths if length < total} if self.tail else set()
        live = lookup.live({*ends, *requests, *(length - self.tail for length in requests if length > self.tail)})
        previous = max(requests & live.keys(), default=0)
        # A turn that adds too little pays again for the tail of the request that it continues.
        limit = previous - self.tail if previous and total - previous < self.tail else total
        return self.plan_over(lookup, ends, [end for end in live if end <= limit])

    def write_points(self, prompt: Prompt) -> list[int]:
        total = len(prompt)
        return sorted({*super().write_points(prompt), *prompt.part_ends, total, max(total - self.tail, 1)})

    def usage(self, plan: Plan, output_tokens: int) -> dict[str, Any]:
        return gemini_usage(plan, output_tokens)


class GeminiExplicit(Rules):
    """The text up to the last marker is a cache object. A request that finds none alive first creates it."""

    uses_markers = True

    def plan(self, lookup: Lookup) -> Plan:
        prompt = lookup.prompt
        if not (points := self.write_points(prompt)):
            return Plan(len(prompt))
        [end] = points
        if lookup.live(points):
            return Plan(len(prompt), end, keeps={end: 0})
        lifetime = [part.marker for part in prompt.request.parts if part.marker][-1]
        read_back = 0 if prompt.request.prewarm else end
        return Plan(len(prompt), 0, {lifetime: end}, {end: lifetime}, end * lifetime / 3600, read_back)

    def renewal(self, lifetime: float) -> float:
        return 0  # its end is fixed when it is created

    def check(self, prompt: Prompt) -> None:
        for end in self.write_points(prompt):
            if end < self.minimum:
                raise Refusal(f"Gemini refuses to create a cache of {end:,} tokens: the minimum is {self.minimum:,}.")

    def write_points(self, prompt: Prompt) -> list[int]:
        return [end for part, end in zip(prompt.request.parts, prompt.part_ends, strict=True) if part.marker][-1:]

    def usage(self, plan: Plan, output_tokens: int) -> dict[str, Any]:
        usage = gemini_usage(plan, output_tokens)
        return {"caches.create": {"totalTokenCount": plan.written}, "generateContent": usage} if plan.written else usage
