"""The result of one request. Every meter, chart and JSON reply is drawn from it."""

from dataclasses import dataclass, replace
from typing import Any, Literal

from .causes import Attempt, Cause
from .model.job import Progress
from .rules import Cost

Stage = Literal["preview", "prefill", "decode", "ended", "length", "stopped"]


@dataclass(frozen=True)
class Timing:
    """Measured seconds."""

    wait: float  # for the model to be free
    prefill: float  # from the look-up to the first token's logits, without waiting
    cache: float  # the part of the prefill spent on look-up, gathering and storing
    first_token: float | None = None  # from arrival, with tokenising and waiting
    decode: float = 0  # for the tokens after the first
    transfer: float = 0  # ZeroGPU: copying blocks to and from the GPU, which is no part of the prefill


@dataclass(frozen=True)
class Record(Attempt):
    cause: Cause
    arrived: float  # by the lab's clock
    clearings: int  # how often the cache had been emptied by then
    block_size: int
    running: Cost  # of every request under these rules so far, this one included
    stage: Stage = "preview"
    progress: Progress | None = None  # during the prefill
    timing: Timing | None = None
    answer: str = ""
    output_tokens: int = 0
    stop_sequence: str | None = None
    shared: bool = False  # another visitor's run of the same lesson step served this one
    remote: bool = False  # an outside server ran it, so "prefill" is the time to its first token
    counted: bool = True  # False if that server did not say how many tokens it read

    def with_token(self, seconds: float, since_arrival: float) -> "Record":
        assert self.timing
        timing = (
            replace(self.timing, decode=self.timing.decode + seconds)
            if self.output_tokens
            else replace(self.timing, first_token=since_arrival)
        )
        return replace(self, timing=timing, output_tokens=self.output_tokens + 1)

    def answering(self, text: str, stops: tuple[str, ...]) -> "Record":
        """With this answer, cut at the first stop sequence in it."""
        stop = min((stop for stop in stops if stop in text), key=text.index, default=None)
        return replace(self, answer=text.partition(stop)[0] if stop else text, stop_sequence=stop)

    @property
    def cost(self) -> Cost:
        return self.rules.cost(self.plan, self.output_tokens)

    @property
    def usage(self) -> dict[str, Any]:
        return self.reported(self.rules.usage(self.plan, self.output_tokens))

    def reported(self, usage: dict[str, Any]) -> dict[str, Any]:
        """A count that an outside server left out is null, and never zero."""
        unknown = {"prompt_tokens_details": None, "cache_read_input_tokens": None}
        return usage if self.counted else {name: unknown.get(name, value) for name, value in usage.items()}
