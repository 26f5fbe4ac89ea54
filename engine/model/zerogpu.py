"""Hugging Face's ZeroGPU: the GPU is lent for one call at a time, to a fork that may then vanish.

So the web process owns the index, the pool lies in host memory that every fork shares, and a call
takes only token ids and slot numbers across.
"""

import mmap
import os
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass
from math import prod

import spaces
import torch

from ..errors import Refusal
from .job import Event, Job, Prefilled
from .runner import Runner

QUOTA_SPENT = (
    "Hugging Face has no GPU time left for you today. Sign in there for more, try again later, or run Prefix Lab "
    "on your own machine. The preview still works."
)


def shared_pool(shape: tuple[int, ...], dtype: torch.dtype) -> torch.Tensor:
    """An anonymous mapping, so writes are seen by the web process and by forks both old and new."""
    return torch.frombuffer(mmap.mmap(-1, prod(shape) * dtype.itemsize), dtype=dtype).view(shape)


@dataclass(frozen=True)
class ForkedRunner(Runner):
    on_gpu: Callable[[Job], Generator[Event, None, None]]

    @property
    def device_name(self) -> str:
        return "ZeroGPU"

    @property
    def working_tokens(self) -> int:
        return 0  # one call at a time: a paused one would still use up its visitor's quota

    def run(self, job: Job) -> Generator[Event, None, None]:
        try:
            # Closing waits for the fork to stop, so it cannot write to slots that have been given back.
            with closing(self.on_gpu(job)) as events:
                for event in events:
                    if isinstance(event, Prefilled):  # copies cross to the GPU here, and are no part of a prefill
                        seconds = event.seconds - event.copy_seconds
                        event = Prefilled(event.logits, seconds, 0, transfer_seconds=event.copy_seconds)
                    yield event
        except Exception as error:
            title = getattr(error, "title", "")  # `spaces` raises Gradio's errors
            if not title:
                raise
            raise Refusal(QUOTA_SPENT if "quota" in title else f"{title}. Your text and cache are kept.") from None


def on_zerogpu(runner: Runner) -> ForkedRunner:
    warmed_up: set[int] = set()

    # A visitor is admitted only if the time asked for is still in their quota, so ask for little.
    @spaces.GPU(duration=lambda job: 8 + job.sampling.max_tokens // 25)  # type: ignore[untyped-decorator,unused-ignore]
    def on_gpu(job: Job) -> Generator[Event, None, None]:
        if os.getpid() not in warmed_up:
            runner.warm_up()
            warmed_up.add(os.getpid())
        yield from runner.run(job)

    return ForkedRunner(runner.decoder, runner.pool, runner.stop_tokens, on_gpu)
