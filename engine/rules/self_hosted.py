"""vLLM's automatic prefix caching: every whole block is stored, and stays until it is evicted."""

from dataclasses import replace
from math import inf
from typing import Any, Self

from ..prompt import Prompt
from .base import Rules
from .ledger import Lookup, Plan


class SelfHosted(Rules):
    waits_for_response = False

    def plan(self, lookup: Lookup) -> Plan:
        total = len(lookup.prompt)
        ends = [end for end in self.write_points(lookup.prompt) if end <= lookup.capacity]
        live = lookup.live(ends)
        # The last token always runs, since its logits are not stored.
        read = max((end for end in live if end < total), default=0)
        written = max(ends, default=0) - max(live, default=0)
        return Plan(total, read, {inf: written} if written else {}, dict.fromkeys(ends, inf))

    def write_points(self, prompt: Prompt) -> list[int]:
        return list(range(self.step, len(prompt) + 1, self.step))

    def on_blocks(self, block_size: int) -> Self:
        return replace(self, step=block_size)

    def usage(self, plan: Plan, output_tokens: int) -> dict[str, Any]:
        return {
            "prompt_tokens": plan.total,
            "completion_tokens": output_tokens,
            "total_tokens": plan.total + output_tokens,
            "prompt_tokens_details": {"cached_tokens": plan.read},
        }
