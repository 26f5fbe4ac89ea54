"""The sample prompts that ship in assets/samples."""

from itertools import product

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


def shipped_requests() -> list[Request]:
    return [two_boxes(prefix, "", None) for prefix in (HANDBOOK, LONG_HANDBOOK)]
