"""The rule sets by name, with their figures from assets/rules.toml."""

import tomllib
from datetime import date

from pydantic import BaseModel

from ..paths import ASSETS
from .anthropic import Anthropic
from .base import Rules
from .prices import list_prices
from .self_hosted import SelfHosted

FAMILIES: dict[str, type[Rules]] = {"anthropic": Anthropic, "self-hosted": SelfHosted}


class Preset(BaseModel, extra="forbid"):
    title: str
    source: str
    as_of: date | None = None
    provider: str | None = None  # in genai-prices
    lifetimes: list[int] = []
    write_multipliers: list[float] = []
    step: int = 1
    minimums: dict[str, int]


_TABLES = tomllib.loads((ASSETS / "rules.toml").read_text("utf-8"))
PRESETS = {name: Preset(**table) for name, table in _TABLES.items()}


def rule_set(name: str) -> Rules:
    preset = PRESETS[name]
    model = next(iter(preset.minimums))
    multipliers: dict[float, float] = dict(zip(preset.lifetimes, preset.write_multipliers, strict=False))
    prices = list_prices(preset.provider, model, multipliers) if preset.provider else None
    lifetime = next(iter(preset.lifetimes), None)
    return FAMILIES[name](name, model, prices, preset.minimums[model], lifetime, preset.step)
