"""Mechanical repairs to a log's request bodies. Each is kept only if a replay shows that it saves something."""

import json
import re
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any

from pydantic.alias_generators import to_snake

from ..causes.text import RANDOM_ID, TIMESTAMP
from ..errors import Refusal
from .analysis import Finding, analyse
from .log import Logged, parse_body

Body = dict[str, Any]
MAX_MOVED_LINE = 300  # characters; a longer line is more than a clock or an id
ROUNDS = 4  # one fault can hide another behind it


@dataclass(frozen=True)
class Repair:
    steps: list[str]
    log: list[Logged]
    findings: list[Finding]
    saving: float


def repair(
    findings: list[Finding], rules_name: str | None = None, progress: Callable[[float], None] = lambda share: None
) -> Repair | None:
    def modelled(replayed: list[Finding]) -> float:
        return sum(finding.rules.cost(finding.plan).cached for finding in replayed if finding.cause != "rejected")

    best, steps, current = None, list[str](), findings
    for _ in range(ROUNDS):
        fixes = {words: fix for words, fix in _fixes(current).items() if words not in steps}
        if not fixes:
            break
        steps = steps + list(fixes)
        log = [_repaired(finding.logged, list(fixes.values())) for finding in current]
        current = analyse(log, rules_name, progress)
        saving = modelled(findings) - modelled(current)
        refused = sum(f.cause == "rejected" for f in current) > sum(f.cause == "rejected" for f in findings)
        if not refused and saving > (best.saving if best else 0):
            best = Repair(steps, log, current, saving)
    return best


def _fixes(findings: list[Finding]) -> dict[str, Callable[[Body, Logged], None]]:
    fixes: dict[str, Callable[[Body, Logged], None]] = {}
    markers = []
    for finding in findings:
        if finding.cause == "tools-reordered" or (
            finding.cause == "key-order" and str(finding.path).startswith("tools")
        ):
            fixes["Sort the tools and their keys."] = _sort_tools
        elif finding.cause in ("timestamp", "random-id") and finding.offset is not None:
            part = next(part for part in finding.logged.request.parts if part.path == finding.path)
            line = part.text.split("\n")[part.text.count("\n", 0, finding.offset)]
            if (
                part.path.endswith((".text", "instructions"))
                and part.kind == "text"
                and len(line) <= MAX_MOVED_LINE
                and (shape := _shape(line)) != line
            ):
                fixes[f"Move “{shape}” from {part.path} to the last message."] = _mover(part.path, shape)
        elif finding.cause in ("no-marker", "marker-too-late") and finding.stable_path:
            markers.append(finding)
    if markers:  # the shortest shared beginning serves the most requests
        path = min(
            markers, key=lambda finding: [p.path for p in finding.logged.request.parts].index(str(finding.stable_path))
        ).stable_path
        fixes[f"Place a marker on {path}."] = lambda body, logged: _mark(body, logged, str(path))
    return fixes


def _repaired(logged: Logged, fixes: list[Callable[[Body, Logged], None]]) -> Logged:
    """A body that a fix does not suit stays as it was."""
    if logged.format == "text":
        return logged
    body = deepcopy(logged.body)
    try:
        for fix in fixes:
            fix(body, logged)
        return replace(logged, body=body, request=parse_body(body, logged.where).request, usage=None)
    except (LookupError, TypeError, Refusal):
        return replace(logged, usage=None)


def _sort_tools(body: Body, _: Logged) -> None:
    tools = json.loads(json.dumps(body.get("tools") or [], sort_keys=True))
    markers = [tool.pop("cache_control") for tool in tools if "cache_control" in tool]
    for group in [
        *(tool[key] for tool in tools for key in ("functionDeclarations", "function_declarations") if key in tool),
        tools,
    ]:
        group.sort(key=json.dumps)
    if markers:
        tools[-1]["cache_control"] = markers[-1]
    if tools:
        body["tools"] = tools


def _shape(line: str) -> str:
    return TIMESTAMP.sub("…", RANDOM_ID.sub("…", line)).strip()


def _mover(path: str, shape: str) -> Callable[[Body, Logged], None]:
    def move(body: Body, logged: Logged) -> None:
        last = logged.request.parts[-1]
        if (
            last.kind != "text"
            or not last.path.endswith(".text")
            or last.path == path
            or path not in (part.path for part in logged.request.parts)
        ):
            return
        holder, key = _text_at(body, path)
        lines = holder[key].split("\n")
        stem = shape.split("…")[0] or shape.split("…")[-1]
        moved = [line for line in lines if len(line) <= MAX_MOVED_LINE and stem in line and _shape(line) == shape]
        holder[key] = "\n".join(line for line in lines if line not in moved) or "."  # providers refuse an empty block
        holder, key = _text_at(body, last.path)
        holder[key] = "\n".join([*moved, holder[key]])

    return move


def _mark(body: Body, logged: Logged, path: str) -> None:
    if logged.format == "gemini" or path not in (part.path for part in logged.request.parts):
        return
    if path == "instructions":  # it cannot carry a marker, and a developer message can
        items = body["input"] if isinstance(body["input"], list) else [{"role": "user", "content": body["input"]}]
        body["input"], path = (
            [{"role": "developer", "content": body.pop("instructions")}, *items],
            "input[0].content[0].text",
        )
    holder, key = _text_at(body, path)
    if isinstance(holder[key], str) and key != "text":
        holder[key] = [{"type": "input_text" if logged.format == "responses" else "text", "text": holder[key]}]
        holder, key = _text_at(body, path)
    block = holder if key == "text" else holder[key]
    if logged.format == "messages" or "claude" in logged.model:
        hour = 3600 in (logged.request.automatic, *(part.marker for part in logged.request.parts))
        block.setdefault("cache_control", {"type": "ephemeral", **({"ttl": "1h"} if hour else {})})
    else:
        block.setdefault("prompt_cache_breakpoint", {"mode": "explicit"})


def _text_at(body: Body, path: str) -> tuple[Any, Any]:
    """The container and key of a path. It stops early at a string, which stands for one text block."""
    holder: Any = {"": body}
    key: Any = ""
    for step in re.findall(r"\w+", path):
        if isinstance(holder[key], str):
            break
        holder = holder[key]
        key = int(step) if step.isdigit() else step if step in holder else to_snake(step)
    return holder, key
