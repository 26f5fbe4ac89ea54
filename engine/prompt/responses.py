"""The body of OpenAI's POST /v1/responses."""

from dataclasses import replace
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator

from .body import Blocks, as_message, checked, media_part
from .chat import RETENTION, ROLES, openai_settings
from .request import Part, Request, tool_part

LIFETIMES = {"30m": 1800, "12h": 43_200}


class Breakpoint(BaseModel):
    ttl: Literal["30m", "12h"] | None = None


class CacheOptions(BaseModel):
    mode: Literal["implicit", "explicit"] = "implicit"
    ttl: Literal["30m", "12h"] = "30m"
    prewarm: bool = False


class Content(BaseModel, extra="allow"):
    type: str
    text: str = ""
    prompt_cache_breakpoint: Breakpoint | None = None


class Item(BaseModel, extra="allow"):
    type: str = "message"
    role: str = "user"
    content: Annotated[list[Content], Blocks] = []
    output: Annotated[list[Content], Blocks] = []
    call_id: str = ""
    name: str = ""
    arguments: str = ""

    def parts(self, path: str, ttl: str) -> list[Part]:
        if self.type == "function_call":
            return [
                Part("assistant", f"Tool call {self.call_id}: {self.name}({self.arguments})", path, kind="tool_use")
            ]
        if self.type not in ("message", "function_call_output"):  # reasoning, or a built-in tool's work
            return [media_part("assistant", path, self.type, self.model_extra)]
        role, parts = ROLES.get(self.role, "assistant"), []
        for i, content in enumerate(self.content or self.output):
            where, point = f"{path}.{'output' if self.output else 'content'}[{i}]", content.prompt_cache_breakpoint
            part = Part(role, content.text, f"{where}.text")
            if not content.type.endswith("text"):
                part = media_part(role, where, content.type, content.model_extra)
            elif self.output:
                part = replace(part, kind="tool_result", text=f"Result of {self.call_id}: {content.text}")
            parts.append(replace(part, marker=LIFETIMES[point.ttl or ttl] if point else None, ends_message=False))
        return as_message(parts)


class ResponsesBody(BaseModel):
    model: str = ""
    input: Annotated[
        list[Item], BeforeValidator(lambda items: [{"content": items}] if isinstance(items, str) else items)
    ]
    instructions: str | None = None
    tools: list[dict[str, Any]] | None = None
    parallel_tool_calls: bool | None = None
    text: dict[str, Any] | None = None
    reasoning: dict[str, Any] | None = None
    service_tier: str | None = None
    prompt_cache_key: str | None = None
    prompt_cache_options: CacheOptions | None = None
    prompt_cache_retention: str | None = None

    @property
    def lifetime(self) -> int | None:
        return RETENTION.get(self.prompt_cache_retention or "")

    def request(self) -> Request:
        options, text = self.prompt_cache_options or CacheOptions(), self.text or {}
        parts = [
            tool_part(
                tool.get("name") or tool.get("type", ""),
                tool.get("description", ""),
                tool.get("parameters", {}),
                f"tools[{i}]",
            )
            for i, tool in enumerate(self.tools or [])
        ]
        parts += [Part("system", self.instructions, "instructions")] if self.instructions else []
        parts += [part for i, item in enumerate(self.input) for part in item.parts(f"input[{i}]", options.ttl)]
        chosen = {
            "parallel_tool_calls": self.parallel_tool_calls,
            "text.format": text.get("format"),
            "text.verbosity": text.get("verbosity"),
            "reasoning.effort": (self.reasoning or {}).get("effort"),
            "service_tier": self.service_tier,
        }
        automatic = LIFETIMES[options.ttl] if options.mode == "implicit" else None
        return Request(checked(parts), self.prompt_cache_key or "", automatic, openai_settings(chosen), options.prewarm)
