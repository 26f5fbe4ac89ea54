"""Replays a log, or a Mooncake trace, under a rule set."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from typing import Annotated, Any, cast

from pydantic import BaseModel, Field, ValidationError

from ..errors import Refusal, first_problem
from ..explain.files import Item
from ..explain.log import parse_log
from ..explain.tokens import RepeatingText
from ..prompt import Part, Prompt, Request
from ..rules import Cost, Ledger, Lookup, Rules, every_rule_set, row_heading, rule_set

TRACE_BLOCK = 512
Progress = Callable[[float], None]


class TraceLine(BaseModel):
    """No text: only an id for each block, which stands for the whole prefix up to its end."""

    timestamp: float = Field(allow_inf_nan=False)  # milliseconds
    input_length: int = Field(ge=1)
    hash_ids: Annotated[list[int], Field(min_length=1)]


@dataclass(frozen=True)
class TracePrompt:
    """All that the rules ask of a Prompt."""

    request: Request
    part_ends: tuple[int, ...]
    ids: list[int]

    def __len__(self) -> int:
        return self.part_ends[-1]

    def tokens_before(self, part: int) -> int:
        return self.part_ends[part - 1] if part else 0


class TraceLookup(Lookup):
    def keys(self, lengths: Iterable[int]) -> dict[int, Any]:
        ids = cast(TracePrompt, self.prompt).ids
        return {length: (ids[(length - 1) // TRACE_BLOCK], length) for length in sorted(set(lengths))}


class Traffic:
    """A file's requests, read once and replayed under any rules."""

    def __init__(self, items: Iterator[Item]) -> None:
        first = next(items, None)
        items = chain([first], items) if first else items
        self.is_trace = bool(first and isinstance(first.value, dict) and "hash_ids" in first.value)
        self._trace = sorted(map(_trace_line, items), key=lambda line: line.timestamp) if self.is_trace else []
        self._log = [] if self.is_trace else sorted(parse_log(items), key=lambda logged: logged.time)
        self._text = None if self.is_trace else RepeatingText()

    def replay(self, rules: Rules, capacity: int | None = None) -> dict[str, Any]:
        """Only a self-hosted server has a capacity. It evicts the least recently used blocks, tails first."""
        if self.is_trace and not rules.uses_markers:
            rules = replace(rules, step=max(rules.step, TRACE_BLOCK))  # a trace has nothing finer
        capacity = None if rules.prices else capacity
        ledger = Ledger(capacity // rules.step if capacity else 10**9)
        cost, read, total, count, refused = Cost(), 0, 0, 0, 0
        for lookup in self._lookups(ledger, rules):
            plan, refusal = rules.plan_or_uncached(lookup)
            refused += refusal is not None
            lookup.commit(plan, rules.visible_from(lookup.now))
            cost, read, total, count = cost + rules.cost(plan), read + plan.read, total + plan.total, count + 1
        return {
            **row_heading(rules),
            "capacity_tokens": capacity,
            "requests": count,
            "input_tokens": total,
            "read_share": read / total,
            "cost_multiplier": cost.multiplier,
            "cost": cost.cached if rules.prices else None,
            "refused": refused,
        }

    def compare(self, capacity: int | None = None, progress: Progress = lambda share: None) -> list[dict[str, Any]]:
        every, rows = every_rule_set(), list[dict[str, Any]]()
        for rules in every:
            progress(len(rows) / len(every))
            rows.append(self.replay(rules, capacity))
        return rows

    def capacity_curve(self, input_tokens: int) -> dict[int, float]:
        capacities = [max(input_tokens // 4**power, TRACE_BLOCK) for power in range(4, -1, -1)]
        return {size: self.replay(rule_set("self-hosted"), size)["read_share"] for size in capacities}

    def _lookups(self, ledger: Ledger, rules: Rules) -> Iterator[Lookup]:
        plain, marked = Part("user", "x", ""), Part("user", "x", "", rules.lifetime)
        for line in self._trace:
            ends = (*range(TRACE_BLOCK, line.input_length, TRACE_BLOCK), line.input_length)
            # A trace has no markers, so it gets the automatic one, and one on the last whole block.
            whole = line.input_length // TRACE_BLOCK
            parts = (plain,) * (whole - 1) + (marked,) * bool(whole) + (plain,) * (len(ends) - whole)
            prompt = cast(Prompt, TracePrompt(Request(parts, automatic=rules.lifetime), ends, line.hash_ids))
            yield TraceLookup(ledger, prompt, rules.scope, line.timestamp / 1000)
        for logged in self._log:
            assert self._text
            prompt = self._text.template.render(logged.request.with_lifetime(rules.lifetime), self._text.encode)
            yield Lookup(ledger, prompt, logged.model, logged.time)


def _trace_line(item: Item) -> TraceLine:
    try:
        line = TraceLine.model_validate(item.value)
    except ValidationError as invalid:
        raise Refusal(f"{item.where}: {first_problem(invalid)}") from None
    if len(line.hash_ids) != -(-line.input_length // TRACE_BLOCK):
        raise Refusal(f"{item.where}: {len(line.hash_ids)} hash_ids do not fit {line.input_length} tokens.")
    return line
