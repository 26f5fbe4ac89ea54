"""A request, in one form for every provider."""

import json
from dataclasses import dataclass, replace
from typing import Literal

Role = Literal["system", "user", "assistant"]
Kind = Literal["text", "tool", "tool_use", "tool_result", "media"]
Level = Literal["tools", "system", "messages"]


@dataclass(frozen=True)
class Part:
    """One content block. (In this code, a "block" is always a block of the KV store.)"""

    role: Role
    text: str
    path: str  # where its author will find it, such as "system[0].text"
    marker: int | None = None  # the lifetime in seconds that a cache marker here asks for
    kind: Kind = "text"
    ends_message: bool = True


@dataclass(frozen=True)
class Setting:
    """A request option that the provider renders into the prompt, at the start of a level."""

    name: str
    value: str
    level: Level


@dataclass(frozen=True)
class Request:
    parts: tuple[Part, ...]  # tools, then system text, then messages
    salt: str = ""
    automatic: int | None = None  # the lifetime of a marker that the provider places itself
    settings: tuple[Setting, ...] = ()
    prewarm: bool = False

    def first_part(self, level: Level) -> int:
        """The index at which a level starts."""
        if level == "tools":
            return 0
        earlier = [part.kind == "tool" if level == "system" else part.role == "system" for part in self.parts]
        return [*earlier, False].index(False)

    def with_lifetime(self, lifetime: int | None) -> "Request":
        """The same markers, all asking for one lifetime."""
        parts = tuple(replace(part, marker=part.marker and lifetime) for part in self.parts)
        return replace(self, parts=parts, automatic=self.automatic and lifetime)


def tool_part(name: str, description: str, schema: object, path: str, marker: int | None = None) -> Part:
    """Tools go ahead of the system text, since small models' templates have no place for them."""
    text = as_json({"name": name, "description": description, "input_schema": schema})
    return Part("system", text, path, marker, "tool", ends_message=False)


def as_json(value: object) -> str:
    """Keeps the order of keys, which reaches the model."""
    return json.dumps(value, ensure_ascii=False)


def two_boxes(prefix: str, suffix: str, lifetime: int | None, salt: str = "") -> Request:
    """The playground's request: a marked system text, then a question."""
    return Request((Part("system", prefix, "prefix", lifetime), Part("user", suffix, "suffix")), salt)
