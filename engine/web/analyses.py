"""The Explain and Plan tabs' routes. An upload is read from the request, and never touches the disk."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from pydantic import BaseModel, ValidationError
from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Route

from ..causes.text import redacted
from ..errors import Refusal
from ..explain import report
from ..explain.analysis import Finding, analyse
from ..explain.files import Item, read_text
from ..explain.log import parse_log
from ..explain.repair import repair
from ..rules import PRESETS
from ..visitors import Visitors
from ..workload.plan import Workload, plan_month
from ..workload.replay import Progress, Traffic
from . import analysis_charts as charts

Json = dict[str, Any]
MAX_UPLOAD_BYTES = 120_000_000
MAX_JOBS = 4  # running or waiting; each can hold an upload
MAX_PAIRS = 20


class Upload(BaseModel):
    texts: list[tuple[str, str]] = []  # names and contents
    rules: str | None = None
    workload: Workload = Workload()

    def items(self) -> Iterator[Item]:
        return (item for name, text in self.texts for item in read_text(text, name))


def explain(upload: Upload, progress: Progress, context: int) -> Json:
    if upload.rules and upload.rules not in PRESETS:
        raise Refusal("There is no such rule set.")
    findings = analyse(parse_log(upload.items()), upload.rules, lambda share: progress(0.6 * share))
    fixed = repair(findings, upload.rules, lambda share: progress(0.6 + 0.4 * share))
    result = report.report(findings, fixed)
    changed = sorted((i for i, f in enumerate(findings) if f.earlier is not None), key=lambda i: -findings[i].lost)
    pairs = {i: [findings[findings[i].earlier or 0], findings[i]] for i in changed}
    fitting = [(i, pair) for i, pair in pairs.items() if all(f.plan.total < context for f in pair)][:MAX_PAIRS]
    return {
        "result": result,
        "csv": report.as_csv(result["requests"]),
        "figures": [charts.timeline(result["requests"])] if len(findings) > 2 else [],
        "repaired": fixed and "".join(report.repaired_lines(fixed)),
        "pairs": {i: drafts for i, pair in fitting if all(drafts := list(map(_as_draft, pair)))},
    }


def plan(upload: Upload, progress: Progress, context: int) -> Json:
    result = plan_month(upload.workload)
    figures = [charts.cost_against_rate(upload.workload), charts.planned_capacity(upload.workload)]
    return {"result": result, "csv": report.as_csv(result["rows"]), "figures": figures}


def replay(upload: Upload, progress: Progress, context: int) -> Json:
    traffic = Traffic(upload.items())
    rows = traffic.compare(progress=lambda share: progress(0.7 * share))
    curve = traffic.capacity_curve(rows[0]["input_tokens"])
    result = {"rule_sets": rows, "read_share_by_capacity": curve}
    return {"result": result, "csv": report.as_csv(rows), "figures": [charts.read_against_capacity(curve)]}


def analysis_routes(visitors: Visitors) -> list[Route]:
    # A worker for long jobs and one for plans, so that neither the page's calls nor a plan wait for a large log.
    workers = {False: ThreadPoolExecutor(1), True: ThreadPoolExecutor(1)}
    jobs: set[object] = set()

    def route(job: Callable[[Upload, Progress, int], Json]) -> Route:
        async def serve(http: Request) -> Response:
            if not visitors.knows(http.headers.get("x-lab-key", "")):  # so a password covers this too
                return JSONResponse({"refused": "Reload the page."}, 401)
            if len(jobs) >= MAX_JOBS and job is not plan:
                return JSONResponse({"refused": "Other logs are being read. Try again in a moment."}, 429)
            body, checkpoint = await http.body(), visitors.backend.checkpoint
            work = _Job(
                lambda progress: job(
                    Upload.model_validate_json(body), progress, checkpoint.context if checkpoint else 0
                )
            )
            future = workers[job is plan].submit(work.run)
            jobs.add(future)
            future.add_done_callback(jobs.discard)
            return StreamingResponse(work.lines(asyncio.wrap_future(future)), media_type="application/x-ndjson")

        return Route(f"/analyse/{job.__name__}", serve, methods=["POST"])

    return [route(explain), route(plan), route(replay)]


class _Job:
    """Streams its progress, a line at a time, and then its result. It stops when the visitor leaves."""

    def __init__(self, work: Callable[[Progress], Json]) -> None:
        self.work, self.share, self.abandoned = work, 0.0, False

    def run(self) -> str:
        try:
            return json.dumps(self.work(self._progress))
        except Refusal as refusal:
            return json.dumps({"refused": str(refusal)})
        except ValidationError as invalid:
            first = invalid.errors()[0]
            return json.dumps({"refused": f"{'.'.join(map(str, first['loc'][1:]))}: {first['msg']}."})

    async def lines(self, future: "asyncio.Future[str]") -> AsyncIterator[str]:
        try:
            while not (await asyncio.wait([future], timeout=0.25))[0]:
                yield json.dumps({"progress": self.share}) + "\n"
            yield future.result() + "\n"
        finally:
            self.abandoned = True

    def _progress(self, share: float) -> None:
        if self.abandoned:
            raise Refusal("Stopped.")
        self.share = share


def _as_draft(finding: Finding) -> Json | None:
    """The request in the playground's expanded view, which has no place for media."""
    request, rules = finding.logged.request, finding.rules
    if any(part.kind == "media" for part in request.parts):
        return None
    parts = [
        {
            "kind": "tool"
            if part.kind == "tool"
            else "document"
            if part.role == "user" and not part.ends_message
            else part.role,
            "text": redacted(part.text),
            "marker": part.marker,
        }
        for part in request.parts[:-1]
    ]
    return {
        "view": "parts",
        "parts": parts,
        "suffix": redacted(request.parts[-1].text),
        "automatic": bool(request.automatic or request.parts[-1].marker),
        "rules": rules.name,
        "model": rules.model if rules.model in PRESETS[rules.name].models else None,
        "lifetime": None,
        "own": {},
        "changing": {},
    }
