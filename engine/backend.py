"""What all visitors share: one model, and one block store."""

import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from time import perf_counter
from typing import TYPE_CHECKING, Literal

from tokenizers.decoders import DecodeStream

from .errors import Refusal
from .model.checkpoint import Checkpoint, fetch_weights, find
from .model.job import Sampling
from .prompt import Prompt, Request, Template, common_length
from .samples import HANDBOOK, LONG_HANDBOOK, shipped_requests
from .shared_runs import SharedRuns
from .store import BlockIndex, Chain, root_key

if TYPE_CHECKING:
    from .model.runner import Runner

# No real text has this many characters per token, so longer input is refused without tokenising it.
MAX_CHARACTERS_PER_TOKEN = 16


@dataclass(frozen=True)
class Status:
    stage: Literal["downloading", "loading", "ready", "failed"]
    share: float | None = None  # of the download
    message: str = ""


class Backend:
    """Comes up in two steps: previews work once it has the template, and requests once it has the runner."""

    remote = False

    def __init__(self, model: str, store_mb: int | None = None, long_sample: bool = False) -> None:
        self.model, self.store_mb = model, store_mb
        self.sample = LONG_HANDBOOK if long_sample else HANDBOOK
        self.status = Status("loading")
        self.checkpoint: Checkpoint | None = None
        self.template: Template | None = None
        self.runner: Runner | None = None
        self.index = BlockIndex(0)
        self.lock = threading.RLock()  # guards the index and the ledgers; never held while the model runs
        self.shared_runs = SharedRuns()
        self._shipped: list[Prompt] = []

    @property
    def description(self) -> tuple[str, str]:
        """The model's name, and where it runs."""
        return self.model.rstrip("/").rpartition("/")[2], self.runner.device_name if self.runner else ""

    def load(self) -> None:
        try:
            checkpoint = find(self.model)
            template = Template(checkpoint.folder)
            self._shipped = [template.render(request) for request in shipped_requests()]
            self.checkpoint, self.template = checkpoint, template
            self.load_model()
        except Exception as error:
            self.status = Status("failed", message=f"The model {self.model} cannot be used. {error}")
            logging.getLogger(__name__).error(self.status.message, exc_info=not isinstance(error, Refusal))

    def load_model(self) -> None:
        from .model.load import check_supported, load_runner  # torch takes seconds to import

        assert self.checkpoint and self.template
        check_supported(self.checkpoint.folder)
        folder = fetch_weights(self.checkpoint, self._downloading)
        self.status = Status("loading")
        self.serve(load_runner(folder, self.store_mb, self.template.end_of_turn))

    def serve(self, runner: "Runner") -> None:
        with self.lock:
            self.runner, self.index, self.status = runner, BlockIndex(runner.slots), Status("ready")
            self.shared_runs, self.ready_since = SharedRuns(), perf_counter()

    def loaded(self) -> "Runner":
        if self.runner is None:
            raise Refusal(self.status.message or "The model is still loading.")
        return self.runner

    def decode(self, tokens: list[int]) -> str:
        return self.template.tokenizer.decode(tokens) if self.template else ""

    def decoder(self) -> Callable[[int], str]:
        """Turns an answer's tokens into text one by one, and holds back half a character."""
        stream, template = DecodeStream(skip_special_tokens=True), self.template
        assert template
        return lambda token: stream.step(template.tokenizer, token) or ""

    def fitted(self, sampling: Sampling, prompt: Prompt) -> Sampling:
        assert self.checkpoint
        return replace(sampling, max_tokens=min(sampling.max_tokens, self.checkpoint.context - len(prompt)))

    def render(self, request: Request) -> Prompt:
        if self.template is None or self.checkpoint is None:
            raise Refusal(self.status.message or "The tokenizer is still loading.")
        limit = self.checkpoint.context - 1  # the answer needs room too
        characters = sum(len(part.text) for part in request.parts)
        if characters > limit * MAX_CHARACTERS_PER_TOKEN:
            raise Refusal(f"The prompt is too long: {characters:,} characters, and this model takes {limit:,} tokens.")
        prompt = self.template.render(request)
        if len(prompt) > limit:
            raise Refusal(f"The prompt is too long: {len(prompt):,} tokens, and this model takes {limit:,}.")
        return prompt

    def chain(self, prompt: Prompt, block_size: int) -> Chain:
        root = root_key(
            model=self.model,
            revision=self.checkpoint.revision if self.checkpoint else "",
            dtype=self.runner.dtype_name if self.runner else "",
            salt=prompt.request.salt,
        )
        return Chain(root, prompt.tokens, block_size)

    def public_length(self, prompt: Prompt) -> int:
        """How many leading tokens are text that ships with the app, and so are nobody's secret."""
        return max((common_length(prompt.tokens, sample.tokens) for sample in self._shipped), default=0)

    def _downloading(self, share: float) -> None:
        self.status = Status("downloading", share)
