"""Findings as JSON, and any rows as CSV."""

import csv
import io
import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from ..causes.text import API_KEY, redacted
from ..rules import PRESETS, Plan, rules_for
from .analysis import Finding
from .repair import Repair

Json = dict[str, Any]


def report(findings: list[Finding], repaired: Repair | None) -> Json:
    start = min(finding.logged.time for finding in findings)
    by_cause = defaultdict[str, list[float]](list)
    for finding in findings:
        by_cause[finding.cause].append(finding.lost)
    causes = [{"cause": cause, "requests": len(losses), "lost": sum(losses)} for cause, losses in by_cause.items()]
    billed = all(finding.rules.prices for finding in findings)
    return {
        "requests": [_row(finding, start) for finding in findings],
        "causes": sorted(causes, key=lambda row: -row["lost"]),
        "read_share": read_share(findings),
        "unit": "dollars" if billed else "tokens computed",
        "cost": sum(finding.cost.cached for finding in findings),
        "cost_without_cache": sum(finding.cost.plain for finding in findings),
        "repair": repaired
        and {
            "steps": list(map(redacted, repaired.steps)),
            "saving": repaired.saving,
            "read_share": read_share(repaired.findings),
        },
        "notes": _notes(findings),
    }


def read_share(findings: list[Finding]) -> float | None:
    """Of the input tokens after the first request, which has nothing to read."""
    later = [finding.logged.usage or finding.plan for finding in sorted(findings, key=lambda f: f.logged.time)[1:]]
    return sum(plan.read for plan in later) / sum(plan.total for plan in later) if later else None


def as_csv(rows: Sequence[Json]) -> str:
    """A cell that a spreadsheet would run as a formula gets a leading apostrophe."""
    out = io.StringIO()
    writer = csv.DictWriter(out, list(rows[0]))
    writer.writeheader()
    for row in rows:
        risky = {
            name
            for name, cell in row.items()
            if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
        }
        writer.writerow({name: f"'{cell}" if name in risky else cell for name, cell in row.items()})
    return out.getvalue()


def _counts(plan: Plan | None, prefix: str = "") -> Json:
    return {prefix + name: plan and getattr(plan, name) for name in ("read", "written", "uncached")}


def _row(finding: Finding, start: float) -> Json:
    part = next((part for part in finding.logged.request.parts if part.path == finding.path), None)
    # A headline quotes the change, and that must not be a piece of a key.
    offset = finding.offset or 0
    secret = part and API_KEY.search(part.text, max(offset - 200, 0), offset + 200)
    return {
        **_counts(finding.plan),
        "cause": finding.cause,
        "path": finding.path,
        "offset": finding.offset,
        "differs_from": finding.earlier,
        "cost": finding.cost.cached,
        "lost": finding.lost,
        **_counts(finding.logged.usage, "logged_"),
        "seconds": finding.logged.time - start,
        "rules": finding.rules.name,
        "model": redacted(finding.rules.model),
        "source": finding.logged.where,
        "headline": "Miss. The text changed, near what looks like an API key." if secret else finding.headline,
        "explanation": finding.explanation,
    }


def _notes(findings: list[Finding]) -> list[str]:
    notes = ["Token counts come from a local tokenizer, so a provider's would differ. Prices are today's."]
    for name, model in sorted({(finding.rules.name, finding.rules.model) for finding in findings}):
        known, preset = rules_for(model), PRESETS[name]
        if preset.provider and not (known and known.model in preset.models):
            notes.append(f"{redacted(model)} is unknown here, so it has the figures of {next(iter(preset.models))}.")
        notes.append(preset.caveat)
    if any(part.kind == "media" for finding in findings for part in finding.logged.request.parts):
        notes.append("Images and other media are compared by their bytes. Their own tokens are not counted.")
    if any(finding.logged.usage for finding in findings):
        notes.append("Where the log has the provider's usage, the cost comes from that.")
    return list(filter(None, dict.fromkeys(notes)))


def repaired_lines(repaired: Repair) -> Iterator[str]:
    for logged in repaired.log:
        item = {"time": logged.time, "request": logged.body} if logged.timed else logged.body
        yield redacted(json.dumps(item, ensure_ascii=False)) + "\n"
