"""The body of Anthropic's POST /v1/messages."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from ..errors import Refusal
from .body import Blocks, as_message, checked, media_part, settings
from .request import Kind, Part, Request, Role, as_json, tool_part

LIFETIMES = {"5m": 300, "1h": 3600}


class CacheControl(BaseModel):
    type: Literal["ephemeral"]
    ttl: Literal["5m", "1h"] = "5m"


class Markable(BaseModel):
    cache_control: CacheControl | None = None

    @property
    def marker(self) -> int | None:
        return LIFETIMES[self.cache_control.ttl] if self.cache_control else None


class Block(Markable, extra="allow"):
    type: str
    text: str = ""
    thinking: str = ""
    id: str = ""
    name: str = ""
    input: Any = None
    tool_use_id: str = ""
    content: Annotated[list["Block"], Blocks] = []
    is_error: bool | None = None
    source: dict[str, Any] = {}

    def part(self, role: Role, path: str) -> Part:
        kind: Kind = "text"
        match self.type:
            case "text":
                if not self.text:
                    raise Refusal(f"{path}: a text block must not be empty.")
                text, path = self.text, f"{path}.text"
            case "thinking" if not self.marker:
                text = self.thinking
            case "document" if self.source.get("type") == "text":
                text = str(self.source.get("data", ""))
            case "tool_use":
                kind, text = "tool_use", f"Tool call {self.id}: {self.name}({as_json(self.input)})"
            case "tool_result":
                inner = [block for block in self.content if block.type != "text" or block.text]
                parts = [block.part(role, f"{path}.content[{i}]") for i, block in enumerate(inner)]
                label = "Error" if self.is_error else "Result"
                kind = "media" if any(part.kind == "media" for part in parts) else "tool_result"
                text = f"{label} of {self.tool_use_id}: " + "\n".join(part.text for part in parts)
            case _:
                content = self.model_dump(exclude={"cache_control"})
                kind, text = "media", media_part(role, path, self.type, content).text
        marker = self.marker or next((block.marker for block in self.content if block.marker), None)
        return Part(role, text, path, marker, kind, ends_message=False)


class Tool(Markable):
    name: str
    description: str = ""
    input_schema: dict[str, Any] = {}


class Message(BaseModel):
    role: Role
    content: Annotated[list[Block], Blocks, Field(min_length=1)]


class MessagesBody(Markable):
    model: str = Field(max_length=200)
    max_tokens: int = Field(ge=0)
    messages: list[Message] = Field(min_length=1)
    system: Annotated[list[Block], Blocks] = []
    tools: list[Tool] = []
    tool_choice: dict[str, Any] = {}
    thinking: dict[str, Any] = {}
    output_config: dict[str, Any] = {}
    speed: str | None = None
    stream: bool = False
    temperature: float | None = Field(default=None, ge=0, le=1)
    stop_sequences: list[Annotated[str, Field(min_length=1, max_length=200)]] = Field(default=[], max_length=16)
    cache_salt: str = ""  # vLLM's addition

    def request(self) -> Request:
        parts = [
            tool_part(tool.name, tool.description, tool.input_schema, f"tools[{i}]", tool.marker)
            for i, tool in enumerate(self.tools)
        ]
        parts += _parts("system", [block for block in self.system if block.text or block.marker], "system")
        for i, message in enumerate(self.messages):
            parts += _parts(message.role, message.content, f"messages[{i}].content")
        if not self.max_tokens:
            self._check_prewarm()
        # Stating a default is the same as leaving it out.
        effort, choice = self.output_config.get("effort"), {key: v for key, v in self.tool_choice.items() if v}
        options = settings(
            {
                "speed": (self.speed if self.speed != "standard" else None, "system"),
                "output_config.format": (self.output_config.get("format"), "system"),
                "tool_choice": (choice if choice not in ({}, {"type": "auto"}) else None, "messages"),
                "thinking": (self.thinking if self.thinking not in ({}, {"type": "disabled"}) else None, "messages"),
                "output_config.effort": (effort if effort != "high" else None, "messages"),
            }
        )
        return Request(checked(parts), self.cache_salt, self.marker, options, prewarm=not self.max_tokens)

    def _check_prewarm(self) -> None:
        conflicts = {
            "streaming": self.stream,
            "thinking": self.thinking.get("type") == "enabled",
            "output_config.format": self.output_config.get("format"),
            "a forced tool_choice": self.tool_choice.get("type") in ("tool", "any"),
        }
        for name, present in conflicts.items():
            if present:
                raise Refusal(f"max_tokens: 0 pre-warms the cache, which cannot be combined with {name}.")


def _parts(role: Role, blocks: list[Block], path: str) -> list[Part]:
    return as_message([block.part(role, f"{path}[{i}]") for i, block in enumerate(blocks)])
