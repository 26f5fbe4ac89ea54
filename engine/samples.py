"""The sample prompts that ship in assets/samples."""

import tomllib
from itertools import product
from typing import Any

from .paths import ASSETS
from .prompt import Request, two_boxes


def _read(name: str) -> str:
    return (ASSETS / "samples" / name).read_text("utf-8").rstrip()


def _parts_list() -> str:
    """Every spare part for every bike, with made-up numbers."""
    pairs = product(["Heron", "Swift", "Badger", "Otter", "Lynx"], _read("parts.txt").splitlines())
    lines = [
        f"{bike} {part}: part number {1000 + 7 * n}, in aisle {1 + n % 9}." for n, (bike, part) in enumerate(pairs)
    ]
    return "\n".join(["Spare parts in the warehouse", *lines])


HANDBOOK = _read("handbook.txt")
LONG_HANDBOOK = f"{HANDBOOK}\n\n{_parts_list()}"  # for a GPU, which gets through the short one in a blink
QUESTIONS = dict(line.split(": ", 1) for line in _read("questions.txt").splitlines())  # by their button's label


def _scenarios() -> dict[str, dict[str, Any]]:
    """Each is the fields that it sets in the page's draft."""
    scenarios, paragraphs = tomllib.loads(_read("scenarios.toml")), HANDBOOK.split("\n\n")
    for part in (part for scenario in scenarios.values() for part in scenario["parts"]):
        part.setdefault("marker", None)
        if "paragraphs" in part:
            part["text"] = "\n\n".join(paragraphs[slice(*part.pop("paragraphs"))])
    return {
        "The handbook": {"view": "boxes", "prefix": HANDBOOK},
        **scenarios,
        "A long prefix: 5,000 tokens, enough for Gemini": {"view": "boxes", "prefix": LONG_HANDBOOK},
    }


SCENARIOS = _scenarios()


def shipped_requests() -> list[Request]:
    return [two_boxes(prefix, "", None) for prefix in (HANDBOOK, LONG_HANDBOOK)]
