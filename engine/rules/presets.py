"""The rule sets by name, with their figures from assets/rules.toml."""

import re
import tomllib
from datetime import date

from pydantic import BaseModel

from ..paths import ASSETS
from ..prompt import Request
from .anthropic import Anthropic
from .automatic import Automatic, SelfHosted
from .base import Rules
from .gemini import GeminiExplicit, GeminiImplicit
from .openai import OpenAI
from .prices import list_prices

FAMILIES: dict[str, type[Rules]] = {
    "anthropic": Anthropic,
    "openai": OpenAI,
    "openai-automatic": Automatic,
    "gemini": GeminiImplicit,
    "gemini-explicit": GeminiExplicit,
    "self-hosted": SelfHosted,
}


class Figures(BaseModel, extra="forbid"):
    minimum: int
    step: int = 1
    tail: int = 0
    storage: float = 0


class Preset(BaseModel, extra="forbid"):
    title: str
    source: str
    as_of: date | None = None
    provider: str | None = None  # in genai-prices
    lifetimes: list[int] = []
    writes: list[str | float] = []
    caveat: str = ""
    models: dict[str, Figures]


_TABLES = tomllib.loads((ASSETS / "rules.toml").read_text("utf-8"))
PRESETS = {name: Preset(**table) for name, table in _TABLES.items()}


def rule_set(
    name: str, model: str | None = None, lifetime: int | None = None, day: date | None = None, tokens: int = 0
) -> Rules:
    """What is left out is the rule set's default, at today's prices for a prompt of that many tokens."""
    preset = PRESETS[name]
    model = model or next(iter(preset.models))
    figures, prices = preset.models[model], None
    if preset.provider:
        writes = dict(zip(preset.lifetimes, preset.writes, strict=False))
        prices = list_prices(preset.provider, model, writes, figures.storage, day or date.today(), tokens)
    lifetime = lifetime if lifetime in preset.lifetimes else next(iter(preset.lifetimes), None)
    return FAMILIES[name](name, model, prices, figures.minimum, lifetime, figures.step, figures.tail)


def rules_for(model: str, lifetime: int | None = None) -> Rules | None:
    """The rules that a model follows by default. A dated snapshot follows its model's."""
    model = re.sub(r"-\d{4}-?\d\d-?\d\d$", "", model)
    return next((rule_set(name, model, lifetime) for name in PRESETS if model in PRESETS[name].models), None)


def every_rule_set() -> list[Rules]:
    """Each one's default model, at each of its lifetimes."""
    return [
        rule_set(name, lifetime=lifetime) for name, preset in PRESETS.items() for lifetime in preset.lifetimes or [0]
    ]


def row_heading(rules: Rules) -> dict[str, str | int | None]:
    """What tells one row from another in a table of rule sets."""
    return {"rules": rules.name, "title": PRESETS[rules.name].title, "model": rules.model, "lifetime": rules.lifetime}


def in_terms_of(rules: Rules, request: Request) -> Request:
    """Markers with another provider's lifetimes get these rules' own."""
    asked = {request.automatic, *(part.marker for part in request.parts)} - {None}
    return (
        request
        if not rules.lifetime or asked <= {*PRESETS[rules.name].lifetimes}
        else request.with_lifetime(rules.lifetime)
    )
