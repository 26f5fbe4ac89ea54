"""What the visitor has typed and chosen, as the page sends it."""

from collections import Counter
from dataclasses import replace
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, ValidationError, model_validator

from .errors import Refusal
from .prompt import Part, Request, Role, tool_part, two_boxes
from .prompt.messages import Tool
from .rules import PRESETS, Rules, rule_set
from .samples import QUESTIONS

Rate = Annotated[float, Field(ge=0, le=1e6)]
Changing = Literal["clock", "id", "name", "json", "tools"]  # what is renewed after each call
NAMES = {"tool": "Tool", "system": "System text", "document": "Document", "user": "User turn", "assistant": "Reply"}
ROLES: dict[str, Role] = {"system": "system", "document": "user", "user": "user", "assistant": "assistant"}


class DraftPart(BaseModel):
    kind: Literal["tool", "system", "document", "user", "assistant"]
    text: str
    marker: int | None = None  # a lifetime, or 0 for the one chosen under Rules

    def part(self, label: str, marker: int | None) -> Part:
        if self.kind != "tool":
            return Part(ROLES[self.kind], self.text, label, marker, ends_message=self.kind != "document")
        try:
            tool = Tool.model_validate_json(self.text)
        except ValidationError as invalid:
            reason = invalid.errors()[0]["msg"]
            raise Refusal(f"{label} must be JSON with a name, description and input_schema. {reason}.") from None
        return tool_part(tool.name, tool.description, tool.input_schema, label, marker)


class OwnFigures(BaseModel):
    """Each one that is given replaces the model's."""

    input: Annotated[float, Field(ge=1e-6, le=1e6)] | None = None
    write: Rate | None = None
    read: Rate | None = None
    storage: Rate | None = None
    minimum: Annotated[int, Field(ge=0)] | None = None
    lifetime: Annotated[int, Field(gt=0, le=31 * 86_400)] | None = None

    def applied(self, rules: Rules) -> Rules:
        minimum = rules.minimum if self.minimum is None else self.minimum
        if not rules.prices or not rules.lifetime:
            return replace(rules, minimum=minimum)
        lifetime, prices = (
            self.lifetime or rules.lifetime,
            rules.at_input_price(self.input or rules.prices.input).prices,
        )
        assert prices
        write = prices.write.get(rules.lifetime, prices.input) if self.write is None else self.write
        own = self.model_dump(include={"read", "storage"}, exclude_none=True)
        return replace(
            rules,
            prices=replace(prices, write=prices.write | {lifetime: write}, **own),
            minimum=minimum,
            lifetime=lifetime,
        )


class SemanticSettings(BaseModel):
    threshold: float = Field(default=0.85, ge=0, le=1)
    tenant_filter: bool = False
    lifetime: int | None = None


class Draft(BaseModel, str_max_length=1_000_000):
    view: Literal["boxes", "parts", "conversation"] = "boxes"
    prefix: str = ""
    parts: list[DraftPart] = Field(default=[], max_length=500)  # in place of the prefix, in the other views
    suffix: str = next(iter(QUESTIONS.values()))
    automatic: bool = False
    changing: dict[Changing, Annotated[str, Field(min_length=1)]] = {}  # each with its current line
    rules: str = "anthropic"
    model: str | None = None  # None: the rule set's default
    lifetime: int | None = None
    own: OwnFigures = OwnFigures()
    salt: str = Field(default="", max_length=200)
    semantic: SemanticSettings = SemanticSettings()

    @model_validator(mode="after")
    def _known_rules(self) -> Self:
        if self.rules not in PRESETS or (self.model and self.model not in PRESETS[self.rules].models):
            raise ValueError("no such rule set or model")
        return self

    def with_(self, **fields: object) -> Self:
        return self.model_copy(update=fields)

    def replacing(self, old: str, new: str) -> Self:
        """Replaces the first occurrence in each text."""
        parts = [part.model_copy(update={"text": part.text.replace(old, new, 1)}) for part in self.parts]
        return self.with_(prefix=self.prefix.replace(old, new, 1), parts=parts, suffix=self.suffix.replace(old, new, 1))

    def rule_set(self) -> Rules:
        return self.own.applied(rule_set(self.rules, self.model, self.lifetime))

    def request(self) -> Request:
        # Rules without lifetimes ignore markers, but a comparison with other rules needs them.
        lifetime = self.rule_set().lifetime or PRESETS["anthropic"].lifetimes[0]
        if self.view == "boxes":
            return two_boxes(self.prefix, self.suffix, lifetime, self.salt)
        offered, parts, seen = PRESETS[self.rules].lifetimes, [], Counter[str]()
        for part in sorted(self.parts, key=lambda part: (part.kind != "tool", part.kind != "system")):
            seen[part.kind] += 1
            marker = part.marker if part.marker is None or part.marker in offered else lifetime
            parts.append(part.part(f"{NAMES[part.kind]} {seen[part.kind]}", marker))
        parts.append(Part("user", self.suffix, "suffix"))
        return Request(tuple(parts), self.salt, lifetime if self.automatic else None)
