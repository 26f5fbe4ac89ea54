"""The body of OpenAI's POST /v1/chat/completions."""

from dataclasses import replace
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field

from .body import Blocks, as_message, checked, media_part, settings
from .messages import Markable
from .request import Part, Request, Role, Setting, tool_part

THIRTY_MINUTES = 1800
RETENTION = {"in_memory": 300, "24h": 1800}  # how long each typically lasts
DEFAULTS: dict[str, list[Any]] = {
    "parallel_tool_calls": [True],
    "response_format": [{"type": "text"}],
    "format": [{"type": "text"}],
    "verbosity": ["medium"],
    "service_tier": ["auto", "default"],
}
ROLES: dict[str, Role] = {"developer": "system", "system": "system", "user": "user", "tool": "user"}


class Breakpoint(BaseModel):
    mode: Literal["explicit"]
    ttl: Literal["30m"] = "30m"  # 12h is for the Responses API only


class CacheOptions(BaseModel):
    mode: Literal["implicit", "explicit"] = "implicit"
    ttl: Literal["30m"] = "30m"


class Content(Markable, extra="allow"):
    """Gateways pass Anthropic's cache_control through this format."""

    type: str
    text: str = ""
    prompt_cache_breakpoint: Breakpoint | None = None


class Function(BaseModel):
    name: str
    description: str = ""
    parameters: dict[str, Any] = {}
    arguments: str = ""


class Tool(BaseModel):
    """A definition, or a call."""

    id: str = ""
    function: Function


class Message(BaseModel):
    role: Literal["developer", "system", "user", "assistant", "tool"]
    content: Annotated[list[Content], Blocks] = []
    tool_calls: list[Tool] | None = None
    tool_call_id: str = ""

    def parts(self, path: str) -> list[Part]:
        role, parts = ROLES.get(self.role, "assistant"), []
        for i, content in enumerate(self.content):
            marker = THIRTY_MINUTES if content.prompt_cache_breakpoint else content.marker
            part = Part(role, content.text, f"{path}.content[{i}].text", marker, ends_message=False)
            if content.type != "text":
                part = replace(
                    media_part(role, f"{path}.content[{i}]", content.type, content.model_extra), marker=marker
                )
            elif self.role == "tool":
                part = replace(part, kind="tool_result", text=f"Result of {self.tool_call_id}: {content.text}")
            parts.append(part)
        for i, call in enumerate(self.tool_calls or []):
            text = f"Tool call {call.id}: {call.function.name}({call.function.arguments})"
            parts.append(Part(role, text, f"{path}.tool_calls[{i}]", kind="tool_use", ends_message=False))
        return as_message(parts)


class StreamOptions(BaseModel):
    include_usage: bool = False


Stops = Annotated[
    list[Annotated[str, Field(min_length=1, max_length=200)]],
    BeforeValidator(lambda stop: [stop] if isinstance(stop, str) else stop or []),
    Field(max_length=4),
]


class ChatBody(Markable):
    model: str = Field(max_length=200)
    messages: list[Message] = Field(min_length=1)
    tools: list[Tool] | None = None
    parallel_tool_calls: bool | None = None
    response_format: dict[str, Any] | None = None
    reasoning_effort: str | None = None
    verbosity: str | None = None
    service_tier: str | None = None
    prompt_cache_key: str | None = None
    prompt_cache_options: CacheOptions | None = None
    prompt_cache_retention: Literal["in_memory", "24h"] | None = None
    cache_salt: str | None = None  # vLLM's addition
    max_completion_tokens: int | None = Field(default=None, ge=1)
    max_tokens: int | None = Field(default=None, ge=1)
    temperature: float | None = Field(default=None, ge=0, le=2)
    stop: Stops = Field(default=[])
    n: int | None = None
    stream: bool | None = None
    stream_options: StreamOptions | None = None

    @property
    def lifetime(self) -> int | None:
        return RETENTION.get(self.prompt_cache_retention or "")

    def request(self) -> Request:
        parts = [
            tool_part(tool.function.name, tool.function.description, tool.function.parameters, f"tools[{i}]")
            for i, tool in enumerate(self.tools or [])
        ]
        parts += [part for i, message in enumerate(self.messages) for part in message.parts(f"messages[{i}]")]
        names = {"parallel_tool_calls", "response_format", "reasoning_effort", "verbosity", "service_tier"}
        options = openai_settings(self.model_dump(include=names))
        implicit = (self.prompt_cache_options or CacheOptions()).mode == "implicit" and "claude" not in self.model
        salt = self.cache_salt or self.prompt_cache_key or ""
        return Request(checked(parts), salt, THIRTY_MINUTES if implicit else self.marker, options)


def openai_settings(chosen: dict[str, Any]) -> tuple[Setting, ...]:
    """OpenAI's hidden instructions come first, so each of these changes the whole prefix. tool_choice is not one."""
    changed = {name: value for name, value in chosen.items() if value not in DEFAULTS.get(name.rpartition(".")[2], ())}
    return settings({name: (value, "tools") for name, value in changed.items()})
