"""What the visitor has typed and chosen, as the page sends it."""

from pydantic import BaseModel, Field, field_validator

from ..prompt import Request, two_boxes
from ..rules import PRESETS, Rules, rule_set
from ..samples import QUESTIONS

MAX_TEXT = 1_000_000


class Draft(BaseModel, str_max_length=MAX_TEXT):
    prefix: str = ""
    suffix: str = next(iter(QUESTIONS.values()))
    rules: str = "anthropic"
    lifetime: int | None = None  # None: the rules' default
    salt: str = Field(default="", max_length=200)
    changing: dict[str, str] = Field(default={}, max_length=8)  # the lines that the page renews after each call

    @field_validator("rules")
    @classmethod
    def _known(cls, name: str) -> str:
        if name not in PRESETS:
            raise ValueError("no such rule set")
        return name

    def rule_set(self) -> Rules:
        return rule_set(self.rules)

    def request(self) -> Request:
        offered = PRESETS[self.rules].lifetimes
        lifetime = self.lifetime if self.lifetime in offered else self.rule_set().lifetime
        return two_boxes(self.prefix, self.suffix, lifetime, self.salt)
