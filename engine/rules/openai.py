"""OpenAI from GPT-5.6 on: breakpoints, with writes for 30 minutes or 12 hours in any order."""

from typing import Any

from ..prompt import Prompt
from .base import Rules
from .ledger import Lookup, Plan
from .usage import chat_usage

MAX_WRITES = 4
FIRST_MARKERS, LAST_MARKERS, EARLIER_MESSAGES = 2, 50, 20  # where a look-up tries
RENEWAL = 1800  # what a read adds, whatever the entry's own lifetime


class OpenAI(Rules):
    uses_markers = True

    def plan(self, lookup: Lookup) -> Plan:
        prompt = lookup.prompt
        points = {end: lifetime for end, lifetime in _writes(prompt).items() if end >= self.minimum}
        live = lookup.live(_boundaries(prompt))
        read = found = max(live, default=0)
        keeps = {found: self.renewal(live[found].lifetime)} if found else {}
        writes: dict[float, int] = {}
        done = 0
        # Each token is billed once, at the longest lifetime that covers it.
        for lifetime in sorted(set(points.values()), reverse=True):
            paid = max([done, *(end for end, entry in live.items() if entry.lifetime >= lifetime)])
            ends = [end for end in points if points[end] == lifetime]
            if max(ends) > paid:
                writes[lifetime], done = max(ends) - paid, max(ends)
                read -= max(min(found, done) - paid, 0)  # raising a lifetime is a write, and not a read
            keeps |= {end: lifetime if end <= done else self.renewal(lifetime) for end in ends}
        return Plan(len(prompt), read, writes, keeps)

    def renewal(self, lifetime: float) -> float:
        return min(lifetime, RENEWAL)

    def write_points(self, prompt: Prompt) -> list[int]:
        return sorted(_writes(prompt))

    def usage(self, plan: Plan, output_tokens: int) -> dict[str, Any]:
        return chat_usage(plan, output_tokens, bills_writes=True)


def _markers(prompt: Prompt) -> list[tuple[int, int]]:
    parts = zip(prompt.request.parts, prompt.part_ends, strict=True)
    return [(end, part.marker) for part, end in parts if part.marker and part.kind != "tool"]


def _message_ends(prompt: Prompt) -> list[int]:
    """Where the implicit breakpoint can go: after the opening instructions, a user message, or a run of results."""
    parts, opening = prompt.request.parts, prompt.request.first_part("messages")
    ends = [prompt.part_ends[opening - 1]] if opening and parts[opening - 1].kind != "tool" else []
    for part, following, end in zip(parts, [*parts[1:], None], prompt.part_ends, strict=True):
        within_run = part.kind == "tool_result" and following is not None and following.kind == "tool_result"
        if part.role == "user" and part.ends_message and not within_run:
            ends.append(end)
    return ends


def _writes(prompt: Prompt) -> dict[int, int]:
    implicit, ends = prompt.request.automatic, _message_ends(prompt)
    if implicit and ends:
        return {ends[-1]: implicit, **dict(_markers(prompt)[1 - MAX_WRITES :])}
    return dict(_markers(prompt)[-MAX_WRITES:])


def _boundaries(prompt: Prompt) -> list[int]:
    markers = [end for end, _ in _markers(prompt)]
    boundaries = markers[:FIRST_MARKERS] + markers[-LAST_MARKERS:]
    if prompt.request.automatic:
        ends, opening = _message_ends(prompt), prompt.tokens_before(prompt.request.first_part("messages"))
        boundaries += ends[-EARLIER_MESSAGES - 1 :] + [end for end in ends if end == opening]
    return boundaries
