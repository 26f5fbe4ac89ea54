"""Measurements that a lesson can run in the learner's lab. Each yields records as it works, then returns its result."""

from collections.abc import Callable, Generator
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from ..draft import Draft
from ..errors import Refusal
from ..lab import Lab
from ..model.job import Job, Prefilled, Sampling, Token
from ..prompt import common_length
from ..record import Record
from ..rules import rule_set
from . import exhibits
from .exhibits import Exhibit
from .figures import Figures, excerpt

Run = Generator[Record, None, tuple[Figures, Exhibit]]
Function = TypeVar("Function", bound=Callable[..., Run])

# name -> (function, the figures that it reports)
EXPERIMENTS: dict[str, tuple[Callable[..., Run], tuple[str, ...]]] = {}
ANY_LENGTH = replace(rule_set("anthropic"), minimum=0)


def reports(*figures: str) -> Callable[[Function], Function]:
    def register(function: Function) -> Function:
        EXPERIMENTS[function.__name__] = function, figures
        return function

    return register


def _send(lab: Lab, draft: Draft, sampling: Sampling, **options: Any) -> Generator[Record, None, Record]:
    rules = options.pop("rules", None) or draft.rule_set()
    yield from lab.run(lab.backend.render(draft.request()), rules, sampling, **options)
    return lab.history[-1]


def _milliseconds(record: Record) -> float:
    return 1000 * record.timing.prefill if record.timing else 0


@reports("distinct", "hits")
def sample_answers(lab: Lab, draft: Draft, count: int) -> Run:
    records = []
    for _ in range(count):
        records.append((yield from _send(lab, draft, Sampling(16, temperature=1))))
    rows = [[f"{record.plan.read:,}", record.answer] for record in records]
    figures = {"distinct": len({r.answer for r in records}), "hits": sum(bool(r.plan.read) for r in records)}
    return figures, exhibits.table("The same request, sampled at temperature 1", ["Tokens read", "Answer"], rows)


@reports("difference", "largest", "vocabulary", "cached_read", "cold_read")
def compare_logits(lab: Lab, draft: Draft) -> Run:
    seen: list[Prefilled] = []
    hit = yield from _send(lab, draft, Sampling(0), observe=seen.append)
    miss = yield from _send(lab, draft.with_(salt=f"cold {hit.number}"), Sampling(0), observe=seen.append)
    cached, cold = (event.logits for event in seen)
    rows = [
        [repr(lab.backend.decode([int(token)])), f"{cached[token]:.6f}", f"{cold[token]:.6f}"]
        for token in np.argsort(-cold)[:5]
    ]
    figures = {"difference": float(np.abs(cached - cold).max()), "largest": float(cold.max()), "vocabulary": len(cold)}
    figures |= {"cached_read": hit.plan.read, "cold_read": miss.plan.read}
    return figures, exhibits.table("The five likeliest first tokens", ["Token", "Logit, cached", "Logit, cold"], rows)


@reports("bytes_per_token", "here_mb", "large_bytes", "large_mb")
def count_bytes(lab: Lab, draft: Draft, layers: int, kv_heads: int, head_dim: int, tokens: int) -> Run:
    yield from ()
    here = lab.backend.loaded().shape
    rows, sizes = [], []
    for name, shape in (("This model", here), ("A 70B model", (layers, kv_heads, head_dim, 2))):
        sizes.append(2 * int(np.prod(shape)))
        product = "2 × {} layers × {} KV heads × {} × {} bytes".format(*shape)
        rows.append([name, product, f"{sizes[-1]:,}", f"{sizes[-1] * tokens / 1e6:,.0f} MB"])
    figures: Figures = {"bytes_per_token": sizes[0], "large_bytes": sizes[1]}
    figures |= {"here_mb": sizes[0] * tokens / 1e6, "large_mb": sizes[1] * tokens / 1e6}
    return figures, exhibits.table("K and V, counted", ["", "One token", "Bytes", f"{tokens:,} tokens"], rows)


def _store_both(lab: Lab, draft: Draft, old: str, new: str, tokens: int) -> Generator[Record, None, list[Record]]:
    """Under two salts, so that not one block is shared and each is really computed."""
    records = []
    for salt, version in (("before", draft), ("after", draft.replacing(old, new))):
        records.append((yield from _send(lab, version.with_(salt=salt), Sampling(tokens), rules=ANY_LENGTH)))
    if records[0].prompt.part_ends != records[1].prompt.part_ends or records[0].prompt.text == records[1].prompt.text:
        raise Refusal(f"This needs “{old}” in the prefix, and “{new}” to have as many tokens.")
    return records


