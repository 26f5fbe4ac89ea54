"""What the providers' request bodies have in common."""

import json
from collections.abc import Mapping
from dataclasses import replace
from hashlib import sha256
from typing import Any

from pydantic import BeforeValidator

from ..errors import Refusal
from .request import Level, Part, Role, Setting, as_json

MAX_PARTS = 5000


def _as_blocks(content: Any) -> Any:
    if isinstance(content, str):
        return [{"type": "text", "text": content}]
    return [content] if isinstance(content, dict) else content or []


# A string means the same as one text block.
Blocks = BeforeValidator(_as_blocks)


def settings(values: Mapping[str, tuple[Any, Level]]) -> tuple[Setting, ...]:
    """Those that are set. The order of keys within one does not reach the model."""
    return tuple(
        Setting(name, as_json(dict(sorted(value.items())) if isinstance(value, dict) else value), level)
        for name, (value, level) in values.items()
        if value is not None
    )


def media_part(role: Role, path: str, kind: str, content: object) -> Part:
    """An image, or any other block that is not text. A hash of its bytes stands in for it."""
    digest = sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:16]
    return Part(role, f"[{kind[:40]} {digest}]", path, kind="media", ends_message=False)


def as_message(parts: list[Part]) -> list[Part]:
    """The last part ends the message."""
    return parts[:-1] + [replace(part, ends_message=True) for part in parts[-1:]]


def checked(parts: list[Part]) -> tuple[Part, ...]:
    if not 0 < len(parts) <= MAX_PARTS:
        raise Refusal(f"The request has {len(parts):,} content blocks, and must have from 1 to {MAX_PARTS:,}.")
    return tuple(parts)
