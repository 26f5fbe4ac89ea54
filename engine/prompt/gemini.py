"""The body of Gemini's generateContent, in camelCase or in its SDK's snake_case."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator
from pydantic.alias_generators import to_camel

from .body import checked, media_part, settings
from .request import Part, Request, Role, as_json, tool_part


class Camel(BaseModel, alias_generator=to_camel, populate_by_name=True):
    pass


class Piece(Camel, extra="allow"):
    text: str | None = None
    function_call: dict[str, Any] | None = None
    function_response: dict[str, Any] | None = None

    def part(self, role: Role, path: str) -> Part:
        if self.text is not None:
            return Part(role, self.text, f"{path}.text")
        if call := self.function_call:
            return Part(role, f"Tool call: {call.get('name')}({as_json(call.get('args'))})", path, kind="tool_use")
        if result := self.function_response:
            return Part(
                role, f"Result of {result.get('name')}: {as_json(result.get('response'))}", path, kind="tool_result"
            )
        return media_part(role, path, "media", self.model_extra)


class Turn(Camel):
    role: str | None = None
    parts: list[Piece]


class Tool(Camel):
    function_declarations: list[dict[str, Any]] = []


def _turn(value: Any) -> Any:
    return {"parts": [{"text": value}]} if isinstance(value, str) else value


class GeminiBody(Camel):
    model: str = ""
    contents: Annotated[list[Turn], BeforeValidator(lambda value: value if isinstance(value, list) else [_turn(value)])]
    system_instruction: Annotated[Turn | None, BeforeValidator(_turn)] = None
    tools: list[Tool] = []
    tool_config: dict[str, Any] | None = None
    cached_content: str | None = None

    def request(self) -> Request:
        parts = [
            tool_part(
                function.get("name", ""),
                function.get("description", ""),
                {key: value for key, value in function.items() if key.startswith("parameters")},
                f"tools[{i}].functionDeclarations[{j}]",
            )
            for i, tool in enumerate(self.tools)
            for j, function in enumerate(tool.function_declarations)
        ]
        system = self.system_instruction.parts if self.system_instruction else []
        parts += [piece.part("system", f"systemInstruction.parts[{i}]") for i, piece in enumerate(system)]
        for i, turn in enumerate(self.contents):
            role: Role = "assistant" if turn.role == "model" else "user"
            parts += [piece.part(role, f"contents[{i}].parts[{j}]") for j, piece in enumerate(turn.parts)]
        options = settings({"toolConfig": (self.tool_config, "tools"), "cachedContent": (self.cached_content, "tools")})
        return Request(checked(parts), settings=options)
