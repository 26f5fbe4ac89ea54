"""A month's bill under every rule set, in closed form. The rules themselves price one miss and one hit."""

from array import array
from dataclasses import dataclass
from math import ceil, exp, inf
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from ..prompt import Prompt, two_boxes
from ..rules import Ledger, Lookup, Plan, Rules, every_rule_set, row_heading

MONTH = 30 * 86_400
OFFICE_DAYS, OFFICE_SECONDS = 22, 8 * 3600
Tokens = Annotated[int, Field(ge=0, le=1_000_000)]


class Workload(BaseModel):
    prefix: Annotated[Tokens, Field(ge=1)] = 3500
    suffix: Tokens = 200
    output: Tokens = 300
    calls: float = Field(default=10_000, ge=1, le=1e12)  # in 30 days
    prefixes: int = Field(default=1, ge=1, le=10**9)  # distinct ones, which share the calls evenly
    pattern: Literal["steady", "random", "office", "bursts"] = "random"
    burst: int = Field(default=10, ge=1, le=10**9)  # calls in each, seconds apart
    input_price: float | None = Field(default=None, ge=1e-6, le=1e6)  # for every provider; None: each one's own
    kv_bytes: int = Field(default=327_680, ge=1, le=10**9)  # for each token; this is a 70B model's


@dataclass(frozen=True)
class Calls:
    """The two kinds of call that a workload is made of."""

    rules: Rules
    miss: Plan
    hit: Plan


def prompt_of(work: Workload, rules: Rules, question: int) -> Prompt:
    """It has the right lengths and no text."""
    tokens = array("i", [0]) * work.prefix + array("i", [question]) * (work.suffix + 1)
    request = two_boxes("x", "x", rules.lifetime)
    return Prompt(request, "", tokens, array("i"), (0, 0), (work.prefix, work.prefix + work.suffix))


def price_calls(work: Workload, rules: Rules) -> Calls:
    if rules.prices and work.input_price:
        rules = rules.at_input_price(work.input_price)
    ledger, plans, total = Ledger(10**6), [], work.prefix + work.suffix
    for question in (1, 2):
        lookup = Lookup(ledger, prompt_of(work, rules, question), rules.scope, now=0)
        plan, _ = rules.plan_or_uncached(lookup)
        lookup.commit(plan, -inf)
        # Takes back the one token that the prompt has so that there is always one to run.
        writes = {lifetime: min(count, total - plan.read) for lifetime, count in plan.writes.items()}
        plans.append(Plan(total, plan.read, writes, {}, plan.token_hours, plan.read_back))
    return Calls(rules, *plans)


def hit_rate(work: Workload, rules: Rules) -> float:
    calls = work.calls / work.prefixes
    if rules.lifetime is None:
        return max(1 - 1 / calls, 0)
    lifetime, renewal = rules.lifetime, rules.renewal(rules.lifetime)
    misses: float
    if work.pattern == "steady":
        gap = MONTH / calls
        misses = 1 if gap < renewal else ceil(calls / ceil(lifetime / gap))
    elif work.pattern == "office":
        misses = OFFICE_DAYS * _random_misses(calls / OFFICE_DAYS, OFFICE_SECONDS, lifetime, renewal)
    else:
        misses = _random_misses(calls / (work.burst if work.pattern == "bursts" else 1), MONTH, lifetime, renewal)
    return max(1 - misses / calls, 0)


def _random_misses(calls: float, window: float, lifetime: float, renewal: float) -> float:
    """Poisson arrivals, from a cold start.

    A write serves all calls until `renewal` before its end, and after that a chain of calls whose gaps are
    each under `renewal`. Renewal equal to the lifetime gives the familiar miss rate, exp(-rate × lifetime).
    """
    rate = calls / window
    calls_per_write = rate * (lifetime - renewal) + exp(min(rate * renewal, 700))
    first = 1 - exp(-rate * min(lifetime, window))
    if window <= lifetime:
        return first
    # Writes of a fixed length come at regular gaps, so the window's end cuts one short.
    cut_short = (rate * (lifetime - renewal) / calls_per_write) ** 2 / 2
    return first + rate * (window - lifetime) / calls_per_write + cut_short


def monthly(work: Workload, calls: Calls) -> dict[str, Any]:
    rules, rate = calls.rules, hit_rate(work, calls.rules) if calls.hit.read else 0
    miss, hit = rules.cost(calls.miss, work.output), rules.cost(calls.hit, work.output)
    cached, plain = work.calls * (rate * hit.cached + (1 - rate) * miss.cached), work.calls * miss.plain
    storage = work.calls * (1 - rate) * calls.miss.token_hours * rules.prices.storage / 1e6 if rules.prices else 0
    money = {"input": cached, "storage": storage, "output": work.calls * miss.output, "saving": plain - cached}
    money["total"] = cached + money["output"]
    return {
        **row_heading(rules),
        "hit_rate": rate,
        "break_even_hit_rate": max(miss.cached - miss.plain, 0) / (miss.cached - hit.cached)
        if calls.hit.read
        else None,
        "cost_multiplier": cached / plain,
        **{name: amount if rules.prices else None for name, amount in money.items()},
    }


def plan_month(work: Workload) -> dict[str, Any]:
    rows = [monthly(work, price_calls(work, rules)) for rules in every_rule_set()]
    best = min((row for row in rows if row["total"] is not None), key=lambda row: row["total"])
    # Providers differ in more than price, so each also gets its own best lifetime, or None for leaving the cache off.
    choices = {}
    for name in dict.fromkeys(row["rules"] for row in rows if row["total"] is not None):
        own = min((row for row in rows if row["rules"] == name), key=lambda row: row["total"])
        choices[name] = own["lifetime"] if own["saving"] > 1e-9 else None
    memory = work.prefixes * work.prefix * work.kv_bytes
    return {
        "workload": work.model_dump(),
        "rows": rows,
        "cheapest": rows.index(best),
        "choices": choices,
        "kv_bytes": memory,
    }
