"""Serves any dialect: checks the request, runs it in the key's lab, and follows it to the end."""

from collections.abc import AsyncIterator, Callable
from functools import partial

from pydantic import ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Route

from ..errors import Busy, Refusal, first_problem
from ..record import Record
from ..rules import PRESETS
from ..scheduler import Call
from ..visitors import Visitor, Visitors
from .chat import Chat
from .dialect import ApiError, Dialect
from .messages import Messages

MAX_BODY_BYTES = 4_000_000
DISCONNECT_CHECK_SECONDS = 0.25


def api_routes(visitors: Visitors, only_page_keys: bool) -> list[Route]:
    def key_of(http: Request) -> str:
        key = http.headers.get("x-api-key") or http.headers.get("authorization", "").partition(" ")[2].strip()
        if not key or (only_page_keys and not visitors.knows(key)):
            raise ApiError(401, "Send the API key that the page gives you under Show as code.")
        return key

    return [
        Route("/v1/messages", partial(_serve, Messages, visitors, key_of), methods=["POST"]),
        Route("/v1/chat/completions", partial(_serve, Chat, visitors, key_of), methods=["POST"]),
        Route("/v1/models", partial(_models, key_of if only_page_keys else lambda http: "")),
        Route("/v1/{path:path}", _not_served, methods=["GET", "POST", "DELETE"]),
        Route("/healthz", partial(_health, visitors)),
    ]


async def _serve(kind: type[Dialect], visitors: Visitors, key_of: Callable[[Request], str], http: Request) -> Response:
    try:
        key = key_of(http)
        dialect = kind(await _body(http))
        if visitors.backend.status.stage == "failed" or not visitors.backend.template:
            raise ApiError(503, visitors.backend.status.message or "The model is still loading.")
        visitor = visitors.get(key)
        call = await run_in_threadpool(visitor.send, dialect.request, dialect.rules, dialect.sampling)
        # A stream begins only after the prefill, so that a failure there still gets its status code.
        record = await _until(http, visitor, call, lambda: dialect.stream and call.answering)
    except ValidationError as invalid:
        return _error(kind, 400, first_problem(invalid, "body"))
    except Refusal as refusal:
        status = refusal.status if isinstance(refusal, ApiError) else 429 if isinstance(refusal, Busy) else 400
        return _error(kind, status, str(refusal))
    except ClientDisconnect:
        return Response(status_code=499)
    if not dialect.stream:
        return JSONResponse(dialect.reply(record))
    return StreamingResponse(_events(dialect, http, visitor, call, record), media_type="text/event-stream")


async def _events(dialect: Dialect, http: Request, visitor: Visitor, call: Call, record: Record) -> AsyncIterator[str]:
    sent, undecided = 0, max(map(len, dialect.sampling.stop), default=1) - 1  # text that may yet become a stop
    try:
        yield "".join(dialect.opening(record))
        while True:
            finished = record.stage not in ("prefill", "decode")
            text = record.answer[sent : None if finished else max(len(record.answer) - undecided, 0)]
            if text:
                yield dialect.delta(text)
                sent += len(text)
            if finished:
                break
            record = await _until(http, visitor, call, partial(lambda seen: call.record is not seen, record))
        yield "".join(dialect.closing(record))
    except ApiError as error:
        yield dialect.event(dialect.error(error.status, str(error)))
    except ClientDisconnect:
        pass
    finally:
        call.stop()


async def _until(http: Request, visitor: Visitor, call: Call, ready: Callable[[], bool]) -> Record:
    """The call's record, once `ready` or done. A client that has left stops the call."""
    while True:
        version = visitor.version
        if call.done or ready():
            break
        if await http.is_disconnected():
            call.stop()
            raise ClientDisconnect
        await visitor.changed(version, DISCONNECT_CHECK_SECONDS)
    if call.error or call.stopped or not call.record:
        raise ApiError(500 if call.error else 400, call.error or "The request was stopped from the lab's page.")
    return call.record


async def _body(http: Request) -> bytes:
    body = bytearray()
    async for chunk in http.stream():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            raise ApiError(413, f"The request body is larger than the limit of {MAX_BODY_BYTES:,} bytes.")
    return bytes(body)


def _error(kind: type[Dialect], status: int, message: str) -> Response:
    return JSONResponse(kind.error(status, message), status)


async def _not_served(http: Request) -> Response:
    return _error(
        _dialect_of(http), 404, "This lab serves POST /v1/messages, POST /v1/chat/completions and GET /v1/models."
    )


def _dialect_of(http: Request) -> type[Dialect]:
    return Messages if "anthropic-version" in http.headers else Chat


async def _models(key_of: Callable[[Request], str], http: Request) -> Response:
    try:
        key_of(http)
    except ApiError as error:
        return _error(_dialect_of(http), error.status, str(error))
    owners = {model: preset.provider or "local" for preset in PRESETS.values() for model in preset.models}
    if _dialect_of(http) is Chat:
        listed = [{"id": model, "object": "model", "created": 0, "owned_by": owners[model]} for model in owners]
        return JSONResponse({"object": "list", "data": listed})
    same = {"type": "model", "created_at": "1970-01-01T00:00:00Z", "lifecycle": "active"}
    data = [same | {"id": model, "display_name": model} for model in owners]
    return JSONResponse({"data": data, "has_more": False, "first_id": data[0]["id"], "last_id": data[-1]["id"]})


async def _health(visitors: Visitors, _: Request) -> Response:
    stage = visitors.backend.status.stage
    return JSONResponse({"status": stage}, 200 if stage == "ready" else 503)
