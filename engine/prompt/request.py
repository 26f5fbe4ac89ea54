"""A request, in one form for every provider."""

from dataclasses import dataclass
from typing import Literal

Role = Literal["system", "user", "assistant"]


@dataclass(frozen=True)
class Part:
    """One content block. (In this code, a "block" is always a block of the KV store.)"""

    role: Role
    text: str
    path: str  # where its author will find it, such as "system[0].text"
    marker: int | None = None  # the lifetime in seconds that a cache marker here asks for


@dataclass(frozen=True)
class Request:
    parts: tuple[Part, ...]
    salt: str = ""


def two_boxes(prefix: str, suffix: str, lifetime: int | None, salt: str = "") -> Request:
    """The playground's request: a marked system text, then a question."""
    return Request((Part("system", prefix, "prefix", lifetime), Part("user", suffix, "suffix")), salt)
