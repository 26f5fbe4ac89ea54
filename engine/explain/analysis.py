"""Replays a log by the rules, and gives each request its cause and its cost."""

import re
from collections import deque
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, replace
from weakref import WeakValueDictionary

from ..causes import Attempt, Cause, describe, diagnose
from ..errors import Refusal
from ..prompt import Request, common_length
from ..rules import PRESETS, Cost, Ledger, Lookup, Plan, Rules, in_terms_of, rule_set, rules_for
from .log import Logged
from .tokens import RepeatingText

FORMAT_RULES = {
    "messages": "anthropic",
    "text": "anthropic",
    "chat": "openai",
    "responses": "openai",
    "gemini": "gemini",
}
FAMILIES = {"claude": "anthropic", "gemini": "gemini", r"gpt-[34]|gpt-5(?!\.[6-9])|o\d": "openai-automatic"}
RESPONSE_BEGINS = 0.5  # seconds after its request; a log does not say
REMEMBERED, RECENT = 1000, 6


@dataclass(frozen=True)
class Finding:
    logged: Logged
    rules: Rules
    plan: Plan
    cause: str
    path: str | None
    offset: int | None  # of the first character that differs, within that field
    earlier: int | None  # the index of the request that it differs from
    headline: str
    explanation: str
    cost: Cost  # from the logged usage, where there is one
    lost: float  # against reading all that could have been read
    stable_path: str | None  # the last part that it shares with an earlier request


def analyse(
    log: list[Logged], rules_name: str | None = None, progress: Callable[[float], None] = lambda share: None
) -> list[Finding]:
    """In the log's order, though replayed in order of time."""
    text, ledger, memory = RepeatingText(), Ledger(max_entries=2_000_000), Memory()
    findings: dict[int, Finding] = {}
    for done, index in enumerate(sorted(range(len(log)), key=lambda index: log[index].time)):
        progress(done / len(log))
        logged = log[index]
        prompt = text.template.render(logged.request, text.encode)
        rules = _rules(logged, rules_name, len(prompt))
        prompt = replace(prompt, request=in_terms_of(rules, logged.request))
        lookup = Lookup(ledger, prompt, rules.scope, logged.time)
        try:
            rules.check(prompt)
        except Refusal as refusal:
            words = ("Rejected.", str(refusal))
            findings[index] = Finding(
                logged, rules, Plan(len(prompt)), "rejected", None, None, None, *words, Cost(), 0, None
            )
            continue
        attempt, earlier = Attempt(index, prompt, rules, rules.plan(lookup)), memory.candidates(prompt.request)
        findings[index] = _finding(logged, attempt, diagnose(attempt, lookup, earlier), earlier)
        lookup.commit(attempt.plan, rules.visible_from(logged.time + RESPONSE_BEGINS))
        memory.add(attempt)
    return [findings[index] for index in range(len(log))]


def _rules(logged: Logged, name: str | None, tokens: int) -> Rules:
    """A model that is not known gets the default one's figures, and still a cache of its own."""
    known = rules_for(logged.model)
    guess = next((rules for pattern, rules in FAMILIES.items() if re.match(pattern, logged.model)), None)
    name = name or (known.name if known else guess or FORMAT_RULES[logged.format])
    model = known.model if known and known.model in PRESETS[name].models else None
    rules = rule_set(name, model, logged.lifetime, tokens=tokens)
    return replace(rules, model=logged.model or rules.model)


def _finding(logged: Logged, attempt: Attempt, cause: Cause, earlier: list[Attempt]) -> Finding:
    prompt, rules, plan, usage = attempt.prompt, attempt.rules, attempt.plan, logged.usage
    shared = max((common_length(prompt.tokens, other.prompt.tokens) for other in earlier), default=0)
    ends = list(zip(prompt.request.parts[:-1], prompt.part_ends, strict=False))
    stable = [(part, end) for part, end in ends if end <= shared]
    if cause.name == "no-marker" and (not stable or stable[-1][1] < rules.minimum):
        # Another fault hides behind the missing marker, so go by the parts that end as an earlier one does.
        endings = {part.text[-100:] for other in earlier for part in other.prompt.request.parts[:-1]}
        stable = [(part, end) for part, end in ends if part.text[-100:] in endings]
    reusable = cause.reusable
    if cause.name in ("no-marker", "marker-too-late") and not reusable:
        reusable = stable[-1][1] if stable and stable[-1][1] >= rules.minimum else 0
        cause = cause if reusable else Cause("cold")
    if cause.name == "hit" and usage and plan.contradicted_by(usage.read, usage.total):
        cause, reusable = Cause("unexplained"), plan.read

    billed = usage or plan
    # The provider counts in its own tokens, so what could have been read carries over as a share.
    missed = max(min(round(reusable * billed.total / plan.total), billed.total) - billed.read, 0)
    cost = rules.cost(billed)
    lost = cost.cached - rules.cost(_reading_more(billed, missed)).cached if missed else 0
    change = cause.change
    offset, number = (change.edit.offset, change.number) if change else (None, None)
    words = describe(cause, attempt)
    slim = replace(plan, keeps={})
    return Finding(
        logged,
        rules,
        slim,
        cause.name,
        cause.path,
        offset,
        number,
        *words,
        cost,
        lost,
        stable[-1][0].path if stable else None,
    )


def _reading_more(plan: Plan, tokens: int) -> Plan:
    """The plan with that many more tokens read, in place of written or uncached ones."""
    left = max(plan.written - tokens, 0) / max(plan.written, 1)
    writes = {lifetime: round(count * left) for lifetime, count in plan.writes.items()}
    return Plan(plan.total, plan.read + tokens, writes, token_hours=plan.token_hours * left)


class Memory:
    """Finds the few earlier requests worth comparing with, so that time grows with the log and not with its square."""

    def __init__(self) -> None:
        self._kept: deque[Attempt] = deque(maxlen=REMEMBERED)
        self._latest: WeakValueDictionary[Hashable, Attempt] = WeakValueDictionary()

    def add(self, attempt: Attempt) -> None:
        self._kept.append(attempt)
        self._latest.update(dict.fromkeys(_signatures(attempt.prompt.request), attempt))

    def candidates(self, request: Request) -> list[Attempt]:
        found = [attempt for key in _signatures(request) if (attempt := self._latest.get(key))]
        recent = [self._kept[-back] for back in range(1, min(RECENT, len(self._kept)) + 1)]
        return list({attempt.number: attempt for attempt in found + recent}.values())


def _signatures(request: Request) -> Iterator[Hashable]:
    """Each beginning of the request, and the two ends of its first and last few parts. An edit spares most of them."""
    beginning = 0
    for part in request.parts:
        yield (beginning := hash((beginning, part.text)))
    for part in (*request.parts[:4], *request.parts[-6:-1]):
        yield from (part.text[:100], part.text[-100:])
