"""Anthropic's Messages API: entries exist only where a request put a marker."""

from collections import Counter
from itertools import pairwise
from typing import Any

from ..errors import Refusal
from ..prompt import Prompt
from .base import Rules
from .ledger import Lookup, Plan
from .usage import messages_usage

MAX_MARKERS = 4
LOOK_BACK = 20  # positions, counting the marker's own


class Anthropic(Rules):
    uses_markers = True

    def plan(self, lookup: Lookup) -> Plan:
        prompt = lookup.prompt
        markers = {end: lifetime for end, lifetime in _markers(prompt).items() if end >= self.minimum}
        live = lookup.live(end for marker in markers for end in _reach(prompt, marker))
        read = max(live, default=0)
        keeps = {read: live[read].lifetime} if read else {}
        writes: Counter[float] = Counter()
        for end, lifetime in markers.items():
            if end > read:
                writes[lifetime] += end - max(keeps, default=0)
                keeps[end] = lifetime
            else:
                # A marker within what was read costs nothing, so it gets no more time than was paid for.
                keeps[end] = live[end].lifetime if end in live else min(lifetime, live[read].lifetime)
        return Plan(len(prompt), read, dict(writes), keeps)

    def check(self, prompt: Prompt) -> None:
        request = prompt.request
        lifetimes = [part.marker for part in request.parts if part.marker]
        last = request.parts[-1].marker
        if request.automatic and last not in (None, request.automatic):
            raise Refusal("The automatic marker and the last block's own marker ask for different lifetimes.")
        lifetimes += [request.automatic] if request.automatic and not last else []
        if len(lifetimes) > MAX_MARKERS:
            raise Refusal(
                f"Anthropic allows {MAX_MARKERS} markers, the automatic one included. Found {len(lifetimes)}."
            )
        if any(earlier < later for earlier, later in pairwise(lifetimes)):
            raise Refusal("Anthropic needs every 1-hour marker to come before every 5-minute one.")

    def write_points(self, prompt: Prompt) -> list[int]:
        return list(_markers(prompt))

    def usage(self, plan: Plan, output_tokens: int) -> dict[str, Any]:
        return messages_usage(plan, output_tokens)


def _markers(prompt: Prompt) -> dict[int, int]:
    """Prefix length -> lifetime. The automatic marker goes on the last block that is not empty."""
    parts = list(zip(prompt.request.parts, prompt.part_ends, strict=True))
    markers = {end: part.marker for part, end in parts if part.marker}
    filled = [end for part, end in parts if part.text]
    if prompt.request.automatic and filled:
        markers.setdefault(filled[-1], prompt.request.automatic)
    return dict(sorted(markers.items()))


def _reach(prompt: Prompt, marker: int) -> list[int]:
    """The part ends that a marker looks back on. A run of tool calls, or of their results, is one position."""
    parts, positions = prompt.request.parts, 0
    ends: list[int] = []
    for index in range(prompt.part_ends.index(marker), -1, -1):
        kind = parts[index].kind
        positions += not (ends and kind in ("tool_use", "tool_result") and kind == parts[index + 1].kind)
        if positions > LOOK_BACK:
            break
        ends.append(prompt.part_ends[index])
    return ends