@reports("edit", "before", "first_layer_after", "moved_share", "after")
def compare_kv(lab: Lab, draft: Draft, old: str, new: str) -> Run:
    records, tensors = (yield from _store_both(lab, draft, old, new, 0)), []
    for record in records:
        with lab.borrow(record) as slots:
            tensors.append(lab.backend.loaded().read(slots))
    differences = np.sqrt(((tensors[0] - tensors[1]) ** 2).sum(axis=(2, 4)))  # [layer, K or V, token]
    edit = common_length(records[0].prompt.tokens, records[1].prompt.tokens)
    after = differences[:, :, edit + 1 :]
    figures = {"edit": edit, "after": after.shape[2], "before": float(differences[:, :, :edit].max(initial=0))}
    figures |= {"first_layer_after": float(after[0].max()), "moved_share": float((after[1:] > 0).mean())}
    return figures, exhibits.heatmaps(differences, edit)


@reports("fresh_answer", "stale_answer", "stale_is_old")
def reuse_stale(lab: Lab, draft: Draft, old: str, new: str) -> Run:
    """Runs the new text on the old text's K and V. The job has no write slots, so nothing stale is stored."""
    before, after = yield from _store_both(lab, draft, old, new, 20)
    tokens = []
    with lab.borrow(before) as slots:
        for event in lab.backend.loaded().run(Job(after.prompt.tokens.tolist(), slots, sampling=Sampling(20))):
            tokens += [event.id] if isinstance(event, Token) else []
            yield after
    stale = lab.backend.decode(tokens)
    rows = [[old, "its own", before.answer], [new, "its own", after.answer], [new, "stale, forced", stale]]
    figures = {"fresh_answer": excerpt(after.answer), "stale_answer": excerpt(stale)}
    exhibit = exhibits.table(draft.suffix, ["The text says", "K and V", "Answer"], rows)
    return figures | {"stale_is_old": stale == before.answer}, exhibit


@reports("longest", "miss_ms", "hit_ms", "miss_decode_ms", "hit_decode_ms", "hits")
def sweep_lengths(lab: Lab, draft: Draft, lengths: list[int]) -> Run:
    whole, steps = lab.backend.render(draft.request()), 4
    misses, hits = list[Record](), list[Record]()
    for length in lengths:
        cut = draft.with_(prefix=draft.prefix[: whole.offsets[min(length, whole.part_ends[0])] - whole.part_offsets[0]])
        lab.clear()
        for records in (misses, hits):
            records.append((yield from _send(lab, cut, Sampling(steps + 1), rules=ANY_LENGTH)))

    def decode(record: Record) -> float:
        return 1000 * record.timing.decode / max(record.output_tokens - 1, 1) if record.timing else 0

    series = {
        "prefill, miss": list(map(_milliseconds, misses)),
        "prefill, hit": list(map(_milliseconds, hits)),
        "one decoded token, miss": list(map(decode, misses)),
        "one decoded token, hit": list(map(decode, hits)),
    }
    figures = dict(
        zip(("miss_ms", "hit_ms", "miss_decode_ms", "hit_decode_ms"), (y[-1] for y in series.values()), strict=True)
    )
    figures |= {"longest": hits[-1].plan.read, "hits": sum(bool(record.plan.read) for record in hits)}
    x = [record.plan.read for record in hits]
    return figures, exhibits.lines("Measured on this machine", "prefix tokens", "milliseconds", x, {**series})


@reports("short_rate", "long_rate")
def break_even_rates(lab: Lab, draft: Draft) -> Run:
    yield from ()
    prices = rule_set("anthropic").prices
    assert prices
    read, (short, long) = prices.read / prices.input, (rate / prices.input for rate in prices.write.values())
    rates = list(range(0, 101, 10))
    series = {
        "1 hour": [long + (read - long) * rate / 100 for rate in rates],
        "5 minutes": [short + (read - short) * rate / 100 for rate in rates],
        "no cache": [1.0] * len(rates),
    }
    figures = {"short_rate": (short - 1) / (short - read), "long_rate": (long - 1) / (long - read)}
    return figures, exhibits.lines("The prefix's cost, modelled", "hit rate, %", "× no cache", rates, {**series})


@reports("fastest", "fastest_ms", "slowest_ms", "most_read")
def time_guesses(lab: Lab, draft: Draft, secret: str, guesses: list[str]) -> Run:
    """Another tenant, with no salt, sends each guess and looks only at the stopwatch."""
    records = {}
    for guess in guesses:
        records[guess] = yield from _send(lab, draft.replacing(secret, guess).with_(salt=""), Sampling(0))
    times = {guess: _milliseconds(record) for guess, record in records.items()}
    figures = {"fastest": min(times, key=times.__getitem__), "most_read": max(r.plan.read for r in records.values())}
    figures |= {"fastest_ms": min(times.values()), "slowest_ms": max(times.values())}
    return figures, exhibits.bars("The prefill of each guess, measured", "milliseconds", times)
