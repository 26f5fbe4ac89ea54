"""The Explain and Plan tabs' routes. An upload is read from the request, and never touches the disk."""

import asyncio
import subprocess
import sys
from collections.abc import AsyncIterator
from pathlib import Path

import anyio
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Route

from ..visitors import Visitors
from . import analysis_jobs

MAX_UPLOAD_BYTES = 120_000_000
SMALL_BYTES = 100_000
MAX_LARGE_JOBS = 2


def analysis_routes(visitors: Visitors) -> list[Route]:
    places = asyncio.Semaphore(MAX_LARGE_JOBS)

    async def serve(http: Request) -> Response:
        job, checkpoint = http.path_params["job"], visitors.backend.checkpoint
        if job not in analysis_jobs.JOBS or not visitors.knows(http.headers.get("x-lab-key", "")):
            return JSONResponse({"refused": "Reload the page."}, 401)  # so a password covers this too
        body, context = await http.body(), checkpoint.context if checkpoint else 0
        if len(body) <= SMALL_BYTES:
            return Response(
                await run_in_threadpool(analysis_jobs.run, job, body, context), media_type="application/json"
            )
        if places.locked():
            return JSONResponse({"refused": "Other logs are being read. Try again in a moment."}, 429)
        return StreamingResponse(_in_a_process(places, job, body, context), media_type="application/x-ndjson")

    return [Route("/analyse/{job}", serve, methods=["POST"])]


async def _in_a_process(places: asyncio.Semaphore, job: str, body: bytes, context: int) -> AsyncIterator[bytes]:
    """In a thread, long work in Python would hold the GIL against the model. If the visitor leaves, it is ended."""
    command, root = [sys.executable, "-m", analysis_jobs.__name__, job, str(context)], Path(__file__).parents[2]
    async with places, await anyio.open_process(command, cwd=root, stderr=subprocess.DEVNULL) as process:
        assert process.stdin and process.stdout
        await process.stdin.send(body)
        await process.stdin.aclose()
        async for lines in process.stdout:
            yield lines
