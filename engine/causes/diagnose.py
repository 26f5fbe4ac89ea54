"""Names the cause of a hit or a miss, by comparing a request with the earlier ones."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..prompt import Prompt, common_length
from ..rules import Lookup, Plan, Rules
from ..rules.anthropic import LOOK_BACK
from .parts import Content, name_change
from .text import Edit, find_edit, related

LONG_QUESTION = 256  # tokens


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
    edit: Edit
    token: int


@dataclass(frozen=True)
class Cause:
    name: str
    path: str | None = None  # of the first field that differs
    change: Change | None = None
    overdue: float = 0  # for `expired`: the seconds since the entry's end
    reusable: int = 0  # the tokens that could have been read, where that is known


def diagnose(this: Attempt, lookup: Lookup, earlier: Sequence[Attempt]) -> Cause:
    if not this.plan.keeps:
        return Cause(_why_nothing_is_cached(this))
    if cause := _unusable_entry(this, lookup):
        return cause
    shared = {other.number: common_length(this.prompt.tokens, other.prompt.tokens) for other in earlier}
    if this.plan.read + 2 * this.rules.step > lookup.capacity < max(shared.values(), default=0) - this.rules.step:
        return Cause("evicted")  # more was repeated than memory could hold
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
    prompt, markers = this.prompt, this.rules.uses_markers
    points = [*this.rules.write_points(prompt), *(prompt.part_ends if markers else ())]
    known = lookup.known(end for end in points if this.plan.read < end < len(prompt))
    for end, entry in reversed(known.items()):
        if (state := lookup.state(end, entry)) != "live":
            return Cause(state, overdue=max(lookup.now - entry.expires, 0), reusable=end)
        if markers and end in this.plan.keeps:  # it was found, and written again for a longer lifetime
            return Cause("setting-changed", "ttl", reusable=end)
        if markers:
            behind = sum(end < part_end <= max(this.plan.keeps) for part_end in prompt.part_ends)
            return Cause("look-back" if behind >= LOOK_BACK else "no-marker", reusable=end)
    return None


def _alive(other: Attempt, lookup: Lookup) -> bool:
    ends = [min(other.plan.keeps), max(other.plan.keeps)] if other.plan.keeps else []
    known = Lookup(lookup.ledger, other.prompt, other.rules.scope, lookup.now).known(ends)
    return any(entry.expires > lookup.now for entry in known.values())


def _compare(this: Attempt, other: Attempt, shared: int) -> Cause | None:
    """What kept this request from reading the other's entries. None if the two are unrelated."""
    ours, theirs = _contents(this.prompt), _contents(other.prompt)
    # A request's last part is its question, which is meant to change.
    index = next((i for i, (a, b) in enumerate(zip(ours[:-1], theirs, strict=False)) if a != b), None)
    elsewhere = _other_cache(this, other)
    if index is None and not elsewhere and not this.plan.read and _is_all_one_message(this, ours, theirs):
        if this.rules.uses_markers and shared >= this.rules.minimum:
            return Cause("marker-too-late", reusable=shared)
        index = len(ours) - 1
    if index is None:
        if elsewhere:
            reusable = max((end for end in other.plan.keeps if end <= shared), default=0)
            return replace(elsewhere, reusable=reusable) if reusable > this.plan.read else None
        stable = this.prompt.tokens_before(len(ours) - 1)
        late = this.rules.uses_markers and not this.plan.read and max(this.rules.minimum, 1) <= stable <= shared
        return Cause("marker-too-late") if late and min(other.plan.keeps) > shared else _no_fault(this)

    old, new = theirs[index].text, ours[index].text
    edit = find_edit(old, new)
    if elsewhere or not (related(old, new, edit) or set(ours[index:-1]) & set(theirs[index:])):
        return None
    reusable = _could_have_read(this, other)
    if reusable <= this.plan.read:
        return _no_fault(this)
    token = min(shared, bisect_right(this.prompt.offsets, this.prompt.part_offsets[index] + edit.offset) - 1)
    name = name_change(theirs, ours, index, edit)
    return Cause(
        name,
        this.prompt.request.parts[index].path,
        Change(other.prompt, other.number, edit, token),
        reusable=min(reusable, len(this.prompt)),
    )


def _is_all_one_message(this: Attempt, ours: list[Content], theirs: list[Content]) -> bool:
    """Whether the stable text and the question were sent as one last part, which now differs."""
    before = this.prompt.tokens_before(len(ours) - 1)
    long = this.prompt.part_ends[-1] - before >= LONG_QUESTION and before < max(this.rules.minimum, LONG_QUESTION)
    return long and len(ours) == len(theirs) and ours[-1] != theirs[-1]


def _contents(prompt: Prompt) -> list[Content]:
    return [Content(part.role, part.kind, part.text) for part in prompt.request.parts]


def _could_have_read(this: Attempt, other: Attempt) -> int:
    """The other's longest entry, without those that a new question would have lost anyway."""
    ours, theirs = this.prompt.request.parts, other.prompt.request.parts
    if len(ours) > len(theirs) or theirs[-1].text in (part.text for part in ours):
        return max(other.plan.keeps)
    stable = other.prompt.tokens_before(len(theirs) - 1)
    return max(
        (end for end in other.plan.keeps if end <= stable), default=(min if this.plan.read else max)(other.plan.keeps)
    )


def _other_cache(this: Attempt, other: Attempt) -> Cause | None:
    ours, theirs = this.prompt.request, other.prompt.request
    if this.rules.scope != other.rules.scope:
        return Cause("model-changed", "model")
    if ours.salt != theirs.salt:
        return Cause("tenant-changed")
    changed = sorted(setting.name for setting in set(ours.settings) ^ set(theirs.settings))
    return Cause("setting-changed", changed[0]) if changed else None
