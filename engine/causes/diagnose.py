"""Names the cause of a hit or a miss, by comparing a request with the earlier ones."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

from ..prompt import Prompt, common_length
from ..rules import Lookup, Plan, Rules
from .text import Edit, classify, find_edit, related


@dataclass(frozen=True)
class Attempt:
    """A request, and what its rules made of it."""

    number: int
    prompt: Prompt
    rules: Rules
    plan: Plan


@dataclass(frozen=True)
class Change:
    """Where a request first differs from an earlier one."""

    earlier: Prompt
    number: int  # of the earlier request
    path: str
    edit: Edit
    token: int


@dataclass(frozen=True)
class Cause:
    name: str
    change: Change | None = None
    overdue: float = 0  # for `expired`: the seconds since the entry's end


def diagnose(this: Attempt, lookup: Lookup, earlier: Sequence[Attempt]) -> Cause:
    if not this.plan.keeps:
        return Cause(_why_nothing_is_cached(this))
    if cause := _unusable_entry(this, lookup):
        return cause
    shared = {other.number: common_length(this.prompt.tokens, other.prompt.tokens) for other in earlier}
    closest_first = sorted(
        earlier, key=lambda other: (not _other_cache(this, other), shared[other.number], other.number), reverse=True
    )
    for other in closest_first:
        if _alive(other, lookup) and (cause := _compare(this, other, shared[other.number])):
            return cause
    return _no_fault(this)


def _no_fault(this: Attempt) -> Cause:
    return Cause("hit" if this.plan.read else "cold")


def _why_nothing_is_cached(this: Attempt) -> str:
    points = this.rules.write_points(this.prompt)
    if not points:
        return "no-marker" if this.rules.uses_markers else "too-short"
    return "too-short" if points[-1] < this.rules.minimum else "evicted"


def _unusable_entry(this: Attempt, lookup: Lookup) -> Cause | None:
    """The ledger knows a longer prefix of this very prompt than the one that was read."""
    points = this.rules.write_points(this.prompt)
    known = lookup.known(end for end in points if this.plan.read < end < len(this.prompt))
    for end, entry in reversed(known.items()):
        if (state := lookup.state(end, entry)) != "live":
            return Cause(state, overdue=max(lookup.now - entry.expires, 0))
    return None


def _alive(other: Attempt, lookup: Lookup) -> bool:
    ends = [min(other.plan.keeps), max(other.plan.keeps)] if other.plan.keeps else []
    known = Lookup(lookup.ledger, other.prompt, other.rules.scope, lookup.now).known(ends)
    return any(entry.expires > lookup.now for entry in known.values())


def _compare(this: Attempt, other: Attempt, shared: int) -> Cause | None:
    """What kept this request from reading the other's entries. None if the two are unrelated."""
    ours, theirs = this.prompt.request.parts, other.prompt.request.parts
    # A request's last part is its question, which is meant to change.
    stable = range(min(len(ours), len(theirs)) - 1)
    index = next((i for i in stable if (ours[i].role, ours[i].text) != (theirs[i].role, theirs[i].text)), None)
    elsewhere = _other_cache(this, other)
    if index is None:
        reusable = max((end for end in other.plan.keeps if end <= shared), default=0)
        if reusable > this.plan.read and elsewhere:
            return Cause(elsewhere)
        return None if elsewhere else _no_fault(this)

    old, new = theirs[index].text, ours[index].text
    if elsewhere or not related(old, new):
        return None
    before_question = [end for end in other.plan.keeps if end <= other.prompt.part_ends[-2]]
    if max(before_question, default=min(other.plan.keeps)) <= this.plan.read:
        return _no_fault(this)
    edit = find_edit(old, new)
    token = min(shared, bisect_right(this.prompt.offsets, this.prompt.part_offsets[index] + edit.offset) - 1)
    return Cause(classify(old, new, edit), Change(other.prompt, other.number, ours[index].path, edit, token))


def _other_cache(this: Attempt, other: Attempt) -> str | None:
    if this.rules.scope != other.rules.scope:
        return "model-changed"
    return "tenant-changed" if this.prompt.request.salt != other.prompt.request.salt else None
