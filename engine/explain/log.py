"""Turns JSON items into requests, each with its time, its rules and the usage that its provider logged."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from sys import intern
from typing import Any, Literal

from pydantic import TypeAdapter, ValidationError

from ..errors import Refusal, first_problem
from ..prompt import Request, two_boxes
from ..prompt.chat import ChatBody
from ..prompt.gemini import GeminiBody
from ..prompt.messages import MessagesBody
from ..prompt.responses import ResponsesBody
from ..rules import Plan
from ..rules.usage import plan_of_usage
from .files import MAX_REPORTED, Item

Format = Literal["messages", "chat", "responses", "gemini", "text"]
CLOSELY = 1.0  # seconds between requests that have no time
_TIME = TypeAdapter(datetime)


@dataclass(frozen=True)
class Logged:
    where: str
    format: Format
    model: str
    request: Request
    body: Any
    lifetime: int | None = None  # the retention that the request asked for
    time: float = 0
    timed: bool = False
    usage: Plan | None = None


def parse_log(items: Iterable[Item]) -> list[Logged]:
    """In the file's order. Every item that cannot be read is reported."""
    log: list[Logged] = []
    problems = []
    for item in items:
        try:
            logged = _parse(item)
            log.append(logged if logged.timed or not log else replace(logged, time=log[-1].time + CLOSELY))
        except ValidationError as invalid:
            problems.append(f"{item.where}: {first_problem(invalid, 'time')}")
        except Refusal as refusal:
            problems.append(f"{item.where}: {refusal}")
    if problems or not log:
        raise Refusal("\n".join(problems[:MAX_REPORTED]) or "There are no requests in it.")
    # Items with no time before the first that has one lead up to it.
    first_timed = next((index for index, logged in enumerate(log) if logged.timed), 0)
    lead = [
        replace(logged, time=log[first_timed].time - CLOSELY * (first_timed - i))
        for i, logged in enumerate(log[:first_timed])
    ]
    return lead + log[first_timed:]


def parse_body(body: Any, where: str) -> Logged:
    if isinstance(body, str):
        return Logged(where, "text", "", two_boxes(body, "", 300), body)
    if not isinstance(body, dict) or not body.keys() & {"messages", "input", "contents"}:
        raise Refusal("not a request: it has no messages, input or contents.")
    kind: Format = "gemini" if "contents" in body else "responses" if "input" in body else _messages_or_chat(body)
    if kind == "messages":
        body = {"max_tokens": 1, "model": ""} | body
    parser: Any = {"messages": MessagesBody, "chat": ChatBody, "responses": ResponsesBody, "gemini": GeminiBody}[kind]
    parsed = parser.model_validate({"model": ""} | body)
    model = parsed.model.rpartition("/")[2]  # gateways and Google put a path before the name
    return Logged(where, kind, model, parsed.request(), body, getattr(parsed, "lifetime", None))


def _parse(item: Item) -> Logged:
    value = _interned(item.value)
    if not isinstance(value, dict) or "request" not in value:
        return parse_body(value, item.where)
    logged = parse_body(value["request"], item.where)
    response = value.get("response")
    if isinstance(response, dict):
        logged = replace(
            logged, usage=plan_of_usage(response), model=logged.model or str(response.get("modelVersion", ""))
        )
    time = value.get("time")
    if time is None or time == "":
        return logged
    # Pydantic reads seconds, milliseconds and ISO 8601. A time with no zone is taken as UTC.
    moment = _TIME.validate_python(time)
    return replace(logged, timed=True, time=moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())


def _messages_or_chat(body: dict[str, Any]) -> Format:
    messages = (
        [message for message in body["messages"] or [] if isinstance(message, dict)]
        if isinstance(body["messages"], list)
        else []
    )
    tools = body.get("tools") if isinstance(body.get("tools"), list) else []
    if any(message.get("role") in ("developer", "tool") or "tool_calls" in message for message in messages):
        return "chat"
    if any(isinstance(tool, dict) and "function" in tool for tool in tools or []):
        return "chat"
    return "messages" if body.keys() & {"system", "cache_control"} or "claude" in str(body.get("model")) else "chat"


def _interned(value: Any) -> Any:
    """A log repeats its long texts, so each is kept once."""
    if isinstance(value, dict):
        return {key: _interned(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [_interned(inner) for inner in value]
    return intern(value) if isinstance(value, str) else value
