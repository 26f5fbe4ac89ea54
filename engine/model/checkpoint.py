"""Finds a model's files: in a folder, in the Hub's cache, or by downloading them."""

import io
import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from huggingface_hub import snapshot_download
from huggingface_hub.errors import HFValidationError, LocalEntryNotFoundError
from tqdm import tqdm

from ..errors import Refusal

MAX_CONTEXT = 32_768  # bounds the working buffer of models that allow far more
SMALL_FILES = ["config.json", "generation_config.json", "tokenizer*.json", "chat_template.jinja"]
WEIGHTS = ["model*.safetensors", "model.safetensors.index.json"]


@dataclass(frozen=True)
class Checkpoint:
    name: str
    folder: Path
    context: int

    @property
    def revision(self) -> str:
        return self.folder.name  # the Hub's cache names a folder after its commit


def find(name: str) -> Checkpoint:
    """Fetches all but the weights, which is enough to count tokens."""
    folder = _snapshot(name, SMALL_FILES, "tokenizer.json")
    config = json.loads((folder / "config.json").read_bytes())
    return Checkpoint(name, folder, min(config.get("max_position_embeddings", MAX_CONTEXT), MAX_CONTEXT))


def fetch_weights(checkpoint: Checkpoint, report: Callable[[float], None]) -> Path:
    """Calls `report` with the share downloaded so far."""

    class Reporter(tqdm):  # type: ignore[misc]
        def __init__(self, *args: Any, **kwargs: Any) -> None:
            super().__init__(*args, **{**kwargs, "file": io.StringIO(), "disable": False})

        def update(self, n: float | None = 1) -> None:
            super().update(n)
            if self.unit == "B" and self.total:
                report(self.n / self.total)

    return _snapshot(checkpoint.name, SMALL_FILES + WEIGHTS, "model*.safetensors", Reporter)


def _snapshot(name: str, patterns: list[str], needed: str, progress: Any = None) -> Path:
    folder = Path(name).expanduser()
    if not folder.is_dir():
        try:
            folder = _cached(name, patterns, needed) or Path(
                snapshot_download(name, allow_patterns=patterns, tqdm_class=progress)
            )
        except (OSError, HFValidationError) as error:
            raise Refusal(
                "It is not a folder here, and could not be fetched from the Hugging Face Hub. "
                "Check the name and the connection; a gated model needs HF_TOKEN."
            ) from error
    if not any(folder.glob(needed)):
        raise Refusal(f"It has no {needed}.")
    return folder


def _cached(name: str, patterns: list[str], needed: str) -> Path | None:
    """Looks on disk first, so that the app starts offline and without a call to the Hub."""
    try:
        folder = Path(snapshot_download(name, allow_patterns=patterns, local_files_only=True))
    except LocalEntryNotFoundError:
        return None
    return folder if any(folder.glob(needed)) else None
