"""What the providers' request bodies have in common."""

from collections.abc import Mapping
from typing import Any

from pydantic import BeforeValidator

from ..errors import Refusal
from .request import Level, Part, Setting, as_json

MAX_PARTS = 2000


def _as_blocks(content: Any) -> Any:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content or []


# A string means the same as one text block.
Blocks = BeforeValidator(_as_blocks)


def settings(values: Mapping[str, tuple[Any, Level]]) -> tuple[Setting, ...]:
    """Those that are set. The order of keys within one does not reach the model."""
    return tuple(
        Setting(name, as_json(dict(sorted(value.items())) if isinstance(value, dict) else value), level)
        for name, (value, level) in values.items()
        if value is not None
    )


def unsupported(path: str, kind: str) -> Refusal:
    return Refusal(f"{path}: the local model reads text and tools only, and cannot take this {kind[:40]} block.")


def checked(parts: list[Part]) -> tuple[Part, ...]:
    if len(parts) > MAX_PARTS:
        raise Refusal(f"The request has {len(parts):,} content blocks, and the limit is {MAX_PARTS:,}.")
    if not parts or parts[-1].role == "assistant":
        raise Refusal("messages: the conversation must end with a user message or a tool result.")
    return tuple(parts)
