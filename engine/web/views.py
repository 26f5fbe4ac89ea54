"""Records as the JSON that the page draws."""

from dataclasses import asdict
from math import inf
from typing import Any

from ..backend import Backend
from ..causes import describe
from ..compare import Outcome
from ..lab import Lab
from ..model.job import Progress
from ..record import Record
from ..rules import PRESETS, Rules

View = dict[str, Any]


def summary(record: Record) -> View:
    """A row of the history."""
    headline, explanation = describe(record.cause, record)
    plan = record.plan
    if record.shared:
        explanation += " Others ran this step at the same time, so one real run served you all."
    # An outside server reports no writes, and perhaps no reads. Neither is then shown as zero.
    unknown = ["written"] * record.remote + ["read", "uncached", "multiplier"] * (not record.counted)
    return {
        "shared": record.shared,
        "remote": record.remote,
        "number": record.number,
        "rules": PRESETS[record.rules.name].title,
        "cause": record.cause.name,
        "headline": headline,
        "explanation": f"{explanation} {PRESETS[record.rules.name].caveat}".strip(),
        "total": plan.total,
        "read": plan.read,
        "written": plan.written,
        "uncached": plan.uncached,
        "prefill": record.timing and record.timing.prefill,
        "multiplier": record.cost.multiplier,
    } | dict.fromkeys(unknown)


def detail(record: Record) -> View:
    """All that the meters and the grid show."""
    change = record.cause.change
    return summary(record) | {
        "stage": record.stage,
        "progress": asdict(record.progress or Progress(record.plan.read, record.plan.read, 0)),
        "partEnds": record.prompt.part_ends,
        "blockSize": record.block_size,
        "cells": cells(record) if record.counted else "",
        "change": change and {"path": record.cause.path, "offset": change.edit.offset, "token": change.token},
        "timing": record.timing and asdict(record.timing),
        "billed": record.rules.prices is not None,
        "cost": asdict(record.cost),
        "running": asdict(record.running),
        "usage": record.usage,
        "answer": record.answer,
        "outputTokens": record.output_tokens,
    }


def cells(record: Record) -> str:
    """A letter for each block: Read, Written, Uncached, Same as before yet written again, or the first change (X)."""
    plan, size, change = record.plan, record.block_size, record.cause.change
    # Uncached tokens can lie on either side of the written ones.
    written_end = max(plan.keeps, default=0)
    letters = []
    for start in range(0, plan.total, size):
        if change and start <= change.token < start + size:
            letters.append("X")
        elif start < plan.read and (start + size <= plan.read or not plan.written):
            letters.append("R")
        elif plan.written and written_end - plan.written < start + size and start < written_end:
            letters.append("S" if change and start < change.token else "W")
        else:
            letters.append("U")
    return "".join(letters)


def block(backend: Backend, record: Record, index: int) -> View:
    """One block's tokens and keys, beside those of the request that it differs from."""
    chain = backend.chain(record.prompt, record.block_size)
    blocks = chain.upto(len(record.prompt))
    index = min(index, len(blocks) - 1)
    this, plan, change = blocks[index], record.plan, record.cause.change
    kept = max(plan.keeps, default=0)
    # A marker inside the block cuts it short, and the short block is the one that is stored.
    stored = chain.ending_at(kept) if this.start < kept < this.end else this
    view: View = {
        "index": index,
        "start": this.start,
        "tokens": record.prompt.pieces(this.start, this.end),
        "ids": record.prompt.tokens[this.start : this.end].tolist(),
        "key": stored.key.hex(),
        "parent": stored.parent.hex(),
        "stored": stored.size if this.start < kept else 0,
        "bytes": backend.runner and stored.size * backend.runner.bytes_per_token,
    }
    if change and change.token < this.end and this.start < len(change.earlier):
        old = backend.chain(change.earlier, record.block_size).ending_at(min(stored.end, len(change.earlier)))
        view["before"] = {"tokens": change.earlier.pieces(this.start, this.end), "key": old.key.hex()}
        view["changed"] = change.token - this.start
    return view


def outcome(result: Outcome) -> View:
    """A row of the comparison between rule sets."""
    rules, preset = result.rules, PRESETS[result.rules.name]
    note = preset.caveat
    if result.refusals:
        note = f"{result.refusals[0]} Refused requests ({len(result.refusals)}) are counted as uncached."
    elif not any(plan.keeps for plan in result.plans):
        note = f"Nothing is cached: it needs {max(rules.minimum, rules.step):,} tokens"
        note += " before a marker." if rules.uses_markers else "."
    return {
        "title": preset.title,
        "model": rules.model,
        "lifetime": rules.lifetime,
        **{name: sum(getattr(plan, name) for plan in result.plans) for name in ("read", "written", "total")},
        "billed": rules.prices is not None,
        "cost": result.cost.cached,
        "multiplier": result.cost.multiplier,
        "note": note,
    }


def figures(rules: Rules) -> View:
    """The figures that the visitor can replace."""
    prices = rules.prices
    rates = asdict(prices) | {"write": prices.write.get(rules.lifetime or 0, prices.input)} if prices else {}
    return rates | {"minimum": rules.minimum, "lifetime": rules.lifetime}


def store(lab: Lab) -> View:
    now, runner = lab.now(), lab.backend.runner
    entries = [
        {
            "number": prefix.number,
            "tokens": prefix.tokens,
            "left": None if prefix.expires == inf else prefix.expires - now,
        }
        for prefix in lab.stored()
    ]
    return {
        "entries": entries,
        "bytes": lab.backend.index.shelf(lab.owner).tokens * runner.bytes_per_token if runner and entries else 0,
        "blockSize": lab.block_size,
        "capacity": lab.capacity,
        "slots": lab.backend.index.slots,
        "skipped": lab.skipped,
    }


def status(backend: Backend) -> View:
    model, device = backend.description
    return asdict(backend.status) | {
        "model": model,
        "remote": backend.remote,
        "device": device,
        "canPreview": backend.template is not None,
    }
