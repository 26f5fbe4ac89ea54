"""The backend and the lab when an outside server does the work. The local tokenizer still drives the preview."""

import json
import time
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import replace
from hashlib import sha256
from math import inf
from typing import Any

from ..backend import Backend, Status
from ..causes import Cause
from ..errors import Refusal
from ..lab import Lab
from ..model.job import Sampling
from ..prompt import Prompt
from ..record import Record, Stage, Timing
from ..rules import Lookup, Plan, Rules
from ..store import Chain
from .server import Server

RETRY_SECONDS = 2


class RemoteBackend(Backend):
    remote = True

    def __init__(self, tokenizer_model: str, server: Server) -> None:
        super().__init__(tokenizer_model)
        self.server = server

    @property
    def description(self) -> tuple[str, str]:
        return self.server.model or "engine", self.server.kind or "outside"

    def load_model(self) -> None:
        """Keeps trying, so that the server can be started after the app."""
        while self.status.stage != "ready":
            try:
                self.server.probe()
                self.status = Status("ready")
            except Refusal as refusal:
                self.status = Status("failed", message=str(refusal))
                time.sleep(RETRY_SECONDS)


class RemoteLab(Lab):
    """Its ledger is only an expectation. What was read is whatever the server reports."""

    backend: RemoteBackend

    def run(
        self, prompt: Prompt, rules: Rules, sampling: Sampling, *_: Any, **__: Any
    ) -> Generator[Record, None, None]:
        with self.backend.lock:
            lookup = self._lookup(prompt, rules, None, self.now())
            expected = self._plan(rules, lookup)
        salt = sha256(json.dumps([self.owner, prompt.request.salt]).encode()).hexdigest()
        self.backend.server.probe()
        record = replace(expected, stage="prefill", remote=True, counted=False, plan=Plan(len(prompt)))
        start, first, last, usage, finish = time.perf_counter(), 0.0, 0.0, None, None
        try:
            with closing(self.backend.server.stream(prompt.request, salt, sampling)) as chunks:
                for chunk in chunks:
                    usage = chunk.get("usage") or usage
                    for choice in chunk.get("choices") or []:
                        text, finish = choice.get("delta", {}).get("content") or "", choice.get("finish_reason")
                        # An opening chunk with only the role can come before the prefill is done.
                        if text or finish:
                            last = time.perf_counter() - start
                            first = first or last
                            record = (
                                record.answering(record.answer + text, sampling.stop)
                                if not record.stop_sequence
                                else record
                            )
                            yield record
        finally:
            if first:
                record = _reported(record, expected, usage)
                stage: Stage = "stopped" if not finish else "length" if finish == "length" else "ended"
                answer = record.answer if sampling.max_tokens else ""
                with self.backend.lock:
                    lookup.commit(expected.plan, -inf)
                    timing = Timing(0, first, 0, first, last - first)
                    record = self._history.add(replace(record, stage=stage, timing=timing, answer=answer))
        if not first:
            raise Refusal("The engine sent no answer.")
        yield record

    def _lookup(self, prompt: Prompt, rules: Rules, chain: Chain | None, now: float) -> Lookup:
        if rules.name != "self-hosted":
            raise Refusal("With an outside engine the rules are self-hosted, and the model's name is local.")
        return Lookup(self.ledger, prompt, rules.scope, now)


def _reported(record: Record, expected: Record, usage: dict[str, Any] | None) -> Record:
    usage = usage or {}
    total, read = (
        usage.get("prompt_tokens") or len(record.prompt),
        (usage.get("prompt_tokens_details") or {}).get("cached_tokens"),
    )
    cause = expected.cause
    if read is None:
        cause = Cause("unknown")
    elif expected.plan.contradicted_by(read, total):
        cause = Cause("unexplained")
    elif not cause.change and read > total / 2:
        cause = Cause("hit")
    output = usage.get("completion_tokens", 0)
    return replace(
        record,
        plan=Plan(total, read or 0, keeps=expected.plan.keeps),
        cause=cause,
        counted=read is not None,
        output_tokens=output,
    )


def new_lab(backend: Backend, clock: Callable[[], float] | None = time.time) -> Lab:
    return (RemoteLab if isinstance(backend, RemoteBackend) else Lab)(backend, clock)
