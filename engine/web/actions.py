"""What the page can ask of the server. Each action takes the visitor, then the page's arguments."""

import json
from collections.abc import Callable, Generator
from dataclasses import replace
from functools import reduce
from typing import Annotated, Literal

from pydantic import Field

from .. import changing
from ..compare import replay
from ..draft import NAMES, Draft
from ..errors import Refusal
from ..model.job import Sampling
from ..record import Record
from ..rules import PRESETS, every_rule_set
from ..samples import QUESTIONS, SCENARIOS
from ..visitors import Visitor
from . import charts, lesson_actions, views
from .code import python_for
from .views import View

BlockSize = Literal[1, 4, 8, 16, 32, 64, 128, 256]
Index = Annotated[int, Field(ge=0)]


def open_lab(visitor: Visitor) -> View:
    backend = visitor.lab.backend
    offered = {name: preset for name, preset in PRESETS.items() if name == "self-hosted" or not backend.remote}
    sample = Draft(prefix=backend.sample, rules="self-hosted" if backend.remote else "anthropic")
    return {
        "sample": sample.model_dump(),
        "partNames": NAMES,
        "draft": (visitor.draft or sample).model_dump(),
        "questions": QUESTIONS,
        "scenarios": SCENARIOS,
        "presets": {name: preset.model_dump(mode="json") for name, preset in offered.items()},
    }


def state(visitor: Visitor) -> View:
    version, lab, call = visitor.version, visitor.lab, visitor.call
    busy, working = visitor.busy, call and call.record
    if not busy:  # a waiting request may still read what was alive when it arrived
        lab.expire()
    history = lab.history
    return {
        "version": version,
        "status": views.status(lab.backend),
        "calls": visitor.calls,
        "busy": busy,
        "waiting": busy and not working,
        "place": visitor.scheduler.place(call) if call and busy and not call.prefilled else 0,
        "working": views.detail(working) if busy and working and not working.timing else None,
        "error": call.error if call else "",
        "last": views.detail(history[-1]) if history else None,
        "history": [views.summary(record) for record in reversed(history)],
        "store": views.store(lab),
        "lesson": lesson_actions.card(visitor),
    }


def preview(visitor: Visitor, draft: Draft, revision: str | None = None) -> View:
    # A preview that crossed a lesson's own change of the draft must not undo it.
    if not visitor.walkthrough or revision == visitor.walkthrough.revision:
        visitor.remember(draft)
    record = _preview(visitor, draft)
    first = record.cause.change.token // record.block_size if record.cause.change else 0
    return views.detail(record) | {"block": views.block(visitor.lab.backend, record, first)}


def figures(visitor: Visitor, draft: Draft) -> View:
    return views.figures(draft.rule_set())


def send(visitor: Visitor, draft: Draft, prewarm: bool = False) -> View:
    earlier, request = visitor.page_call, replace(draft.request(), prewarm=prewarm)
    if walkthrough := visitor.walkthrough:
        walkthrough.load_models()
        visitor.page_call = visitor.submit(
            lambda waited: walkthrough.send(draft, prewarm, waited), _preview(visitor, draft)
        )
    else:
        visitor.page_call = visitor.send(request, draft.rule_set(), Sampling(0) if prewarm else Sampling())
    if earlier:
        earlier.stop()
    visitor.remember(renewed := changing.renew(draft))
    return {"draft": renewed.model_dump()}


def send_pair(visitor: Visitor, first: Draft, second: Draft) -> View:
    """Sends one request and then the other, so that the second's miss is measured."""
    runs = [(visitor.lab.render(draft.request()), draft.rule_set()) for draft in (first, second)]

    def both(waited: float) -> Generator[Record, None, None]:
        for prompt, rules in runs:
            yield from visitor.lab.run(prompt, rules, Sampling(16))

    visitor.page_call = visitor.submit(both)
    visitor.remember(second)
    return {}


def add_line(visitor: Visitor, draft: Draft, kind: changing.Kind) -> View:
    return {"draft": changing.add_line(draft, kind).model_dump()}


def repair(visitor: Visitor, draft: Draft) -> View:
    return {"draft": reduce(changing.move_behind_marker, draft.changing, draft).model_dump()}


def stop(visitor: Visitor) -> View:
    if visitor.call:
        visitor.call.stop()
    return {}


def request(visitor: Visitor, number: int) -> View:
    return views.detail(_sent(visitor, number))


def block(visitor: Visitor, index: Index, number: int | None = None, draft: Draft | None = None) -> View:
    """A block of the draft's preview, or of the request with this number."""
    record = _preview(visitor, draft) if draft else _sent(visitor, number)
    return views.block(visitor.lab.backend, record, index)


def skip(visitor: Visitor, seconds: Annotated[int, Field(gt=0, le=86_400)]) -> View:
    visitor.lab.skip(seconds)
    visitor.notify()
    return {}


def clear(visitor: Visitor) -> View:
    visitor.lab.clear()
    visitor.notify()
    return {}


def resize(visitor: Visitor, block_size: BlockSize, capacity: Annotated[int, Field(gt=0)] | None) -> View:
    visitor.lab.resize(block_size, capacity)
    visitor.notify()
    return {}


def history_charts(visitor: Visitor, colours: dict[str, str]) -> View:
    figures = [draw(visitor.lab.history, colours) for draw in (charts.latency, charts.cumulative_cost)]
    return {"figures": [json.loads(figure.to_json()) for figure in figures]}


def compare(visitor: Visitor) -> View:
    history = visitor.lab.history
    return {"rows": [views.outcome(replay(history, rules)) for rules in every_rule_set()] if history else []}


def show_code(visitor: Visitor, draft: Draft, address: str, key: str) -> View:
    return {"code": python_for(draft.request(), draft.rule_set(), address, key)}


def _preview(visitor: Visitor, draft: Draft) -> Record:
    return visitor.lab.preview(visitor.lab.render(draft.request()), draft.rule_set())


def _sent(visitor: Visitor, number: int | None) -> Record:
    running = [visitor.call.record] if visitor.call and visitor.call.record else []
    for record in visitor.lab.history + running:
        if record.number == number:
            return record
    raise Refusal("That request is no longer in the history.")


ACTIONS: list[Callable[..., View]] = [
    open_lab,
    preview,
    send,
    stop,
    request,
    block,
    skip,
    clear,
    resize,
    history_charts,
    figures,
    compare,
    show_code,
    send_pair,
    add_line,
    repair,
    *lesson_actions.ACTIONS,
]
